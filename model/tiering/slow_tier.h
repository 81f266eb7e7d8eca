// Which of a machine's memories is the slow tier of its tiered memory.
#pragma once

#include "xpsim.h"

namespace xpsim {

inline Memory slow_tier(const Machine& machine) {
  const bool on_cxl = machine.get("cxl.devices") > 0 && machine.text("tiering.slow") != "pmem";
  return on_cxl ? Memory::kCxl : Memory::kPmem;
}

}  // namespace xpsim
