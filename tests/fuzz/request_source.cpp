#include "fuzz/request_source.hpp"

#include <algorithm>

#include "conf/directive.hpp"
#include "server/engine.hpp"

namespace mayfly::test {
namespace {

constexpr size_t kSampleCount = 4000;
constexpr size_t kMaxSampleBytes = 4000;

// For the commands on connections and on the server, which the workload does not send.
constexpr std::string_view kOperatorWords =
    "default alice on off nopass reset >secret <secret secret ~* ~k* %R~k* %W~hash* &* &news "
    "resetkeys resetchannels clearselectors +@all -@all +@read -@write +get -set +select|1 "
    "+config|get (~k*) (+get ~k1) news n* __keyevent@0__:expired __redis__:invalidate k1 hash1 get "
    "set read everything keyspace commandstats latencystats reload sleep set-active-expire "
    "listening-port capa eof psync2 ack getack rdb-only ? -1 no one 127.0.0.1 127.0.0.1:50001";

constexpr std::string_view kSettingValues[] = {
    "",
    "yes",
    "no",
    "1mb",
    "10%",
    "KEA",
    "Ex",
    "60 1 5 100",
    "50 99.9",
    "no one",
    "127.0.0.1 1",
    "pubsub 100 50 1 normal 0 0 0",
    "a \"b\" # c",
    "k* default-ttl 1s sliding jitter 50% max-ttl 2h",
    "* max-ttl 10ms stream gone maxlen 5 with-value ; hash* default-ttl 1d"};

}  // namespace

std::string random_setting(Dice& dice, std::string_view directive) {
  const Directive* const row = find_directive(directive);
  if (row != nullptr && !row->syntax.choices.empty()) {
    return std::string(pick(dice, split_names(row->syntax.choices)).text);
  }
  if (row != nullptr && row->syntax.read == read_yes_no) return dice.one_in(2) ? "yes" : "no";
  const bool is_number = row != nullptr && row->syntax.maximum > 0;
  return is_number && !dice.one_in(8) ? random_integer(dice)
                                      : std::string(pick(dice, kSettingValues));
}

// Walks the parameters of one command.
class RequestSource::Builder {
 public:
  Builder(RequestSource& source, const Command& command, Dice& dice)
      : source_(source), command_(command), dice_(dice) {}

  Request build() {
    request_.emplace_back(command_.top_level().name);
    if (command_.parent != nullptr) request_.emplace_back(command_.own_name());
    add_all(parameters_of(command_));
    while (std::ssize(request_) < std::abs(command_.arity) ||
           (command_.syntax.empty() && command_.arity < 0 && dice_.one_in(2))) {
      request_.push_back(borrowed_word());
    }
    return std::move(request_);
  }

 private:
  void add_all(const std::vector<Parameter>& parameters) {
    for (const Parameter& parameter : parameters) {
      if (parameter.optional && !announced_ && dice_.one_in(2)) continue;
      const size_t count = parameter.multiple ? repetitions() : 1;
      for (size_t i = 0; i < count; ++i) {
        const bool has_token = !parameter.token.empty() || parameter.type == "pure-token";
        if (has_token && (i == 0 || parameter.multiple_token))
          request_.emplace_back(parameter.token);
        add_operand(parameter);
      }
    }
  }

  size_t repetitions() {
    return std::exchange(announced_, std::nullopt).value_or(1 + dice_.below(3));
  }

  void add_operand(const Parameter& parameter) {
    if (parameter.type == "block") {
      add_all(parameter.children);
    } else if (parameter.type == "oneof") {
      add_all({pick(dice_, parameter.children)});
    } else if (parameter.type != "pure-token") {
      request_.push_back(value_of(parameter));
    }
  }

  std::string value_of(const Parameter& parameter) {
    if (parameter.name.starts_with("num")) {
      announced_ = 1 + dice_.below(3);
      return std::to_string(*announced_);
    }
    if (parameter.type == "key") return pick(dice_, vocabulary().keys);
    if (parameter.type == "integer") return random_integer(dice_);
    if (parameter.type == "double") return random_double(dice_);
    if (parameter.type == "unix-time") return unix_time();
    if (command_.top_level().name == "config") {
      return parameter.name == "value" ? random_setting(dice_, request_.back())
                                       : std::string(pick(dice_, all_directives())->name());
    }
    return dice_.one_in(8) ? random_integer(dice_) : borrowed_word();
  }

  std::string unix_time() {
    if (dice_.one_in(4)) return random_integer(dice_);
    const int64_t now = FakeClock::kStart.time_since_epoch().count();
    return std::to_string((dice_.one_in(2) ? now : now / 1000) + dice_.below(10) - 1);
  }

  // Mostly the word that a sample has in the same place.
  std::string borrowed_word() {
    if (source_.groups_[command_.group].samples.empty()) {
      return std::string(pick(dice_, split_at_spaces(kOperatorWords)));
    }
    const Request& sample = pick(dice_, vocabulary().samples);
    return request_.size() < sample.size() && !dice_.one_in(3) ? sample[request_.size()]
                                                               : pick(dice_, sample);
  }

  // That of the command's own group, unless it is one for keys of all types.
  const Vocabulary& vocabulary() {
    const Vocabulary* chosen = &source_.groups_[command_.group];
    for (bool strays = command_.group == Group::Generic || dice_.one_in(16);
         strays || chosen->keys.empty(); strays = false) {
      chosen = &source_.groups_[pick(dice_, source_.engine_.engine().commands.all()).group];
    }
    return *chosen;
  }

  RequestSource& source_;
  const Command& command_;
  Dice& dice_;
  Request request_;
  std::optional<size_t> announced_;  // By an argument such as `numkeys`.
};

RequestSource& RequestSource::instance() {
  static RequestSource source;
  return source;
}

RequestSource::RequestSource() {
  for (const Command& command : engine_.engine().commands.all()) {
    if (command.handler) groups_[command.group].commands.push_back(&command);
  }
  for (Step& step : workload_.next(kSampleCount)) {
    const Command* const command = command_of(step.request);
    if (command == nullptr || !command->accepts(step.request.size()) ||
        command->group > Group::Scripting ||
        encode_request(step.request).size() > kMaxSampleBytes) {
      continue;
    }
    Vocabulary& vocabulary = groups_[command->group];
    const std::vector<std::string_view> words(std::from_range, step.request);
    command->for_each_key(words, [&](size_t index, const KeySpec& /*spec*/) {
      vocabulary.keys.emplace_back(words[index]);
    });
    vocabulary.samples.push_back(std::move(step.request));
  }
}

const Command* RequestSource::command_of(const Request& request) {
  return engine_.engine().commands.resolve(std::vector<std::string_view>(std::from_range, request));
}

Request RequestSource::any(Dice& dice) {
  return of_group(dice, pick(dice, engine_.engine().commands.all()).group);
}

std::vector<Request> RequestSource::related(Dice& dice, size_t count) {
  const Group group = pick(dice, engine_.engine().commands.all()).group;
  std::vector<Request> requests(count);
  for (Request& request : requests) request = dice.one_in(6) ? any(dice) : of_group(dice, group);
  return requests;
}

Request RequestSource::of_group(Dice& dice, Group group) {
  const Vocabulary& vocabulary = groups_[group];
  if (!vocabulary.samples.empty() && dice.one_in(2)) return pick(dice, vocabulary.samples);
  return Builder(*this, *pick(dice, vocabulary.commands), dice).build();
}

}  // namespace mayfly::test
