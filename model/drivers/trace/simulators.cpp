// Other simulators' text formats, each read as its own simulator reads it.
#include "drivers/trace/lines.h"

namespace xpsim::trace {
namespace {

constexpr const char* kDecimalAddress = "a decimal address";

Time cycles(Fields& fields, const Text& text) {
  return to_time(fields, static_cast<double>(fields.digits<10>("a cycle count")) * text.cycle);
}

Time cycles_field(Fields& fields, const Text& text) {
  const Time time = cycles(fields, text);
  fields.finish("a cycle count");
  return time;
}

std::uint64_t bubbles(Fields& fields) {
  return fields.decimal("a count of instructions, at most 1000000000", kMaxInstructions);
}

/// What so many instructions last, on a core that takes four in a cycle.
Time bubbles_time(Fields& fields, const Text& text) {
  constexpr double kInstructionsPerCycle = 4;
  return to_time(fields, static_cast<double>(bubbles(fields)) * text.cycle / kInstructionsPerCycle);
}

/// Decimal, hex with 0x, or octal with a leading 0.
std::uint64_t c_number(Fields& fields, const char* expected, std::uint64_t least = 0,
                       std::uint64_t most = UINT64_MAX) {
  std::uint64_t value = 0;
  if (fields.at_hex_prefix()) {
    value = fields.hex_digits(expected);
  } else {
    value = *fields.position() == '0' ? fields.digits<8>(expected) : fields.digits<10>(expected);
  }
  if (value < least || value > most) fields.fail(expected);
  fields.finish(expected);
  return value;
}

std::uint64_t c_address(Fields& fields) {
  return c_number(fields, "an address: decimal, hex with 0x, or octal with 0");
}

void append_sized(Batch& batch, Operation op, Fields& fields) {
  const std::uint64_t address = fields.decimal(kDecimalAddress);
  append(batch, op, address, size_field(fields));
}

void ramulator2(Fields& fields, Text& /*text*/, Batch& batch) {
  const Operation op = read_or_write(fields, word("ld"), word("st"), kWrite, "LD or ST");
  append(batch, op, fields.number(kAddress));
}

void ramulator2_o3(Fields& fields, Text& /*text*/, Batch& batch) {
  const auto instructions = static_cast<float>(bubbles(fields));
  append(batch, Operation::kLoad, fields.decimal(kDecimalAddress));
  batch.back().instructions = instructions;
  if (!fields.done()) append(batch, Operation::kStore, fields.decimal(kDecimalAddress));
}

void ramulator1(Fields& fields, Text& /*text*/, Batch& batch) {
  const std::uint64_t address = fields.hex(kHexAddress);
  append(batch, fields.done() ? Operation::kLoad : r_or_w(fields, kWrite), address);
}

void ramulator1_cpu(Fields& fields, Text& text, Batch& batch) {
  const Time delay = bubbles_time(fields, text);
  append(batch, Operation::kLoad, c_address(fields));
  batch.back().delay = delay;
  if (!fields.done()) append(batch, Operation::kStore, c_address(fields));
}

void ramulator1_unfiltered(Fields& fields, Text& /*text*/, Batch& batch) {
  const auto instructions = static_cast<float>(bubbles(fields));
  const std::uint64_t address = c_address(fields);
  append(batch, fields.done() ? Operation::kLoad : r_or_w(fields, Operation::kStore), address);
  batch.back().instructions = instructions;
}

void vans(Fields& fields, Text& text, Batch& batch) {
  constexpr const char* kExpected = "R, W or C, with an optional :CYCLES";
  append(batch, Operation::kLoad, fields.hex_digits(kHexAddress));
  Record& record = batch.back();
  if (*fields.position() != ':') {
    fields.finish(kHexAddress);
    const std::uint64_t letter = fields.letters();
    record.op = letter == word("w") ? kWrite : Operation::kLoad;
    if (letter == word("c")) {
      record.blocks = true;
    } else if (letter != word("w") && letter != word("r") && letter != word("")) {
      fields.fail(kExpected);
    }
  }
  record.delay = text.pause;
  text.pause = fields.take(':') ? cycles(fields, text) : 0;
  fields.finish(kExpected);
}

void dramsim3(Fields& fields, Text& text, Batch& batch) {
  constexpr const char* kExpected = "READ or WRITE";
  append(batch, Operation::kLoad, fields.hex(kHexAddress));
  switch (fields.letters()) {
    case word("write"):
    case word("p_mem_wr"):
    case word("boff"):
      batch.back().op = kWrite;
      break;
    case word("r"):
    case word("read"):
    case word("ifetch"):
    case word("p_fetch"):
    case word("p_mem_rd"):
    case word("p_lock_rd"):
    case word("p_lock_wr"):
      break;
    case word("w"):
      fields.fail("READ or WRITE (DRAMsim3 itself takes W for a read)");
    default:
      fields.fail(kExpected);
  }
  fields.finish(kExpected);
  batch.back().earliest = cycles_field(fields, text);
}

/// DRAMSim2's k6 and mase traces are DRAMsim3's; this is its third kind.
void dramsim2_misc(Fields& fields, Text& text, Batch& batch) {
  constexpr const char* kData = "data in hex";
  constexpr std::ptrdiff_t kWordDigits = 16;
  const std::uint64_t address = fields.hex(kHexAddress);
  const Operation op = read_or_write(fields, word("read"), word("write"), kWrite, "read or write");
  append(batch, op, address);
  if (fields.done()) return;
  // A number shorter than a word of data is DRAMsim3's cycle.
  if (text.guessed && fields.hex_length() < kWordDigits) fields.fail(kData);
  fields.skip_hex(kData);
}

/// Appends the request of a line of DRAMSys, and returns its time stamp.
Time stl_line(Fields& fields, const Text& text, Batch& batch) {
  constexpr const char* kStamp = "a cycle count and a colon";
  constexpr const char* kLength = "a size of 1 to 65536 bytes in parentheses";
  constexpr const char* kData = "data in hex with 0x";
  const Time stamp = cycles(fields, text);
  if (!fields.take(':') && text.guessed) fields.fail(kStamp);
  fields.finish(kStamp);
  std::uint64_t size = 0;
  if (fields.take('(')) {
    size = fields.digits<10>(kLength);
    if (size == 0 || size > kMaxPacketBytes || !fields.take(')')) fields.fail(kLength);
    fields.finish(kLength);
  }
  fields.allow_empty_cells();
  const Operation op = read_or_write(fields, word("read"), word("write"), kWrite, "read or write");
  const std::uint64_t address = fields.hex(kHexAddress);
  if (size == 0) {
    append(batch, op, address);
  } else {
    append(batch, op, address, size);
  }
  if (!fields.done()) {
    if (!fields.at_hex_prefix()) fields.fail(kData);
    fields.skip_hex(kData);
  }
  return stamp;
}

void dramsys(Fields& fields, Text& text, Batch& batch) {
  const Time stamp = stl_line(fields, text, batch);
  batch.back().earliest = stamp;
}

/// Each time stamp counts from the end of the request before.
void dramsys_relative(Fields& fields, Text& text, Batch& batch) {
  const Time stamp = stl_line(fields, text, batch);
  batch.back().delay = stamp;
  batch.back().blocks = true;
}

/// Its traces hold what missed a core's caches, so a write is a write-back.
void usimm(Fields& fields, Text& text, Batch& batch) {
  // USIMM's own traces have the 0x and a read's PC. Without them, the lines are as likely to be
  // someone's own, with a thread or a time first.
  const auto hex = [&](const char* expected) {
    if (text.guessed && !fields.at_hex_prefix()) fields.fail(expected);
    return fields.hex(expected);
  };
  const Time delay = bubbles_time(fields, text);
  const Operation op = r_or_w(fields, Operation::kStore);
  append(batch, op, hex("a hex address with 0x"));
  batch.back().delay = delay;
  if (!fields.done() || (text.guessed && op == Operation::kLoad)) hex("a hex PC with 0x");
}

/// MQSim sends the requests of all devices to one, and so does xpsim.
void mqsim(Fields& fields, Text& text, Batch& batch) {
  constexpr std::uint64_t kSectorBytes = 512;
  const Time earliest = cycles_field(fields, text);
  fields.decimal("a device number");
  const std::uint64_t sector = c_number(fields, "a sector's number", 0, UINT64_MAX / kSectorBytes);
  const std::uint64_t sectors =
      c_number(fields, "1 to 2097152 sectors", 1, kMaxAccessBytes / kSectorBytes);
  const bool read = fields.decimal("0 for a write or 1 for a read", 1) == 1;
  append(batch, read ? Operation::kLoad : kWrite, sector * kSectorBytes, sectors * kSectorBytes);
  batch.back().earliest = earliest;
}

void nvmain(Fields& fields, Text& text, Batch& batch) {
  constexpr std::ptrdiff_t kDataDigits = 2 * kLineBytes;
  if (!fields.at_digit()) {
    constexpr const char* kExpected = "a cycle count, NVMV0 or NVMV1";
    if (fields.letters() != word("nvmv")) fields.fail(kExpected);
    fields.decimal(kExpected, 1);
    return;
  }
  const Time earliest = cycles_field(fields, text);
  const Operation op = r_or_w(fields, kWrite);
  append(batch, op, fields.hex(kHexAddress));
  if (!fields.take_hex_field(kDataDigits)) fields.fail("data of 128 hex digits");
  fields.take_hex_field(kDataDigits);  // Version 1 has the old data too.
  batch.back().earliest = earliest;
  batch.back().thread = read_thread(fields);
}

void prospero(Fields& fields, Text& text, Batch& batch) {
  const Time earliest = cycles_field(fields, text);
  const Operation op = r_or_w(fields, Operation::kStore);
  append_sized(batch, op, fields);
  batch.back().earliest = earliest;
}

/// Whether the cell after this number is empty. A tab counts only in a row that tabs separate.
bool before_empty_cell(Fields number) {
  const bool tabs = number.position()[-1] == '\t';
  number.digits<10>("");
  const char* const gap = number.position();
  number.finish("");
  const auto separators = std::count_if(
      gap, number.position(), [&](char c) { return c == ',' || c == ';' || (tabs && c == '\t'); });
  return separators > (number.done() ? 0 : 1);
}

/// What gem5's decode_packet_trace.py writes, and the shorter lines that its encoder reads.
void gem5_text(Fields& fields, Text& text, Batch& batch) {
  constexpr const char* kCommand = "r, w or u";
  if (fields.at_digit()) fields.decimal("a packet's number");
  const std::uint64_t command = fields.letters();
  if (command != word("r") && command != word("w") && command != word("u")) fields.fail(kCommand);
  fields.finish(kCommand);
  if (command == word("u")) {  // Any other command, which the text does not name.
    fields.decimal(kDecimalAddress);
    fields.decimal("a size");
  } else {
    append_sized(batch, command == word("r") ? Operation::kLoad : kWrite, fields);
  }
  // Whatever in gem5 writes a PC writes flags too, so the first of several numbers is the flags.
  Fields ahead = fields;
  const std::uint64_t first = ahead.decimal("a tick");
  if (before_empty_cell(fields)) {
    throw BadField{nullptr, "a tick in the empty cell, or no such cell if the row has no flags"};
  }
  if (!ahead.done()) {
    if (first > UINT32_MAX) fields.fail("flags of 32 bits, and then the tick");
    fields = ahead;
  }
  const Time earliest = cycles_field(fields, text);
  if (!fields.done()) fields.decimal("a decimal PC");
  if (command == word("u")) {
    ++text.unnamed;
  } else {
    batch.back().earliest = earliest;
  }
}

}  // namespace

void parse_ramulator2(Text& text, Batch& batch) { parse_lines<ramulator2>(text, batch); }
void parse_ramulator2_o3(Text& text, Batch& batch) { parse_lines<ramulator2_o3>(text, batch); }
void parse_ramulator1(Text& text, Batch& batch) { parse_lines<ramulator1>(text, batch); }
void parse_ramulator1_cpu(Text& text, Batch& batch) { parse_lines<ramulator1_cpu>(text, batch); }
void parse_ramulator1_unfiltered(Text& text, Batch& batch) {
  parse_lines<ramulator1_unfiltered>(text, batch);
}
void parse_dramsim3(Text& text, Batch& batch) { parse_lines<dramsim3>(text, batch); }
void parse_dramsim2_misc(Text& text, Batch& batch) { parse_lines<dramsim2_misc>(text, batch); }
void parse_dramsys(Text& text, Batch& batch) { parse_lines<dramsys>(text, batch); }
void parse_dramsys_relative(Text& text, Batch& batch) {
  parse_lines<dramsys_relative>(text, batch);
}
void parse_vans(Text& text, Batch& batch) { parse_lines<vans>(text, batch); }
void parse_nvmain(Text& text, Batch& batch) { parse_lines<nvmain>(text, batch); }
void parse_usimm(Text& text, Batch& batch) { parse_lines<usimm>(text, batch); }
void parse_mqsim(Text& text, Batch& batch) { parse_lines<mqsim>(text, batch); }
void parse_prospero(Text& text, Batch& batch) { parse_lines<prospero>(text, batch); }
void parse_gem5_text(Text& text, Batch& batch) { parse_lines<gem5_text>(text, batch); }

}  // namespace xpsim::trace
