// What a hardware thread executes: a stream of accesses, from a generator or from a trace.
#pragma once

#include <cstdint>

#include "xpsim.h"

namespace xpsim {

/// A physical address as the cores see it: the memory and its socket, above the offset into it.
using Address = std::uint64_t;
constexpr int kOffsetBits = 43;

constexpr Address address_of(Memory memory, unsigned home, std::uint64_t offset) {
  return (((static_cast<Address>(memory) << 1U) | home) << kOffsetBits) | offset;
}
constexpr Memory memory_of(Address address) {
  return static_cast<Memory>(address >> (kOffsetBits + 1));
}
constexpr std::uint8_t home_of(Address address) { return (address >> kOffsetBits) & 1U; }
constexpr std::uint64_t offset_of(Address address) {
  return address & ((Address{1} << kOffsetBits) - 1);
}

enum class Op : std::uint8_t {
  kLoad,
  kStore,
  kNtStore,
  kClwb,
  kClflushopt,
  kClflush,
  kSfence,  ///< Later stores wait until earlier flushes and non-temporal stores are durable.
  kMfence,  ///< Everything later waits for that, and for earlier loads.
  kClock,   ///< Reads the clock once earlier instructions have retired; see Program::clock().
};

constexpr bool is_flush(Op op) { return op >= Op::kClwb && op <= Op::kClflush; }

/// One instruction for each line that [address, address + size) touches, in ascending order.
struct Access {
  Address address = 0;
  std::uint32_t size = kLineBytes;  ///< At least 1. Fences and clock reads ignore it.
  Op op = Op::kLoad;
  bool dependent = false;       ///< A load whose address needs all the data of an earlier load.
  bool continues = false;       ///< A further piece of the previous load, with the same dependence.
  float spills = 0;             ///< Stores to the stack that come before it.
  float line_spills = 0;        ///< Stores to the stack for each of its lines.
  float instructions = 0;       ///< Other instructions that come before it.
  float line_instructions = 0;  ///< Other instructions for each of its lines.
  Time delay = 0;               ///< Time for which the thread is busy before it.
  Time idle = 0;                ///< Time for which it sleeps before it.
  std::uint32_t site = 0;       ///< If not 0, its place in the code; see Program::waited().
  std::uint16_t distance = 1;   ///< How many loads back the one is on which it is dependent.
};

class Program {
 public:
  enum class Fetch : std::uint8_t {
    kReady,
    kWait,  ///< Nothing yet; ask again after Processor::wake().
    kEnd,
  };

  virtual ~Program() = default;
  virtual Fetch next(Access& access) = 0;
  /// The value of each Op::kClock, in program order.
  virtual void clock(Time /*time*/) {}
  /// No instruction could enter the window for that long, because of the access at that site.
  virtual void waited(std::uint32_t /*site*/, Time /*time*/) {}
};

}  // namespace xpsim
