// The dense form of a HyperLogLog: every register in six bits, from the low end of each byte. So
// three bytes, read as a little-endian number, hold four registers.
#pragma once

#include "storage/types/hyperloglog_registers.hpp"

namespace mayfly::hyperloglog {

// Each `dense` below points to this many bytes. Any contents are valid.
inline constexpr size_t kDenseBytes = kRegisterCount * kRankBits / 8;

// Returns whether the register was lower.
bool raise_dense(char* dense, Observation observation);

// Raises `registers` to those of `dense`.
void merge_dense(const char* dense, Registers& registers);

void write_dense(const Registers& registers, char* dense);

}  // namespace mayfly::hyperloglog
