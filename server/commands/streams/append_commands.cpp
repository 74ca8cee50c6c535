// XADD, XTRIM and XSETID.
#include "server/commands/streams/streams.hpp"

namespace mayfly {
namespace {

// How many entries an approximate trim removes at most, unless it has a LIMIT.
constexpr size_t kDefaultTrimLimit = 10'000;

// The options that XADD and XTRIM share.
class TrimOptions {
 public:
  bool take(Options& options) {
    if (options.take("MAXLEN", 1)) {
      const int64_t length = to_integer(take_threshold(options));
      if (length < 0) fail("ERR The MAXLEN argument must be >= 0.");
      rule_.threshold = static_cast<size_t>(length);
    } else if (options.take("MINID", 1)) {
      rule_.threshold = to_stream_id(take_threshold(options));
    } else if (options.take("LIMIT", 1)) {
      limit_ = to_integer(options.next());
      if (*limit_ < 0) fail("ERR The LIMIT argument must be >= 0.");
    } else {
      return take_reference_policy(options, references_);
    }
    return true;
  }

  // Null if no trimming was asked for.
  const TrimRule* finish(bool needs_threshold) {
    if (!has_threshold_ && limit_.value_or(0) != 0) {
      fail("ERR syntax error, LIMIT cannot be used without specifying a trimming strategy");
    }
    if (!has_threshold_ && needs_threshold) {
      fail("ERR syntax error, XTRIM must be called with a trimming strategy");
    }
    if (limit_ && !rule_.is_approximate) {
      fail("ERR syntax error, LIMIT cannot be used without the special ~ option");
    }
    if (rule_.is_approximate && limit_ != 0) rule_.limit = limit_.value_or(kDefaultTrimLimit);
    rule_.references = references_.value_or(ReferencePolicy::Keep);
    return has_threshold_ ? &rule_ : nullptr;
  }

 private:
  std::string_view take_threshold(Options& options) {
    if (has_threshold_) {
      fail("ERR syntax error, MAXLEN and MINID options at the same time are not compatible");
    }
    has_threshold_ = true;
    rule_.is_approximate = options.take("~", 1);
    if (!rule_.is_approximate) options.take("=", 1);
    return options.next();
  }

  TrimRule rule_;
  bool has_threshold_ = false;
  std::optional<int64_t> limit_;
  std::optional<ReferencePolicy> references_;
};

// Adds the options of an exact trim that removes the same entries however they lie in chunks.
constexpr size_t kExactTrimWords = 3;
void add_exact_trim(Effects& effect, const Stream& stream, const TrimRule& rule, Trimmed trimmed) {
  const auto add = [&](const auto&... words) { (effect.add(words), ...); };
  const auto length = static_cast<int64_t>(stream.entries().size());
  if (rule.references == ReferencePolicy::Keep) {
    add("MAXLEN", "=", length);
  } else if (rule.references == ReferencePolicy::Delete) {
    add("MAXLEN", length, "DELREF");
  } else if (const auto lowest_kept = trimmed.last_id.successor()) {
    add("MINID", StreamIdText(*lowest_kept), "ACKED");
  } else {
    add("MAXLEN", "0", "ACKED");
  }
}

// XADD's "*", "milliseconds-*" or whole ID.
class RequestedId {
 public:
  explicit RequestedId(std::string_view text) {
    if (text == "*") return;
    has_sequence_ = !text.ends_with("-*") || text.find('-') != text.size() - 2;
    id_ = to_stream_id(has_sequence_ ? text : text.substr(0, text.size() - 2));
  }

  bool is_zero() const { return has_sequence_ && id_ == StreamId::min(); }

  // Cannot fail on a new stream, unless is_zero().
  StreamId resolve(const Stream& stream, WallTime now) const {
    const StreamId last = stream.history().last_id;
    if (last == StreamId::max()) {
      fail("ERR The stream has exhausted the last possible ID, unable to add more items");
    }
    if (!id_) return *stream.next_id(now);
    StreamId id = *id_;
    if (!has_sequence_ && id.milliseconds == last.milliseconds) id.sequence = last.sequence + 1;
    if (id <= last) {
      fail("ERR The ID specified in XADD is equal or smaller than the target stream top item");
    }
    return id;
  }

 private:
  std::optional<StreamId> id_;
  bool has_sequence_ = false;
};

void check_fields(StreamFields fields) {
  size_t bytes = 0;
  for (const std::string_view field : fields) bytes += field.size();
  if (bytes > StreamEntries::kMaxFieldBytes) fail("ERR Elements are too large to be stored");
}

void xadd(Call& call) {
  Options options(call.args, 2);
  TrimOptions trim_options;
  bool may_create = true;
  while (!options.done() && options.rest().front() != "*") {
    if (options.take("NOMKSTREAM")) {
      may_create = false;
    } else if (options.take("IDMP", 2) || options.take("IDMPAUTO", 1)) {
      fail("ERR Mayfly does not support idempotent stream producers (IDMP and IDMPAUTO)");
    } else if (!trim_options.take(options)) {
      break;
    }
  }
  const RequestedId requested(options.done() ? "*" : options.next());
  const TrimRule* const rule = trim_options.finish(false);
  const StreamFields fields = options.rest();
  if (fields.empty() || fields.size() % 2 != 0) fail_arity(call.command.name);
  if (requested.is_zero()) fail("ERR The ID specified in XADD must be greater than 0-0");
  check_fields(fields);

  Key key = call.modify(call.args[1], ValueType::Stream);
  if (!key && !may_create) return call.reply.null();
  Stream& stream = ensure_stream(key);
  const StreamId id = requested.resolve(stream, call.now());
  stream.append(id, fields);
  key.commit("xadd");
  const Trimmed trimmed = rule != nullptr ? stream.trim(*rule) : Trimmed{};
  if (trimmed.count > 0) key.commit("xtrim");

  const StreamIdText id_text(id);
  const size_t words = 3 + (trimmed.count > 0 ? kExactTrimWords : 0) + fields.size();
  if (Effects* const effect = call.begin_effect(words)) {
    effect->add("XADD");
    effect->add(key.name());
    if (trimmed.count > 0) add_exact_trim(*effect, stream, *rule, trimmed);
    effect->add(id_text);
    for (const std::string_view field : fields) effect->add(field);
  }
  call.reply.bulk(id_text);
}

void xtrim(Call& call) {
  Options options(call.args, 2);
  TrimOptions trim_options;
  while (!options.done()) {
    if (!trim_options.take(options)) fail_syntax();
  }
  const TrimRule& rule = *trim_options.finish(true);

  Key key = call.modify(call.args[1], ValueType::Stream);
  const Trimmed trimmed = key ? key.box<Stream>().trim(rule) : Trimmed{};
  if (trimmed.count > 0) {
    key.commit("xtrim");
    if (Effects* const effect = call.begin_effect(2 + kExactTrimWords)) {
      effect->add("XTRIM");
      effect->add(key.name());
      add_exact_trim(*effect, key.box<Stream>(), rule, trimmed);
    }
  }
  call.reply.integer(trimmed.count);
}

void xsetid(Call& call) {
  const StreamId id = to_stream_id(call.args[2]);
  const auto require_at_least = [&](StreamId floor, std::string_view name) {
    if (id < floor) fail("ERR The ID specified in XSETID is smaller than {}", name);
  };
  std::optional<int64_t> entries_added;
  StreamId max_deleted_id;
  for (Options options(call.args, 3); !options.done();) {
    if (options.take("ENTRIESADDED", 1)) {
      entries_added = to_integer(options.next());
      if (*entries_added < 0) fail("ERR entries_added must be positive");
    } else if (options.take("MAXDELETEDID", 1)) {
      max_deleted_id = to_stream_id(options.next());
      require_at_least(max_deleted_id, "the provided max_deleted_entry_id");
    } else {
      fail_syntax();
    }
  }

  Key key = call.modify(call.args[1], ValueType::Stream);
  if (!key) fail("ERR no such key");
  auto& stream = key.box<Stream>();
  Stream::History history = stream.history();
  require_at_least(history.max_deleted_id, "current max_deleted_entry_id");
  require_at_least(stream.entries().last_id(), "the target stream top item");
  if (entries_added && std::cmp_less(*entries_added, stream.entries().size())) {
    fail("ERR The entries_added specified in XSETID is smaller than the target stream length");
  }

  history.last_id = id;
  if (entries_added) history.entries_added = *entries_added;
  if (max_deleted_id != StreamId::min()) history.max_deleted_id = max_deleted_id;
  stream.set_history(history);
  key.commit("xsetid");
  call.reply.ok();
}

}  // namespace

void add_stream_append_commands(CommandTable& table) {
  // clang-format off
  table.add(Group::Stream, {
    {.name = "xadd", .arity = -5, .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kRW | kUpdate)}, .tips = kVaryingOutput, .since = "5.0.0",
     .syntax = "key [NOMKSTREAM] [<KEEPREF | DELREF | ACKED>] [<IDMPAUTO pid | IDMP (pid iid)>] "
               "[(<MAXLEN | MINID> [<= | ~>] threshold [LIMIT count:integer])] <* | id> "
               "(field value)...",
     .summary = "Appends an entry, and may trim the stream. IDMP and IDMPAUTO are not supported.",
     .handler = xadd},
    {.name = "xtrim", .arity = -4, .flags = kWrite, .keys = {key_at(1, kRW | kDelete)},
     .tips = kVaryingOutput, .since = "5.0.0",
     .syntax = "key (<MAXLEN | MINID> [<= | ~>] threshold [LIMIT count:integer] "
               "[<KEEPREF | DELREF | ACKED>])",
     .summary = "Removes a stream's oldest entries, down to a length or up to an ID.",
     .handler = xtrim},
    {.name = "xsetid", .arity = -3, .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kRW | kUpdate)}, .since = "5.0.0",
     .syntax = "key last-id [ENTRIESADDED entries-added:integer] [MAXDELETEDID max-deleted-id]",
     .summary = "Sets what a stream remembers of its past entries.", .handler = xsetid},
  });
  // clang-format on
}

}  // namespace mayfly
