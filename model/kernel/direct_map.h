// Where a number lives in a table that has one place for it. The table stands for a cache with
// several ways, so numbers that are a whole multiple of its size apart must not always collide.
#pragma once

#include <cstdint>

#include "kernel/divisor.h"
#include "xpsim_policy.h"

namespace xpsim {

/// Each run of `size` numbers takes every place once, but starts at a place of its own.
inline std::uint64_t direct_map(std::uint64_t number, const Divisor& size) {
  return (number + (scramble(number / size) >> 32)) % size;
}

}  // namespace xpsim
