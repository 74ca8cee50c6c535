#pragma once

#include <optional>
#include <string_view>

#include "server/commands/arguments.hpp"
#include "server/commands/geo/area.hpp"
#include "storage/key.hpp"

namespace mayfly::geo {

// The six commands that search differ only in how they are written.
struct SearchSyntax {
  enum class Centre : uint8_t { Position, Member, Option };

  // Unless the centre is an option, it and a radius follow the key.
  Centre centre;
  bool can_store;

  bool has_shape_options() const { return centre == Centre::Option; }
  bool starts_with_target() const { return has_shape_options() && can_store; }
  size_t source_index() const { return starts_with_target() ? 2 : 1; }
};

class SearchRequest {
 public:
  enum class Order : uint8_t { AsFound, NearestFirst, FarthestFirst };

  // `source` is where members are looked up. Unless it is missing, there is a centre and an
  // outline.
  SearchRequest(SearchSyntax syntax, Arguments arguments, Key& source);

  std::optional<Position> centre;
  std::optional<Outline> outline;
  double unit_meters = 1;

  Order order = Order::AsFound;
  size_t limit = SIZE_MAX;
  bool takes_any = false;  // The search may stop at the limit.

  bool with_distance = false;
  bool with_hash = false;
  bool with_position = false;

  std::optional<std::string_view> target;
  bool stores_distance = false;

  size_t detail_count() const { return with_distance + with_hash + with_position; }

 private:
  void read_position(Options& options);
  void read_member(Options& options, Key& source);
  void read_circle(Options& options);
  void read_box(Options& options);
  bool take_result_option(Options& options);
  bool take_store_option(Options& options, SearchSyntax syntax);
  bool take_shape_option(Options& options, Key& source);
  void check(SearchSyntax syntax, std::string_view command) const;

  bool is_from_member_ = false;
};

}  // namespace mayfly::geo
