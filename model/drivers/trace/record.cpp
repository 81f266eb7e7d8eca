#include "drivers/trace/record.h"

#include <sstream>

namespace xpsim::trace {
namespace {

/// 1 if `op` is among `kinds`, else 0. A branch would be mispredicted in every mixed trace.
template <Operation... kinds>
std::uint64_t among(Operation op) {
  constexpr unsigned kMask = ((1U << static_cast<unsigned>(kinds)) | ...);
  return (kMask >> static_cast<unsigned>(op)) & 1U;
}

}  // namespace

void Totals::add(const Record& record) {
  const std::uint64_t read =
      among<Operation::kLoad, Operation::kDependentLoad, Operation::kAtomic>(record.op);
  const std::uint64_t write =
      among<Operation::kStore, Operation::kNtStore, Operation::kAtomic>(record.op);
  reads += read;
  writes += write;
  read_bytes += read * record.size;
  write_bytes += write * record.size;
  flushes += among<Operation::kClwb, Operation::kClflushopt, Operation::kClflush>(record.op);
  fences += among<Operation::kSfence, Operation::kMfence>(record.op);
}

void Totals::add(const std::vector<Record>& batch) {
  Totals sum = *this;
  for (const Record& record : batch) sum.add(record);
  *this = sum;
}

std::string hex(std::uint64_t value) {
  std::ostringstream text;
  text << "0x" << std::hex << value;
  return text.str();
}

}  // namespace xpsim::trace
