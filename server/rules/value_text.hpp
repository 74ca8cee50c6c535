#pragma once

#include <string>

#include "storage/key.hpp"

namespace mayfly {

// Appends a string as it is, and a collection as JSON. Returns false, and appends nothing, if that
// takes more than `limit` bytes. Its time is bounded by the limit, however large the value is.
bool append_value_text(std::string& text, Key& key, size_t limit);

}  // namespace mayfly
