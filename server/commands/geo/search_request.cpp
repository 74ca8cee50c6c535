#include "server/commands/geo/search_request.hpp"

#include "server/commands/geo/notation.hpp"
#include "storage/types/sorted_set.hpp"

namespace mayfly::geo {

SearchRequest::SearchRequest(SearchSyntax syntax, Arguments arguments, Key& source) {
  Options options(arguments, syntax.source_index() + 1);
  if (syntax.starts_with_target()) target = arguments[1];
  if (syntax.centre == SearchSyntax::Centre::Position) {
    read_position(options);
    read_circle(options);
  } else if (syntax.centre == SearchSyntax::Centre::Member) {
    read_member(options, source);
    if (source) {
      read_circle(options);
    } else {
      options = Options(options.rest(), 2);  // Redis does not look at the radius then.
    }
  }
  while (!options.done()) {
    if (take_result_option(options)) continue;
    if (syntax.can_store && take_store_option(options, syntax)) continue;
    if (!syntax.has_shape_options() || !take_shape_option(options, source)) fail_syntax();
  }
  check(syntax, arguments[0]);
  if (limit != SIZE_MAX && !takes_any && order == Order::AsFound) order = Order::NearestFirst;
}

void SearchRequest::read_position(Options& options) {
  const std::string_view longitude = options.next();
  centre = to_position(longitude, options.next());
}

void SearchRequest::read_member(Options& options, Key& source) {
  const auto score = SortedSet(source).find(options.next()).score;
  if (source && !score) fail("ERR could not decode requested zset member");
  centre = position_of(score.value_or(0));
  is_from_member_ = true;
}

void SearchRequest::read_circle(Options& options) {
  const double radius = to_double(options.next(), "ERR need numeric radius");
  if (radius < 0) fail("ERR radius cannot be negative");
  unit_meters = to_unit_meters(options.next());
  outline = Outline::circle(radius * unit_meters);
}

void SearchRequest::read_box(Options& options) {
  const double width = to_double(options.next(), "ERR need numeric width");
  const double height = to_double(options.next(), "ERR need numeric height");
  if (width < 0 || height < 0) fail("ERR height or width cannot be negative");
  unit_meters = to_unit_meters(options.next());
  outline = Outline::box(width, height, unit_meters);
}

bool SearchRequest::take_result_option(Options& options) {
  if (options.take("WITHDIST")) {
    with_distance = true;
  } else if (options.take("WITHHASH")) {
    with_hash = true;
  } else if (options.take("WITHCOORD")) {
    with_position = true;
  } else if (options.take("ANY")) {
    takes_any = true;
  } else if (options.take("ASC")) {
    order = Order::NearestFirst;
  } else if (options.take("DESC")) {
    order = Order::FarthestFirst;
  } else if (options.take("COUNT", 1)) {
    const int64_t count = to_integer(options.next());
    if (count <= 0) fail("ERR COUNT must be > 0");
    limit = count;
  } else {
    return false;
  }
  return true;
}

bool SearchRequest::take_store_option(Options& options, SearchSyntax syntax) {
  const size_t operands = syntax.starts_with_target() ? 0 : 1;
  const bool is_distance = options.take("STOREDIST", operands);
  if (!is_distance && (operands == 0 || !options.take("STORE", operands))) return false;
  stores_distance = is_distance;
  if (operands > 0) target = options.next();
  return true;
}

// An option may be repeated, but not joined by its rival.
bool SearchRequest::take_shape_option(Options& options, Key& source) {
  if ((!centre || is_from_member_) && options.take("FROMMEMBER", 1)) {
    read_member(options, source);
  } else if (!is_from_member_ && options.take("FROMLONLAT", 2)) {
    read_position(options);
  } else if ((!outline || !outline->is_box) && options.take("BYRADIUS", 2)) {
    read_circle(options);
  } else if ((!outline || outline->is_box) && options.take("BYBOX", 3)) {
    read_box(options);
  } else {
    return false;
  }
  return true;
}

void SearchRequest::check(SearchSyntax syntax, std::string_view command) const {
  if (target && detail_count() > 0) {
    fail("ERR {} is not compatible with WITHDIST, WITHHASH and WITHCOORD options",
         syntax.starts_with_target() ? "GEOSEARCHSTORE" : "STORE option in GEORADIUS");
  }
  if (!centre) fail("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for {}", command);
  if (!outline && syntax.has_shape_options()) {
    fail("ERR exactly one of BYRADIUS and BYBOX can be specified for {}", command);
  }
  if (takes_any && limit == SIZE_MAX) fail("ERR the ANY argument requires COUNT argument");
}

}  // namespace mayfly::geo
