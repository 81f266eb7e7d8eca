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

void Totals::add(const std::vector<Record>& batch) {
  Totals sum = *this;
  for (const Record& record : batch) {
    const std::uint64_t read = among<Operation::kLoad, Operation::kDependentLoad>(record.op);
    const std::uint64_t write = among<Operation::kStore, Operation::kNtStore>(record.op);
    sum.reads += read;
    sum.writes += write;
    sum.read_bytes += read * record.size;
    sum.write_bytes += write * record.size;
    sum.flushes += among<Operation::kClwb, Operation::kClflushopt>(record.op);
    sum.fences += among<Operation::kSfence, Operation::kMfence>(record.op);
  }
  *this = sum;
}

std::string hex(std::uint64_t value) {
  std::ostringstream text;
  text << "0x" << std::hex << value;
  return text.str();
}

}  // namespace xpsim::trace
