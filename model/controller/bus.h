// A memory channel, which carries DDR4 for the DRAM and DDR-T for an Optane DIMM.
#pragma once

#include "kernel/resource.h"

namespace xpsim {

struct Bus : Resource {
  /// Until then the channel is set up for DRAM writes, and a DDR-T read has to switch it back.
  Time writing_dram_until = 0;
};

}  // namespace xpsim
