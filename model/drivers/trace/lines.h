// The loop over lines that all text formats share, and the fields that several of them have.
#pragma once

#include <algorithm>
#include <vector>

#include "drivers/trace/fields.h"
#include "drivers/trace/readers.h"

namespace xpsim::trace {

using Batch = std::vector<Record>;

constexpr const char* kAddress = "an address: decimal, or hex with 0x";
constexpr const char* kHexAddress = "a hex address";

/// Reads one line that is neither blank nor a comment, and appends its records.
using LineReader = void (*)(Fields& fields, Text& text, Batch& batch);

/// A table may start in any column, but a row that starts further right has lost a number.
inline void check_margin(const Fields& fields, Text& text) {
  const auto margin =
      std::count_if(text.at, fields.position(), [](char c) { return c == ',' || c == ';'; });
  if (margin == text.margin || !fields.at_digit()) return;
  if (text.margin >= 0) throw BadField{nullptr, "all rows to start in the same column"};
  text.margin = margin;
}

template <LineReader kReadLine>
[[gnu::flatten]] void parse_lines(Text& text, Batch& batch) {
  while (text.at != text.end && batch.size() < Source::kBatch) {
    const std::size_t before = batch.size();
    try {
      Fields fields(text.at);
      if (!fields.done()) {
        check_margin(fields, text);
        kReadLine(fields, text, batch);
        fields.end();
      }
      fields.check_comment();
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

// A write at the memory is a whole line that needs no read, as a non-temporal store is.
constexpr Operation kWrite = Operation::kNtStore;

/// Reads one of two words. Traces mix them at random, so this must not branch on which.
inline Operation read_or_write(Fields& fields, std::uint64_t read, std::uint64_t write,
                               Operation write_op, const char* expected) {
  const std::uint64_t found = fields.letters();
  if (std::min(found ^ read, found ^ write) != 0) fields.fail(expected);
  fields.finish(expected);
  return static_cast<Operation>(static_cast<unsigned>(found == write) *
                                static_cast<unsigned>(write_op));
}

inline Operation r_or_w(Fields& fields, Operation write_op) {
  return read_or_write(fields, word("r"), word("w"), write_op, "R or W");
}

inline std::uint32_t size_field(Fields& fields) {
  constexpr const char* kExpected = "a size of 1 to 65536 bytes";
  const std::uint64_t size = fields.digits<10>(kExpected);
  if (size == 0 || size > kMaxPacketBytes) fields.fail(kExpected);
  fields.finish(kExpected);
  return static_cast<std::uint32_t>(size);
}

/// An access without a size is to the one line that holds the address.
inline void append(Batch& batch, Operation op, std::uint64_t address) {
  Record& record = batch.emplace_back();
  record.op = op;
  record.address = address - address % kLineBytes;
}

inline void append(Batch& batch, Operation op, std::uint64_t address, std::uint64_t size) {
  Record& record = batch.emplace_back();
  record.op = op;
  record.address = address;
  record.size = static_cast<std::uint32_t>(size);
}

}  // namespace xpsim::trace
