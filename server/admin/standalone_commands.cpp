// What clients and tools ask in order to learn that there is no cluster and there are no modules.
#include "server/admin/families.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/usage.hpp"

namespace mayfly {
namespace {

void no_cluster(Call& /*call*/) {
  fail("ERR This instance has cluster support disabled");
}

void list_modules(Call& call) {
  call.reply.array(0);
}

}  // namespace

void add_standalone_commands(CommandTable& table) {
  constexpr std::string_view kRefuses = "Fails, as on any Redis that is not part of a cluster.";
  constexpr Categories kForClients = {Category::Connection};
  // clang-format off
  table.add(Group::Cluster, {
    {.name = "cluster", .arity = -2, .since = "3.0.0", .summary = kRefuses, .handler = no_cluster},
    {.name = "readonly", .arity = 1, .flags = kAnyTime | kFast, .categories = kForClients,
     .since = "3.0.0", .summary = kRefuses, .handler = no_cluster},
    {.name = "readwrite", .arity = 1, .flags = kAnyTime | kFast, .categories = kForClients,
     .since = "3.0.0", .summary = kRefuses, .handler = no_cluster},
    {.name = "asking", .arity = 1, .flags = kFast, .categories = kForClients, .since = "3.0.0",
     .summary = kRefuses, .handler = no_cluster},
  });
  table.add(Group::Server, {
    {.name = "module", .arity = -2, .since = "4.0.0", .summary = "Looks at modules."},
    {.name = "module|list", .arity = 2, .flags = kAdmin | kNoScript, .tips = kVaryingOrder,
     .since = "4.0.0", .summary = "Gives an empty list, since Mayfly loads no modules.",
     .handler = list_modules},
    help_row("module|help", "5.0.0"),
  });
  // clang-format on
}

}  // namespace mayfly
