// What tools that trace a program write, and the plain lists that people write themselves.
#include <algorithm>

#include "drivers/trace/lines.h"

namespace xpsim::trace {
namespace {

/// As printf's %p or a C++ stream writes a pointer.
std::uint64_t pointer(Fields& fields) {
  if (!fields.take('(')) return fields.hex(kHexAddress);
  if (fields.letters() != word("nil") || !fields.take(')')) fields.fail(kHexAddress);
  fields.finish(kHexAddress);
  return 0;
}

/// Pin's two pinatrace examples. The one in SimpleExamples adds the size and the value.
void pin(Fields& fields, Text& text, Batch& batch) {
  constexpr const char* kPc = "an instruction's hex address and a colon";
  constexpr const char* kSize = "a size of at most 65536 bytes";
  constexpr std::ptrdiff_t kPointerDigits = 8;
  const char* const start = fields.position();
  const bool prefixed = fields.at_hex_prefix();
  fields.hex_digits(kPc);
  // A short number is more likely a time stamp than a pointer.
  if (text.guessed && !prefixed && fields.position() - start < kPointerDigits) fields.fail(kPc);
  if (!fields.take(':')) fields.fail(kPc);
  fields.finish(kPc);
  const Operation op = r_or_w(fields, Operation::kStore);
  const std::uint64_t address = pointer(fields);
  if (fields.done()) return append(batch, op, address);
  // Pin gives some accesses, such as prefetches, no size.
  append(batch, op, address, std::max<std::uint64_t>(fields.decimal(kSize, kMaxPacketBytes), 1));
  if (!fields.done()) fields.skip_hex("a value in hex");
}

/// Valgrind's Lackey with --trace-mem=yes.
void lackey(Fields& fields, Text& text, Batch& batch) {
  constexpr const char* kKind = "I, L, S or M; Valgrind's --log-file keeps other output apart";
  // Valgrind's own messages start with ==PID==, --PID-- or **PID**.
  const char* const at = fields.position();
  if ((at[0] == '=' || at[0] == '-' || at[0] == '*') && at[1] == at[0] &&
      characters::digit(at[2]) < 10) {
    return fields.skip_rest();
  }
  const std::uint64_t kind = fields.letters();
  const bool loads = kind == word("l") || kind == word("m");
  const bool stores = kind == word("s") || kind == word("m");
  if (!loads && !stores && kind != word("i") && kind != word("sb")) fields.fail(kKind);
  fields.finish(kKind);
  fields.change_separator();
  const std::uint64_t address = fields.hex(kHexAddress);
  if (kind == word("sb")) return;  // A superblock begins.
  if (kind == word("i")) {
    fields.decimal("the instruction's size");
    if (++text.instructions > kMaxInstructions) {
      throw BadField{nullptr, "at most 1000000000 instructions between two accesses"};
    }
    return;
  }
  append(batch, loads ? Operation::kLoad : Operation::kStore, address, size_field(fields));
  // The last of those instructions is the one that makes the access.
  batch.back().instructions = static_cast<float>(std::max<std::uint64_t>(text.instructions, 1) - 1);
  text.instructions = 0;
  if (loads && stores) append(batch, Operation::kStore, address, batch.back().size);
}

Operation plain_operation(Fields& fields) {
  constexpr const char* kExpected = "R, W, read or write";
  const std::uint64_t found = fields.letters();
  const bool write = found == word("w") || found == word("write");
  if (!write && found != word("r") && found != word("read")) fields.fail(kExpected);
  fields.finish(kExpected);
  return write ? kWrite : Operation::kLoad;
}

void op_address(Fields& fields, Text& text, Batch& batch) {
  const Operation op = plain_operation(fields);
  // Addresses are padded with zeros when they are hex.
  const char* const at = fields.position();
  if (text.guessed && at[0] == '0' && characters::digit(at[1]) < 10) fields.fail(kAddress);
  append(batch, op, fields.number(kAddress));
}

void op_hex(Fields& fields, Text& /*text*/, Batch& batch) {
  const Operation op = plain_operation(fields);
  append(batch, op, fields.hex(kHexAddress));
}

}  // namespace

void parse_pin(Text& text, Batch& batch) { parse_lines<pin>(text, batch); }
void parse_lackey(Text& text, Batch& batch) { parse_lines<lackey>(text, batch); }
void parse_op_address(Text& text, Batch& batch) { parse_lines<op_address>(text, batch); }
void parse_op_hex(Text& text, Batch& batch) { parse_lines<op_hex>(text, batch); }

}  // namespace xpsim::trace
