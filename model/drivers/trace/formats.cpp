// Other simulators' text formats, each read as its own simulator reads it.
#include "drivers/trace/formats.h"

#include <algorithm>

#include "drivers/trace/lines.h"

namespace xpsim::trace {
namespace {

using Batch = std::vector<Record>;

constexpr const char* kHexAddress = "a hex address";
constexpr const char* kDecimalAddress = "a decimal address";
constexpr const char* kReadOrWrite = "R or W";

// A write at the memory is a whole line that needs no read, as a non-temporal store is.
constexpr Operation kWrite = Operation::kNtStore;

/// Reads one of two words. Traces mix them at random, so this must not branch on which.
Operation read_or_write(Fields& fields, std::uint64_t read, std::uint64_t write, Operation write_op,
                        const char* expected) {
  const std::uint64_t found = fields.letters();
  if (std::min(found ^ read, found ^ write) != 0) fields.fail(expected);
  fields.finish(expected);
  return static_cast<Operation>(static_cast<unsigned>(found == write) *
                                static_cast<unsigned>(write_op));
}

Operation r_or_w(Fields& fields, Operation write_op) {
  return read_or_write(fields, word("r"), word("w"), write_op, kReadOrWrite);
}

Time cycles(Fields& fields, const Text& text) {
  return to_time(fields, static_cast<double>(fields.digits<10>("a cycle count")) * text.cycle);
}

Time cycles_field(Fields& fields, const Text& text) {
  const Time time = cycles(fields, text);
  fields.finish("a cycle count");
  return time;
}

std::uint32_t size_field(Fields& fields) {
  constexpr const char* kExpected = "a size of 1 to 65536 bytes";
  const std::uint64_t size = fields.digits<10>(kExpected);
  if (size == 0 || size > kMaxPacketBytes) fields.fail(kExpected);
  fields.finish(kExpected);
  return static_cast<std::uint32_t>(size);
}

std::uint64_t bubbles(Fields& fields) {
  return fields.decimal("a count of instructions, at most 1000000000", kMaxInstructions);
}

/// Decimal, hex with 0x, or octal with a leading 0.
std::uint64_t c_address(Fields& fields) {
  constexpr const char* kExpected = "an address: decimal, hex with 0x, or octal with 0";
  if (*fields.position() != '0' || fields.at_hex_prefix()) return fields.number(kExpected);
  const std::uint64_t address = fields.digits<8>(kExpected);
  fields.finish(kExpected);
  return address;
}

/// An access without a size is to the one line that holds the address.
void append(Batch& batch, Operation op, std::uint64_t address) {
  Record& record = batch.emplace_back();
  record.op = op;
  record.address = address - address % kLineBytes;
}

void append_sized(Batch& batch, Operation op, Fields& fields) {
  Record& record = batch.emplace_back();
  record.op = op;
  record.address = fields.decimal(kDecimalAddress);
  record.size = size_field(fields);
}

void ramulator2(Fields& fields, Text& /*text*/, Batch& batch) {
  const Operation op = read_or_write(fields, word("ld"), word("st"), kWrite, "LD or ST");
  append(batch, op, fields.number("an address: decimal, or hex with 0x"));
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
  constexpr double kInstructionsPerCycle = 4;
  const Time delay =
      to_time(fields, static_cast<double>(bubbles(fields)) * text.cycle / kInstructionsPerCycle);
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
      record.op = Operation::kBlockingLoad;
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

void dramsys(Fields& fields, Text& text, Batch& batch) {
  constexpr const char* kExpected = "a cycle count and a colon";
  const Time earliest = cycles(fields, text);
  if (!fields.take(':')) fields.fail(kExpected);
  fields.finish(kExpected);
  const Operation op = read_or_write(fields, word("read"), word("write"), kWrite, "read or write");
  append(batch, op, fields.hex(kHexAddress));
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

void gem5_text(Fields& fields, Text& text, Batch& batch) {
  const Operation op = r_or_w(fields, kWrite);
  append_sized(batch, op, fields);
  batch.back().earliest = cycles_field(fields, text);
}

/// How many lines of the sample the format reads, up to the point where it clearly does not fit.
std::uint64_t lines_read(const Format& format, Text sample) {
  constexpr std::uint64_t kPatience = 8;
  sample.cycle = format.cycle_ns * kNanosecond;
  Batch batch;
  std::uint64_t read = 0;
  for (std::uint64_t failures = 0; sample.at != sample.end && failures < kPatience;) {
    Text line = {sample.at, nullptr, 0, sample.cycle, 0, {}};
    sample.next_line(sample.at);
    line.end = sample.at;
    try {
      if (Fields(line.at).done()) continue;
      batch.clear();
      format.parse(line, batch);
      ++read;
    } catch (const BadField&) {
      ++failures;
    }
  }
  return read;
}

}  // namespace

const std::vector<Format>& formats() {
  static const std::vector<Format> kFormats = {
      {"xpsim", "THREAD OPERATION [ADDRESS [SIZE]] [DELAY]", true, 0, parse_native},
      {"ramulator2", "LD|ST ADDRESS", false, 0, parse_lines<ramulator2>},
      {"ramulator2-o3", "BUBBLES LOAD_ADDRESS [STORE_ADDRESS]", true, 0,
       parse_lines<ramulator2_o3>},
      {"ramulator1", "HEX_ADDRESS [R|W]", false, 0, parse_lines<ramulator1>, "vans"},
      {"ramulator1-cpu", "BUBBLES READ_ADDRESS [WRITEBACK_ADDRESS]", false, 0.3125,
       parse_lines<ramulator1_cpu>},
      {"ramulator1-unfiltered", "BUBBLES ADDRESS [R|W]", true, 0,
       parse_lines<ramulator1_unfiltered>},
      {"vans", "HEX_ADDRESS [R|W|C][:IDLE_CYCLES]", false, 0.75, parse_lines<vans>},
      {"dramsim3", "HEX_ADDRESS READ|WRITE CYCLE", false, 0.75, parse_lines<dramsim3>},
      {"dramsys", "CYCLE: read|write HEX_ADDRESS", false, 0.75, parse_lines<dramsys>},
      {"nvmain", "CYCLE R|W HEX_ADDRESS DATA [OLD_DATA] THREAD", false, 0.5, parse_lines<nvmain>,
       "", true},
      {"prospero", "CYCLE R|W ADDRESS SIZE", true, 0.5, parse_lines<prospero>},
      {"gem5-text", "r|w,ADDRESS,SIZE,TICK", false, 0.001, parse_lines<gem5_text>},
      {"gem5", "a binary packet trace", false, 0, nullptr},
  };
  return kFormats;
}

const Format& format_named(std::string_view name) {
  std::string names;
  for (const Format& format : formats()) {
    if (format.name == name) return format;
    names += (names.empty() ? "" : ", ") + std::string(format.name);
  }
  throw Error("unknown trace format '" + std::string(name) + "'; expected one of " + names);
}

std::vector<const Format*> formats_that_fit(const Text& sample) {
  std::vector<const Format*> best;
  std::uint64_t most = 1;
  for (const Format& format : formats()) {
    const std::uint64_t read = format.parse != nullptr ? lines_read(format, sample) : 0;
    if (read > most) best.clear();
    most = std::max(most, read);
    const auto reads_alike = [&](const Format* other) { return other->superset == format.name; };
    if (read == most && std::none_of(best.begin(), best.end(), reads_alike)) {
      best.push_back(&format);
    }
  }
  return best;
}

}  // namespace xpsim::trace
