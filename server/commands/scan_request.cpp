#include "server/commands/scan_request.hpp"

#include <cerrno>
#include <cstdlib>
#include <string>

namespace mayfly {

// Redis is more lenient here than with other numbers: "+1", "01" and " 1" are all cursors.
uint64_t to_cursor(std::string_view text) {
  if (const auto value = parse_integer(text)) {
    if (*value < 0) fail("ERR invalid cursor");
    return *value;
  }
  const std::string terminated(text);
  char* stop = nullptr;
  errno = 0;
  const uint64_t cursor = std::strtoull(terminated.c_str(), &stop, 10);
  if (errno != 0 || stop == terminated.data() || *stop != '\0') fail("ERR invalid cursor");
  return cursor;
}

ScanOptions::ScanOptions(Options options, Subject subject) {
  while (!options.done()) {
    if (options.take("COUNT", 1)) {
      const int64_t wanted = to_integer(options.next());
      if (wanted < 1) fail_syntax();
      count = wanted;
    } else if (options.take("MATCH", 1)) {
      pattern = options.next();
    } else if (subject == Subject::Keys && options.take("TYPE", 1)) {
      type = options.next();
    } else if (subject == Subject::Keys && options.take("ATTR", 1)) {
      has_deadline = to_choice(options.next(), "V", "P");
    } else if (options.take("NOVALUES")) {
      if (subject != Subject::Fields) fail("ERR NOVALUES option can only be used in HSCAN");
      with_values = false;
    } else {
      fail_syntax();
    }
  }
}

void reply_cursor(ReplyWriter& reply, uint64_t cursor) {
  reply.array(2);
  reply.bulk(IntegerText(static_cast<int64_t>(cursor)));
}

}  // namespace mayfly
