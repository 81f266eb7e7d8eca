// The loop over lines that all text formats share, and the fields that several of them have.
#pragma once

#include <vector>

#include "drivers/trace/fields.h"
#include "drivers/trace/text.h"

namespace xpsim::trace {

/// Reads one line that is neither blank nor a comment, and appends its records.
using LineReader = void (*)(Fields& fields, Text& text, std::vector<Record>& batch);

template <LineReader kReadLine>
[[gnu::flatten]] void parse_lines(Text& text, std::vector<Record>& batch) {
  while (text.at != text.end && batch.size() < Source::kBatch) {
    const std::size_t before = batch.size();
    try {
      Fields fields(text.at);
      if (!fields.done()) {
        kReadLine(fields, text, batch);
        fields.end();
      }
      text.next_line(fields.position());
    } catch (const BadField&) {
      batch.resize(before);
      throw;
    }
  }
}

inline std::uint32_t read_thread(Fields& fields) {
  return static_cast<std::uint32_t>(fields.decimal("a thread number", UINT32_MAX));
}

inline Time to_time(const Fields& fields, double picoseconds) {
  if (picoseconds > static_cast<double>(kMaxTime)) fields.fail("a time of at most 100000 s");
  return static_cast<Time>(picoseconds + 0.5);  // NOLINT(bugprone-incorrect-roundings): >= 0
}

/// Reads a line of xpsim's own format.
void parse_native(Text& text, std::vector<Record>& batch);

}  // namespace xpsim::trace
