// xpsim's own trace format; docs/reference/traces.md defines it.
#include <array>
#include <charconv>
#include <optional>

#include "drivers/trace/lines.h"
#include "machine/units.h"

namespace xpsim::trace {
namespace {

constexpr const char* kDelay = "a delay with its unit, such as 120ns";
constexpr const char* kSize = "a size of 1 to 1G bytes, or a delay such as 120ns";

/// By Operation.
constexpr std::array<std::string_view, 18> kNames = {
    "load",    "dload",  "store", "ntstore", "clwb",   "clflushopt", "sfence", "mfence", "clock",
    "clflush", "atomic", "work",  "start",   "signal", "wait",       "lock",   "rlock",  "unlock"};

Operation read_operation(Fields& fields) {
  constexpr const char* kExpected =
      "load, dload, store, ntstore, atomic, clwb, clflushopt, clflush, fence, sfence, mfence, "
      "work, start, signal, wait, lock, rlock or unlock";
  const Operation op = [&] {
    const std::uint64_t name = fields.letters();
    switch (name) {
      case word("load"):
        return Operation::kLoad;
      case word("dload"):
        return Operation::kDependentLoad;
      case word("store"):
        return Operation::kStore;
      case word("ntstore"):
        return Operation::kNtStore;
      case word("clwb"):
        return Operation::kClwb;
      case word("clflushopt"):
        return Operation::kClflushopt;
      case word("fence"):
      case word("sfence"):
        return Operation::kSfence;
      case word("mfence"):
        return Operation::kMfence;
      default:
        break;
    }
    // The operations of version 2.
    for (std::size_t op = static_cast<std::size_t>(Operation::kClflush); op < kNames.size(); ++op) {
      if (name == word(kNames[op])) return static_cast<Operation>(op);
    }
    fields.fail(kExpected);
  }();
  fields.finish(kExpected);
  return op;
}

bool at_named_field(Fields fields) { return fields.letters() != 0 && fields.take('='); }

void read_named_field(Fields& fields, Record& record) {
  constexpr const char* kExpected =
      "work=INSTRUCTIONS, chain=CYCLES or dep=LOADS, each at most once";
  fields.allow_empty_cells();
  const std::uint64_t name = fields.letters();
  fields.take('=');
  if (name == word("work") && record.instructions == 0) {
    record.instructions = fields.decimal("work=0 to work=1000000000", kMaxInstructions);
  } else if (name == word("chain") && record.chain == 0) {
    record.chain = fields.decimal("chain=0 to chain=1000000000", kMaxInstructions);
  } else if (name == word("dep") && record.depends_on == 0) {
    if (!has_address(record.op) || record.op == Operation::kDependentLoad) {
      fields.fail("no dep= here: only an access has one, and a dload is a load with dep=1");
    }
    record.depends_on = fields.decimal("dep=0 to dep=65535", kMaxDistance);
  } else {
    fields.fail(kExpected);
  }
}

/// Reads a size if one comes next. Leaves anything else, such as a delay, where it is.
std::optional<std::uint64_t> take_size(Fields& fields, std::uint64_t limit, const char* expected) {
  if (fields.done() || at_named_field(fields)) return std::nullopt;
  Fields ahead = fields;
  const std::uint64_t count =
      ahead.at_hex_prefix() ? ahead.hex_digits(expected) : ahead.digits<10>(expected);
  std::uint64_t bytes = 1;
  if (const std::string_view unit = ahead.rest_of_field(); !unit.empty()) {
    const std::optional<double> factor = convert(1, unit, "B");
    if (!factor || *factor < 1) return std::nullopt;
    bytes = static_cast<std::uint64_t>(*factor);
  }
  std::uint64_t size = 0;
  if (__builtin_mul_overflow(count, bytes, &size) || size == 0 || size > limit) {
    ahead.fail(expected);
  }
  ahead.finish(expected);
  fields = ahead;
  return size;
}

Time read_delay(Fields& fields, const char* expected) {
  fields.allow_empty_cells();
  auto value = static_cast<double>(fields.digits<10>(expected));
  if (fields.take('.')) {
    const char* const start = fields.position();
    auto fraction = static_cast<double>(fields.digits<10>(expected));
    for (const char* at = start; at != fields.position(); ++at) fraction /= 10;
    value += fraction;
  }
  const std::string_view unit = fields.rest_of_field();
  const std::optional<double> picoseconds = convert(value, unit, "ps");
  if (!picoseconds || (unit.empty() && value != 0)) fields.fail(expected);
  const Time delay = to_time(fields, *picoseconds);
  fields.finish(expected);
  return delay;
}

void read_placement(Fields& fields, Text& text) {
  constexpr const char* kRange = "the range's size, such as 16G";
  constexpr const char* kMemory = "pmem, dram, cxl or tiered";
  if (text.placements.size() == kMaxPlacements) throw BadField{nullptr, "at most 4096 placements"};
  Placement placement;
  placement.start = fields.number(kAddress);
  const auto size = take_size(fields, UINT64_MAX, kRange);
  if (!size) fields.fail(kRange);
  placement.size = *size;
  switch (fields.letters()) {
    case word("pmem"):
      break;
    case word("dram"):
      placement.memory = Memory::kDram;
      break;
    case word("cxl"):
      placement.memory = Memory::kCxl;
      break;
    case word("tiered"):
      placement.memory = Memory::kTiered;
      break;
    default:
      fields.fail(kMemory);
  }
  fields.finish(kMemory);
  if (!fields.done()) {
    placement.socket = static_cast<std::uint8_t>(fields.decimal("socket 0 or 1", 1));
  }
  text.placements.push_back(placement);
}

void read_directive(Fields& fields, Text& text) {
  constexpr const char* kExpected = "a thread number, 'place', 'pin' or 'xpsim-trace'";
  constexpr const char* kVersion = "version 1 or 2, the newest that this xpsim reads";
  const std::uint64_t directive = fields.letters();
  if (directive != word("place") && directive != word("pin") && directive != word("xpsim-trace")) {
    fields.fail(kExpected);
  }
  fields.finish(kExpected);
  if (directive == word("place")) {
    read_placement(fields, text);
  } else if (directive == word("pin")) {
    if (text.pins.size() > kMaxThreads) throw BadField{nullptr, "at most 1024 pinned threads"};
    const std::uint32_t thread = read_thread(fields);
    text.pins[thread] = static_cast<int>(fields.decimal("socket 0 or 1", 1));
  } else {
    const std::uint64_t version = fields.digits<10>(kVersion);
    if (version != 1 && version != 2) fields.fail(kVersion);
    fields.finish(kVersion);
  }
}

void read_line(Fields& fields, Text& text, std::vector<Record>& batch) {
  if (!fields.at_digit()) {
    read_directive(fields, text);
    return;
  }
  Record& record = batch.emplace_back();
  record.thread = read_thread(fields);
  record.op = read_operation(fields);
  const char* next = kDelay;
  if (has_address(record.op)) {
    record.address = fields.number(kAddress);
    if (const auto size = take_size(fields, kMaxAccessBytes, kSize)) {
      record.size = static_cast<std::uint32_t>(*size);
    } else {
      record.address -= record.address % kLineBytes;
      next = kSize;
    }
  } else if (record.op == Operation::kWait) {
    record.address = read_thread(fields);
    record.size = fields.decimal("how many of that thread's signals to wait for", UINT32_MAX);
  } else if (has_operand(record.op)) {
    record.address = fields.number("the lock's address or number");
  }
  if (!fields.done() && !at_named_field(fields)) record.delay = read_delay(fields, next);
  while (!fields.done() && at_named_field(fields)) read_named_field(fields, record);
}

void write_number(std::string& text, std::string_view prefix, std::uint64_t value, int base = 10) {
  std::array<char, 20> digits{};
  const char* const end = std::to_chars(digits.begin(), digits.end(), value, base).ptr;
  text.append(prefix).append(digits.data(), end - digits.data());
}

}  // namespace

void parse_native(Text& text, std::vector<Record>& batch) { parse_lines<read_line>(text, batch); }

void write_native(const Record& record, std::string& text) {
  write_number(text, "", record.thread);
  text.append(" ").append(kNames[static_cast<std::size_t>(record.op)]);
  const bool waits = record.op == Operation::kWait;
  if (has_operand(record.op))
    write_number(text, waits ? " " : " 0x", record.address, waits ? 10 : 16);
  if (has_address(record.op) || waits) write_number(text, " ", record.size);
  if (record.instructions != 0) write_number(text, " work=", record.instructions);
  if (record.chain != 0) write_number(text, " chain=", record.chain);
  if (record.depends_on != 0) write_number(text, " dep=", record.depends_on);
  text += '\n';
}

}  // namespace xpsim::trace
