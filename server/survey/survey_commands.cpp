#include "server/survey/survey_commands.hpp"

#include <functional>

#include "server/admin/info_text.hpp"
#include "server/commands/arguments.hpp"
#include "server/dispatch/call.hpp"
#include "server/dispatch/usage.hpp"
#include "server/survey/forecast.hpp"

namespace mayfly {
namespace {

constexpr int64_t kDefaultCount = 10;
constexpr int64_t kMaxCount = 10'000;

void next(Surveys& surveys, Call& call) {
  Options options(call.args, 2);
  const int64_t count =
      options.take("COUNT", 1) ? to_integer_between(options.next(), 1, kMaxCount) : kDefaultCount;
  options.expect_done();
  SoonestKeys search(call.database, count, {*call.client.user, call.command, call.args});
  surveys.answer_or_block(call.client, std::move(search), call.reply, call.may_block);
}

void forecast(Call& call) {
  const Forecast forecast(call.database, call.now(), {*call.client.user, call.command, call.args});
  const auto reply_line = [&](std::string_view horizon, Forecast::Amount amount) {
    call.reply.bulk(fmt::format("due={} keys={:.0f} bytes={:.0f} bytes_human={}", horizon,
                                amount.keys, amount.bytes, size_for_people(amount.bytes)));
  };
  call.reply.array(forecast.due.size() + 1);
  for (size_t i = 0; i < forecast.due.size(); ++i)
    reply_line(Forecast::kHorizons[i].name, forecast.due[i]);
  reply_line("never", forecast.lasting);
}

}  // namespace

void add_survey_commands(CommandTable& table, Surveys& surveys) {
  constexpr std::string_view kSince = "8.8.0";
  // clang-format off
  table.add(Group::Generic, {
    {.name = "expiry", .arity = -2, .since = kSince, .summary = "Looks at what will expire."},
    {.name = "expiry|next", .arity = -2, .flags = kReadOnly, .tips = kReportOfEachShard,
     .since = kSince, .syntax = "[COUNT count:integer]",
     .summary = "Lists the keys that expire soonest, with their deadlines in Unix milliseconds.",
     .handler = std::bind_front(next, std::ref(surveys))},
    {.name = "expiry|forecast", .arity = 2, .flags = kReadOnly, .tips = kReportOfEachShard,
     .since = kSince,
     .summary = "Estimates the keys and bytes due in a second, minute, hour, day, later and never.",
     .handler = forecast},
    help_row("expiry|help", kSince),
  });
  // clang-format on
}

}  // namespace mayfly
