// A piece of a text trace, as the readers of its format see it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "drivers/trace/record.h"

namespace xpsim::trace {

constexpr std::size_t kMaxLineBytes = std::size_t{1} << 16U;

/// Whole lines of a text trace, and what one line leaves for the next.
struct Text {
  const char* at = nullptr;
  const char* end = nullptr;  ///< Just after a line's end.
  std::uint64_t line = 1;     ///< The number of the line at `at`.
  double cycle = 0;           ///< Picoseconds in one of the format's cycles.
  /// The format was detected, not named. Lines must then be as its own tool writes them, not just
  /// as that would read them.
  bool guessed = false;
  Time pause = 0;                  ///< Comes before the next record.
  std::uint64_t instructions = 0;  ///< Since the last record.
  std::uint64_t unnamed = 0;   ///< Requests so far of which the text does not say what they are.
  std::ptrdiff_t margin = -1;  ///< Empty cells before the numbers of a row; -1 before the first.
  std::vector<Placement> placements;
  Pins pins;

  /// Moves `at` to the line after the one that holds `from`.
  void next_line(const char* from) {
    while (*from != '\n' && *from != '\r') ++from;
    at = from + (*from == '\r' && from + 1 != end && from[1] == '\n' ? 2 : 1);
    ++line;
  }
};

}  // namespace xpsim::trace
