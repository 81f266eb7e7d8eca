// What every trace is reduced to, whether it comes from a file or from arrays.
#pragma once

#include <cstddef>
#include <cstdint>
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
};

constexpr bool has_address(Operation op) { return op < Operation::kSfence; }

constexpr std::uint64_t kMaxAccessBytes = std::uint64_t{1} << 30U;
constexpr std::uint64_t kMaxPacketBytes = std::uint64_t{1} << 16U;
constexpr std::uint64_t kMaxInstructions = 1'000'000'000;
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

  void add(const std::vector<Record>& batch);
};

/// "0x1f40", for messages.
std::string hex(std::uint64_t value);

}  // namespace xpsim::trace
