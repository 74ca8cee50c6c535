// Inputs that are requests, one a line and quoted as in redis-cli. So a failing input can be read
// and pasted into a test, and a corpus keeps its meaning when the command table changes.
#pragma once

#include <span>

#include "fuzz/target.hpp"

namespace mayfly::test {

// Skips the lines that are blank or badly quoted.
std::vector<Request> parse_lines(std::string_view input);
std::string format_lines(std::span<const Request> requests);

// Adds, drops, copies or changes one argument after the request's name.
void mutate_request(Request& request, Dice& dice);

// Adds, drops, repeats or changes one line.
std::string mutate_lines(std::string_view input, Dice& dice, Request (*invent)(Dice&),
                         void (*mutate)(Request&, Dice&) = mutate_request);

}  // namespace mayfly::test
