// What flash, and a DRAM cache other than Memory Mode's own, ask of a sample.
#pragma once

#include <algorithm>
#include <cstdint>

#include "dram_cache/dram_cache.h"
#include "drivers/sampled/traffic.h"
#include "machine/parameters.h"
#include "tiering/deal.h"
#include "tiering/slow_tier.h"

namespace xpsim {

struct DeviceNeeds {
  DeviceNeeds(const Workload& workload, const Machine& machine) {
    const Scope host{machine};
    const DramCacheParameters own(host);
    if (SocketParameters(host).mode != 0 && !DramCache::is_memory_modes(own)) add_cache(own);

    const CxlParameters cxl(host);
    if (cxl.devices == 0 || machine.text("cxl.media") == "dram") return;
    const DramCacheParameters cache(host.in_device());
    double bytes = 0;
    // Of those that write, the most lines of 64 B that one of the cache's lines takes in.
    std::uint64_t merged = 0;
    for (const Traffic& traffic : Traffic::of(workload)) {
      const double share = share_in_devices(traffic.range().memory, machine);
      if (share == 0) continue;
      bytes += share * double(traffic.parts() * traffic.size());
      caches_tier |= cxl.cached && traffic.range().memory == Memory::kTiered;
      if (traffic.write_share() == 0) continue;
      const std::uint64_t run = in_sequence(traffic.range().order) ? cache.line : traffic.access();
      merged = std::max(merged, cxl.cached ? (std::min(run, cache.line) - 1) / kLineBytes + 1 : 1);
    }
    const double room = cxl.cached ? double(cxl.dram_capacity) * cxl.devices : 0;
    if (cxl.cached) add_cache(cache);
    partly_cached = bytes > room && bytes < room * (1 + 1.0 / cache.ways);
    if (machine.text("cxl.media") == "flash" && bytes > room) {
      const FlashParameters flash(host);
      const std::uint64_t unit = std::max(flash.sector, cxl.cached ? cache.line : 0);
      const std::uint64_t in_chips = flash.page * flash.channels * flash.chips;
      buffered_lines = std::min(flash.write_buffer, in_chips) / unit * merged * cxl.devices;
    }
  }

  /// A cache's steady state depends on the ranks of scattered slots.
  bool ranks = false;
  bool prefetches = false;
  /// Some of a device's sets hold all their lines and others do not, so a sweep changes its speed.
  bool partly_cached = false;
  /// A device's cache holds pages of the tiered memory.
  bool caches_tier = false;
  /// The stores that keep all flash chips programming once.
  std::uint64_t buffered_lines = 0;

 private:
  static double share_in_devices(Memory memory, const Machine& machine) {
    const Scope host{machine};
    const bool tiered = memory == Memory::kTiered;
    if (tiered) memory = slow_tier(machine);
    // Outside App Direct, DRAM is a cache of the same media as PMem.
    const bool as_pmem = memory == Memory::kPmem || SocketParameters(host).mode != 0;
    if (memory != Memory::kCxl && !(as_pmem && CxlParameters(host).replaces_pmem)) return 0;
    return tiered ? 1 - Deal(TieringParameters(host).weights).dram_share() : 1;
  }

  void add_cache(const DramCacheParameters& cache) {
    ranks = true;
    prefetches |= cache.prefetcher.type->name != "none";
  }
};

}  // namespace xpsim
