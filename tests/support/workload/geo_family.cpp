#include <algorithm>

#include <fmt/format.h>

#include "support/workload/family.hpp"

namespace mayfly::test {
namespace {

// Many digits, so that no two members are equally far from anywhere.
Terminal decimal_between(double least, double most) {
  return [=](Dice& dice) {
    constexpr std::size_t kSteps = 1'000'000'000;
    const double share = static_cast<double>(dice.below(kSteps)) / kSteps;
    return fmt::format("{:.9f}", least + (most - least) * share);
  };
}

// Members gather in one town and in the corners of the map, and are scattered over the rest.
void define_positions(Grammar& grammar) {
  grammar.define("longitude", decimal_between(-180, 180));
  grammar.define("latitude", decimal_between(-85.05, 85.05));
  grammar.define("town-longitude", decimal_between(13.3, 13.5));
  grammar.define("town-latitude", decimal_between(52.4, 52.6));
  grammar.define("far-east", decimal_between(177, 180));
  grammar.define("far-west", decimal_between(-180, -177));
  grammar.define("far-north", decimal_between(79, 85.05));
  grammar.define("far-south", decimal_between(-85.05, -79));
  grammar.define("position",
                 "<longitude> <latitude> | <town-longitude> <town-latitude> | "
                 "(<far-east> | <far-west>) (<far-north> | <far-south> | <latitude>) | "
                 "~((180 | -180 | 180.1 | inf | east) <latitude>) | "
                 "~(<longitude> (85.05112878 | -85.05112878 | 86 | nan))");
}

void define_geo_symbols(Grammar& grammar) {
  define_positions(grammar);
  grammar.define("own-map", one_of({"geo:1", "geo:2"}));
  // Other sorted sets are not searched: their members tie, and COUNT may keep any of those.
  grammar.define("map", "<own-map> | <own-map> | <own-map> | ~geo:none | ~geo:text");
  grammar.define("any-map", "<map> | ~<key>");
  grammar.define("common-place", between(1, 6));
  grammar.define("rare-place", between(1, 400));
  grammar.define("place", "<common-place> | <rare-place>");

  grammar.define("short-length", decimal_between(0, 20));
  grammar.define("middle-length", decimal_between(0, 1500));
  grammar.define("long-length", decimal_between(0, 25'000));
  grammar.define("length",
                 "<short-length> | <middle-length> | <long-length> | ~(0 | -1 | inf | far)");
  grammar.define("length-unit", "KM | KM | MI | M | FT | ~YD");
  grammar.define("radius", "<length> <length-unit>");
  grammar.define("centre", "FROMMEMBER <common-place> | FROMLONLAT <position>");
  grammar.define("outline", "BYRADIUS <radius> | BYBOX <length> <radius>");
  grammar.define("selection", "{ASC | DESC, COUNT (<common-place> | ~<integer>) [ANY] | ~ANY}");
  grammar.define("details", "{WITHCOORD, WITHDIST, WITHHASH}");

  // Distances make poor positions, since they all lie in one corner. So nothing searches them.
  grammar.define("geo-store", "STORE (geo:found | ~<map>) | STOREDIST geo:distances");
}

}  // namespace

Family geo_family(Grammar& grammar) {
  define_geo_symbols(grammar);
  std::vector<Rule> rules{
      {"SET geo:text a", identical, 1},
      {"GEOADD <any-map> {NX | XX, CH} (<position> <place>)...", identical, 20},
      {"GEOADD <own-map> ((<position> <place>)...)...", identical, 30},
      {"GEOPOS <any-map> [<place>...]", same_numbers, 5},
      {"GEOHASH <any-map> [<place>...]", identical, 5},
      {"GEODIST <any-map> <common-place> <place> [<length-unit>]"},
      {"GEOSEARCH <map> (<centre> <outline> | ~{<centre>, <outline>, STOREDIST}) "
       "<selection> <details>",
       same_numbers, 40},
      {"GEOSEARCHSTORE (geo:found | ~<map>) <map> <centre> <outline> <selection> "
       "(ASC | ~WITHDIST)"},
      {"GEOSEARCHSTORE geo:distances <map> <centre> <outline> <selection> STOREDIST", identical, 5},
      {"GEORADIUS <map> <position> <radius> <selection> "
       "(<details> | <geo-store> | ~<geo-store> WITHHASH)",
       same_numbers},
      {"GEORADIUSBYMEMBER <map> <common-place> <radius> <selection> (<details> | <geo-store>)",
       same_numbers},
      {"GEORADIUS_RO <map> <position> <radius> <selection> (<details> | ~<geo-store>)",
       same_numbers, 5},
      {"GEORADIUSBYMEMBER_RO <map> <place> <radius> <selection> <details>", same_numbers, 5},
  };
  return {std::move(rules), {}};
}

}  // namespace mayfly::test
