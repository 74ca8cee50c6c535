#include "bench/commands/specimen.hpp"

#include <fmt/ranges.h>

namespace mayfly::bench {
namespace {

std::string replace_all(std::string text, std::string_view old_text, std::string_view new_text) {
  for (size_t at = 0; (at = text.find(old_text, at)) != std::string::npos; at += new_text.size()) {
    text.replace(at, old_text.size(), new_text);
  }
  return text;
}

// As one word of a template.
std::string escaped(std::string_view bytes) {
  const std::vector<unsigned char> numbers(bytes.begin(), bytes.end());
  return fmt::format("\"\\x{:02x}\"", fmt::join(numbers, "\\x"));
}

}  // namespace

LoadGenerator Specimen::prepare(const Trial& trial) {
  if (changes() != changes_when_built_) build();
  const Load load{.requests = {expand(trial.request)},
                  .pipelines = {8, 64},
                  .misses = trial.misses,
                  .order = Order::Shuffled};
  return {{server_.port()}, load, {.keys = shape_.keys, .members = shape_.items}};
}

uint64_t Specimen::most_passes(const Trial& trial) const {
  if (trial.reach == Reach::Database) return 1;
  return trial.reach == Reach::Key ? shape_.keys : shape_.keys * shape_.items / 2;
}

void Specimen::build() {
  send("FLUSHALL SYNC", 1);
  const uint64_t items =
      subject_.add.contains("{member}") || subject_.add.contains("{index}") ? shape_.items : 2;
  send(subject_.add, items);
  send(replace_all(subject_.add, "model", "other"), items / 2);
  for (const std::string& request : subject_.finish) send(request, 1);
  fill_and_settle(server_.port(), {"COPY model {key}"}, {.keys = shape_.keys});
  changes_when_built_ = changes();
}

// One connection keeps the items in order.
void Specimen::send(const std::string& request, uint64_t items) const {
  const Load load{.requests = {expand(request)},
                  .pipelines = {1, std::min<uint64_t>(items, 128)},
                  .order = subject_.order};
  LoadGenerator({server_.port()}, load, {.members = items}).run({.passes = items});
}

std::string Specimen::expand(std::string request) const {
  if (request.contains("{payload}")) {
    const std::string payload = server_.connect().call({"DUMP", "model"}).text;
    request = replace_all(request, "{payload}", escaped(payload));
  }
  request = replace_all(request, "{middle}", std::to_string(shape_.items / 2));
  request = replace_all(request, "{last-bit}", std::to_string(8 * shape_.string_bytes - 1));
  request = replace_all(request, "{sink}", std::to_string(sink_port_));

  // Letters at random, which compress as little as most values do.
  std::string letters(shape_.string_bytes, ' ');
  std::ranges::generate(letters, [random = std::minstd_rand()] mutable {
    return static_cast<char>('a' + random() % 26);
  });
  return replace_all(request, "{string}", letters);
}

std::string Specimen::changes() const {
  return test::info_field(server_.connect().call({"INFO", "persistence"}),
                          "rdb_changes_since_last_save");
}

}  // namespace mayfly::bench
