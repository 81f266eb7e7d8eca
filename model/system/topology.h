// The wiring of a machine: which parts it has, and where a request enters them.
#pragma once

#include <cstdint>
#include <vector>

#include "controller/interleave.h"
#include "dram/dram.h"
#include "kernel/resource.h"
#include "system/tier.h"

namespace xpsim {

class Topology {
 public:
  explicit Topology(Context& context)
      : buses_(context.parameters.bus_channels),
        pmem_(context, buses_, 0),
        dram_(context, buses_) {}

  /// Null if the machine has no such memory or socket.
  Tier* entrance(Memory memory, unsigned home, unsigned socket) {
    if (home != 0 || socket != 0 || memory == Memory::kCxl) return nullptr;
    return memory == Memory::kPmem ? static_cast<Tier*>(&pmem_) : &dram_;
  }

  void report(Report& report) const {
    pmem_.report(report);
    dram_.report(report);
    for (const Resource& bus : buses_) {
      report.average("bus.utilisation", "ratio", "Share of time for which a channel is busy",
                     bus.busy(report.now()));
    }
  }

 private:
  std::vector<Resource> buses_;
  Interleave pmem_;
  Dram dram_;
};

}  // namespace xpsim
