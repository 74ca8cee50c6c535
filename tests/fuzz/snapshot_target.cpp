// What the decoder accepts is sound data: it can be read, changed, written out and loaded again.
//
// An input is a snapshot or a payload for RESTORE, without its checksum, which is added here.
#include "fuzz/engines.hpp"
#include "server/engine.hpp"
#include "storage/snapshot/blobs.hpp"
#include "storage/snapshot/snapshot.hpp"

namespace mayfly::test {
namespace {

constexpr size_t kChecksumBytes = sizeof(uint64_t);

// The low `width` bytes, the lowest first.
std::string bytes_of(uint64_t number, size_t width = sizeof(uint64_t)) {
  return {reinterpret_cast<const char*>(&number), width};
}

std::string with_checksum(std::string_view bytes) {
  return std::string(bytes) + bytes_of(rdb::extend_checksum(0, bytes));
}

void check_file(const std::string& file, TestEngine& engine, TestEngine& copy) {
  const std::string complaint = load_snapshot(engine, file, file.size());
  require(load_snapshot(copy, file, 1 + file.size() % 13) == complaint,
          "the outcome depends on how the file is read");
  if (complaint.empty()) require_snapshot_loads(engine, engine.client(), copy);
}

void exercise_stream(TestEngine& engine) {
  engine.run("XINFO STREAM k FULL");
  engine.run("XREVRANGE k + - COUNT 3");
  engine.run("XADD k * f v");
  for (const RespValue& description : engine.run("XINFO GROUPS k").elements) {
    const std::string& group = description.find("name")->text;
    engine.run_request({"XINFO", "CONSUMERS", "k", group});
    engine.run_request({"XPENDING", "k", group, "IDLE", "1", "-", "+", "10"});
    engine.run_request({"XREADGROUP", "GROUP", group, "c1", "COUNT", "2", "STREAMS", "k", ">"});
    engine.run_request({"XAUTOCLAIM", "k", group, "c1", "0", "0", "COUNT", "2"});
    engine.run_request({"XREADGROUP", "GROUP", group, "c1", "STREAMS", "k", "0"});
    engine.run_request({"XGROUP", "DELCONSUMER", "k", group, "c2"});
  }
  engine.run("XTRIM k MAXLEN 2 ACKED");
}

void exercise_value(TestEngine& engine) {
  static const std::multimap<std::string_view, std::string_view> commands_by_type{
      {"string", "INCR k"},        {"string", "APPEND k tail"},
      {"list", "LPUSH k head"},    {"list", "LREM k 0 1"},
      {"list", "RPOP k"},          {"set", "SADD k new 1"},
      {"set", "SPOP k"},           {"set", "SORT k ALPHA"},
      {"hash", "HINCRBY k a 1"},   {"hash", "HEXPIRE k 10 FIELDS 2 a b"},
      {"hash", "HRANDFIELD k -3"}, {"hash", "HDEL k b 1"},
      {"zset", "ZINCRBY k 1.5 a"}, {"zset", "ZRANGE k -inf 5 BYSCORE"},
      {"zset", "ZPOPMAX k"},       {"zset", "GEOSEARCH k FROMLONLAT 0 0 BYRADIUS 30000 km"}};
  const std::string type = engine.run("TYPE k").text;
  engine.run("MEMORY USAGE k");
  engine.run("COPY k copy");
  if (type == "stream") exercise_stream(engine);
  for (auto [each, end] = commands_by_type.equal_range(type); each != end; ++each) {
    engine.run(each->second);
  }
}

void check_payload(const std::string& payload, TestEngine& engine, TestEngine& copy) {
  if (engine.run_request({"RESTORE", "k", "0", payload}).is_error()) {
    require(engine.run("DBSIZE").integer() == 0, "a RESTORE that failed left a key");
    return;
  }
  exercise_value(engine);
  for (const std::string key : {"k", "copy"}) {
    const RespValue dump = engine.run_request({"DUMP", key});
    if (dump.type != RespValue::Type::Bulk) continue;
    const RespValue reply = copy.run_request({"RESTORE", key, "0", dump.text});
    require(!reply.is_error(), "our own payload is refused: {}", reply.text);
  }
  require_same_data(copy.client(), engine.client(), "the restored dump");
}

void check_snapshot(std::string_view input) {
  static TestEngine engine(kSmallValues);
  static TestEngine copy(kSmallValues);
  (rdb::SnapshotReader::recognises(input) ? check_file : check_payload)(with_checksum(input),
                                                                        engine, copy);
  for (TestEngine* each : {&engine, &copy}) wipe(*each);
}

// Mayfly writes none of the compact containers but a stream's, so these stand in for Redis.
std::string random_blob(Dice& dice) {
  std::vector<std::string> items(6 * (1 + dice.below(2)));
  for (std::string& item : items) {
    item = dice.one_in(4) ? random_double(dice) : std::to_string(dice.below(1000));
  }
  std::string body;
  switch (static_cast<rdb::BlobForm>(dice.below(4))) {
    case rdb::BlobForm::Listpack: {
      rdb::ListpackWriter listpack;
      for (const std::string& item : items) listpack.add(item);
      return listpack.finish();
    }
    case rdb::BlobForm::Ziplist:
      for (const std::string& item : items) body += '\0' + bytes_of(item.size(), 1) + item;
      return bytes_of(body.size() + 11, 4) + std::string(6, '\0') + body + '\xff';
    case rdb::BlobForm::Zipmap:
      for (size_t i = 0; i < items.size(); ++i) {
        body += bytes_of(items[i].size(), 1 + i % 2) + items[i];
      }
      return '\0' + body + '\xff';
    case rdb::BlobForm::Intset: break;
  }
  const uint32_t width = 2 << dice.below(3);
  return bytes_of(width, 4) + bytes_of(items.size(), 4) + random_bytes(dice, width * items.size());
}

std::string invent_foreign_payload(Dice& dice) {
  constexpr uint16_t kVersions[] = {6, rdb::kLastRedisVersion, rdb::kValkeyVersion};
  std::string payload;
  const auto append = [&](std::string_view bytes) { payload += bytes; };
  rdb::Encoder output(append, dice.one_in(8), 1024);
  const auto tag = static_cast<rdb::Tag>(dice.below(std::to_underlying(rdb::Tag::Array) + 1));
  output.tag(tag);
  if (tag == rdb::Tag::TimedHashListpack) output.little_endian(int64_t{1});
  if (tag == rdb::Tag::ListOfZiplists || tag == rdb::Tag::ListOfListpacks) output.length(1);
  if (tag == rdb::Tag::ListOfListpacks) output.length(2);
  output.string(random_blob(dice));
  output.little_endian(pick(dice, kVersions));
  output.finish();
  return payload;
}

std::string invent_sealed(Dice& dice) {
  if (dice.one_in(2)) return invent_foreign_payload(dice);
  static TestEngine engine(kSmallValues);
  wipe(engine);
  engine.configure(dice.one_in(4) ? "rdbcompression yes" : "rdbcompression no");
  populate(engine, dice);
  const RespValue dump = engine.run_request({"DUMP", engine.run("RANDOMKEY").text});
  return dump.text.empty() || dice.one_in(3) ? snapshot_of(engine, dice.one_in(4)) : dump.text;
}

std::string invent_snapshot(Dice& dice) {
  const std::string sealed = invent_sealed(dice);
  return sealed.substr(0, sealed.size() - kChecksumBytes);
}

// Lengths come before what they measure, so most edits should leave the size as it is.
std::string mutate_snapshot(std::string input, Dice& dice) {
  constexpr uint64_t kEdges[] = {0, INT64_MAX, uint64_t{1} << 63, UINT64_MAX, (1ULL << 48) - 1};
  const size_t at = dice.below(input.size());
  const uint64_t edge = pick(dice, kEdges);
  switch (dice.below(8)) {
    case 0: return input.replace(at, sizeof edge, bytes_of(edge));
    case 1:
      return input.replace(at, 1, bytes_of(rdb::kLength64, 1) + bytes_of(std::byteswap(edge)));
    case 2:
    case 3: return input.replace(at, 1, random_bytes(dice, 1));
    case 4: return input.replace(at, 1, 1, static_cast<char>(input[at] + dice.below(5) - 2));
    default: return mutate_bytes(std::move(input));
  }
}

}  // namespace

const Target kSnapshotTarget{"snapshot", 4096, check_snapshot, invent_snapshot, mutate_snapshot};

}  // namespace mayfly::test
