#include "drivers/trace/columns.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <sstream>

namespace xpsim::trace {
namespace {

/// Calls `use` with a zero of the column's type.
template <typename Use>
void with_type(const Column& column, Use use) {
  const auto by_size = [&](auto one, auto two, auto four, auto eight) {
    if (column.bytes == 1) return use(one);
    if (column.bytes == 2) return use(two);
    return column.bytes == 4 ? use(four) : use(eight);
  };
  if (column.kind == 'u') {
    by_size(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
  } else if (column.kind == 'i') {
    by_size(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
  } else if (column.bytes == sizeof(float)) {
    use(float{});
  } else {
    use(double{});
  }
}

template <typename Value>
bool within(Value value, double low, double high) {
  return static_cast<double>(value) >= low && static_cast<double>(value) <= high;
}

}  // namespace

/// `assign` stores a value in a record, or returns false if it is out of range.
template <typename Assign>
void Columns::fill(std::vector<Record>& batch, const Column& column, const char* field,
                   const char* expected, Assign assign) const {
  with_type(column, [&](auto value) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const auto index = static_cast<std::ptrdiff_t>(next_ + i);
      std::memcpy(&value, column.data + index * column.stride, sizeof value);
      if (assign(batch[i], value)) continue;
      std::ostringstream message;
      message << name << ": " << field << "[" << index << "] is " << +value << "; expected "
              << expected;
      throw Error(message.str());
    }
  });
}

void Columns::read(std::vector<Record>& batch) {
  batch.resize(std::min(kBatch, length - next_));
  fill(batch, op, "op", "a value of xpsim.Op", [](Record& record, auto value) {
    if (!within(value, 0, static_cast<double>(Operation::kUnlock))) return false;
    record.op = static_cast<Operation>(value);
    return true;
  });
  fill(batch, address, "address", "0 or more", [](Record& record, auto value) {
    if (!within(value, 0, HUGE_VAL)) return !has_operand(record.op);
    record.address = +value;
    return true;
  });
  fill(batch, size, "size", "1 to 1G bytes", [](Record& record, auto value) {
    if (!within(value, 1, kMaxAccessBytes)) {
      return !has_address(record.op) && record.op != Operation::kWait;
    }
    record.size = +value;
    return true;
  });
  fill(batch, delay_ns, "delay_ns", "0 to 1e14", [](Record& record, auto value) {
    if (!within(value, 0, static_cast<double>(kMaxTime) / kNanosecond)) return false;
    record.delay = value == 0 ? 0 : std::llround(static_cast<double>(value) * kNanosecond);
    return true;
  });
  fill(batch, instructions, "instructions", "0 to 1e9", [](Record& record, auto value) {
    if (!within(value, 0, kMaxInstructions)) return false;
    record.instructions = value;
    return true;
  });
  fill(batch, depends_on, "depends_on", "0 to 65535", [](Record& record, auto value) {
    if (!within(value, 0, kMaxDistance)) return false;
    record.depends_on = +value;
    return true;
  });
  next_ += batch.size();
}

}  // namespace xpsim::trace
