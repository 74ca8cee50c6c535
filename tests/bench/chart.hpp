#pragma once

#include <string>

#include "bench/table.hpp"

namespace mayfly::bench {

// Draws dead keys over time, speed and memory as SVG. Throws if the table lacks one of their rows.
std::string draw_chart(const Table& table);

}  // namespace mayfly::bench
