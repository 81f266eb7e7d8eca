// What a replay must know of a machine's wiring: which memories are one, which are persistent, and
// what the cores call an address of the Optane media. It follows system/topology.cpp.
#pragma once

#include <cstdint>

#include "core/program.h"
#include "machine/parameters.h"
#include "system/memory_system.h"

namespace xpsim::trace {

class Memories {
 public:
  explicit Memories(MemorySystem& memory)
      : parameters_(memory.impl().context().parameters),
        topology_(memory.impl().topology()),
        pmem_capacity_(memory.capacity(Memory::kPmem)) {}

  /// Of two names for one memory, always the same.
  [[nodiscard]] Memory canonical(Memory memory) const {
    return topology_.same(memory, Memory::kPmem) ? Memory::kPmem : memory;
  }

  [[nodiscard]] bool persistent(Memory memory) const {
    const bool optane_behind_cxl = parameters_.cxl_devices > 0 && parameters_.cxl_media == kOptane;
    if (canonical(memory) != Memory::kPmem) return memory == Memory::kCxl && optane_behind_cxl;
    if (topology_.same(Memory::kPmem, Memory::kDram)) return false;  // Memory Mode.
    return !replaced() || optane_behind_cxl;
  }

  /// `set` numbers the sets of interleaved DIMMs: the sockets' own, then those of CXL devices.
  [[nodiscard]] Address address(int set, std::uint64_t offset) const {
    int socket = set;
    if (const int device = set - parameters_.cpu_sockets; device >= 0) {
      const std::uint64_t block = parameters_.cxl_interleave;
      const int devices = parameters_.cxl_devices;
      socket = device / devices;
      offset = (offset / block * devices + device % devices) * block + offset % block;
      if (!replaced()) return address_of(Memory::kCxl, socket, offset);
    }
    // In Mixed Mode, what lies above App Direct is the volatile memory.
    return offset < pmem_capacity_ ? address_of(Memory::kPmem, socket, offset)
                                   : address_of(Memory::kDram, socket, offset - pmem_capacity_);
  }

 private:
  static constexpr int kOptane = 1;  // Of cxl.media.

  [[nodiscard]] bool replaced() const { return topology_.same(Memory::kPmem, Memory::kCxl); }

  const Parameters& parameters_;
  const Topology& topology_;
  std::uint64_t pmem_capacity_;
};

}  // namespace xpsim::trace
