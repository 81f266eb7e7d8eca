// What every trace is reduced to, whether it comes from a file or from arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "xpsim.h"

namespace xpsim::trace {

/// The values are those of Python's `xpsim.Op`.
enum class Operation : std::uint8_t {
  kLoad,
  kDependentLoad,
  kStore,  ///< At the memory: a write-back.
  kNtStore,
  kClwb,
  kClflushopt,
  kSfence,
  kMfence,
  kClock,
  kClflush,
  kAtomic,  ///< A locked instruction: a load, a store and an mfence.
  // Each of the rest first waits as an mfence does.
  kWork,      ///< Nothing but its delay and instructions.
  kStart,     ///< The warm-up ends; see Ordering.
  kSignal,    ///< Counts up the thread's signals.
  kWait,      ///< Until the thread `address` has given `size` signals.
  kLock,      ///< `address` names the lock.
  kReadLock,  ///< The same for a lock that readers share.
  kUnlock,
};

constexpr bool has_address(Operation op) {
  return op < Operation::kSfence || op == Operation::kClflush || op == Operation::kAtomic;
}
/// Whether `address` means anything.
constexpr bool has_operand(Operation op) { return has_address(op) || op >= Operation::kWait; }
constexpr bool is_load(Operation op) {
  return op <= Operation::kDependentLoad || op == Operation::kAtomic;
}

constexpr std::uint64_t kMaxAccessBytes = std::uint64_t{1} << 30U;
constexpr std::uint64_t kMaxPacketBytes = std::uint64_t{1} << 16U;
constexpr std::uint64_t kMaxInstructions = 1'000'000'000;
constexpr std::uint64_t kMaxDistance = 65535;
constexpr std::size_t kMaxThreads = 1024;
constexpr std::size_t kMaxPlacements = 4096;
/// 100,000 seconds, which leaves room to add several such times.
constexpr Time kMaxTime = 100'000'000'000'000'000;

struct Record {
  std::uint64_t address = 0;  ///< As the trace gives it; see AddressMap.
  Time delay = 0;             ///< Time between the thread's previous record and this one.
  Time earliest = 0;          ///< Not before this time.
  std::uint32_t size = kLineBytes;
  std::uint32_t thread = 0;
  float instructions = 0;  ///< Other instructions that come before it.
  float chain = 0;         ///< Cycles that operations before it need which each wait for the last.
  std::uint32_t site = 0;  ///< If not 0, its place in the program's code.
  /// If not 0, its address needs the data of the thread's load that many loads back.
  std::uint16_t depends_on = 0;
  Operation op = Operation::kLoad;
  bool blocks = false;  ///< At the memory: later requests wait until this one is complete.
};

/// Puts a range of a trace's addresses in one memory.
struct Placement {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  Memory memory = Memory::kPmem;
  std::uint8_t socket = 0;
};

/// The socket of each thread that must run on a certain one.
using Pins = std::map<std::uint32_t, int>;

/// A stream of records, a batch at a time.
class Source {
 public:
  static constexpr std::size_t kBatch = 256;

  virtual ~Source() = default;
  /// Replaces `batch` with about kBatch further records. It is left empty only at the end.
  virtual void read(std::vector<Record>& batch) = 0;
};

/// Records by kind, each counted once whatever its size, and the bytes that they name.
struct Totals {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::uint64_t flushes = 0;
  std::uint64_t fences = 0;
  std::uint64_t read_bytes = 0;
  std::uint64_t write_bytes = 0;

  void add(const Record& record);
  void add(const std::vector<Record>& batch);
};

/// "0x1f40", for messages.
std::string hex(std::uint64_t value);

}  // namespace xpsim::trace
