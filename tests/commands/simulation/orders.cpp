#include "commands/simulation/orders.hpp"

#include <fmt/format.h>

#include "protocol/words.hpp"

namespace mayfly::test::simulation {
namespace {

using Pattern = std::string_view;

// Now and then a value is so large that a few of them push a replica out of the backlog.
Order fill_in(Random& random, char type, Pattern pattern) {
  const bool has_two_keys = pattern.contains("{other}");
  const std::string key = type + std::string(has_two_keys ? one_of(random, {"0a", "0b"})
                                                          : one_of(random, {"0a", "0b", "1a"}));
  const uint64_t member = random.below(4);
  const uint64_t number = random.below(1000);
  const uint64_t ttl = 1 + random.below(one_of(random, {20, 500, 500, 3000, 10'000}));
  const std::string text =
      fmt::format(fmt::runtime(pattern), fmt::arg("T", type), fmt::arg("key", key),
                  fmt::arg("other", key.substr(0, 2) + (key.ends_with('a') ? 'b' : 'a')),
                  fmt::arg("MEMBERS", type == 'H' ? "FIELDS" : "MEMBERS"),
                  fmt::arg("member", member), fmt::arg("number", number), fmt::arg("ttl", ttl));
  Order order{key[1], split_words(text).value()};
  if (order.request[0] == "SET" && random.below(8) == 0) order.request[2].resize(40'000, '.');
  return order;
}

Pattern write_to(Random& random, char type) {
  if (random.below(4) == 0) {
    return one_of<Pattern>(random, {"PEXPIRE {key} {ttl}", "PEXPIRE {key} {ttl}", "PERSIST {key}",
                                    "PEXPIRE {key} {ttl}", "DEL {key}", "RENAME {key} {other}",
                                    "COPY {key} {other} REPLACE"});
  }
  if (type == 'V') {
    return one_of<Pattern>(
        random, {"SET {key} {number} PX {ttl}", "SET {key} {number} PX {ttl}", "SET {key} {number}",
                 "SET {key} {number} KEEPTTL", "APPEND {key} {number}"});
  }
  if (random.below(2) == 0) {
    return random.below(5) == 0 ? "{T}PERSIST {key} {MEMBERS} 1 m{member}"
                                : "{T}PEXPIRE {key} {ttl} {MEMBERS} 1 m{member}";
  }
  const bool adds = random.below(8) != 0;
  if (type == 'S') return adds ? "SADD {key} m{member}" : "SREM {key} m{member}";
  if (type == 'Z') {
    return adds ? "ZINCRBY {key} {number} m{member}"
                : one_of<Pattern>(random, {"ZREM {key} m{member}", "ZPOPMIN {key}"});
  }
  return adds ? one_of<Pattern>(
                    random, {"HSET {key} m{member} {number}", "HINCRBY {key} m{member} {number}",
                             "HSETEX {key} PX {ttl} FIELDS 1 m{member} {number}"})
              : "HDEL {key} m{member}";
}

Pattern read_of(Random& random, char type) {
  if (random.below(3) == 0) {
    return one_of<Pattern>(random,
                           {"EXISTS {key}", "PEXPIRETIME {key}", "KEYS *", "SCAN 0 COUNT 1000"});
  }
  if (type == 'V') return "GET {key}";
  if (random.below(4) == 0) return "{T}PEXPIRETIME {key} {MEMBERS} 1 m{member}";
  if (type == 'H') return one_of<Pattern>(random, {"HGETALL {key}", "HLEN {key}"});
  if (type == 'S') return one_of<Pattern>(random, {"SMEMBERS {key}", "SCARD {key}"});
  return one_of<Pattern>(random,
                         {"ZRANGE {key} 0 -1 WITHSCORES", "ZRANGE {key} 0 0", "ZCARD {key}"});
}

}  // namespace

Order random_write(Random& random) {
  const char type = one_of(random, {'V', 'H', 'S', 'Z'});
  return fill_in(random, type, write_to(random, type));
}

Order random_read(Random& random) {
  const char type = one_of(random, {'V', 'H', 'S', 'Z'});
  return fill_in(random, type, read_of(random, type));
}

}  // namespace mayfly::test::simulation
