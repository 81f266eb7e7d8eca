#include "drivers/trace/run.h"

#include <algorithm>
#include <tuple>

namespace xpsim::trace {
namespace {

constexpr std::size_t kHotRangesReported = 10;

/// One memory must have one page table, whatever it is called.
Layout canonical(Layout layout, const Topology& topology) {
  const auto rename = [&](Memory& memory) {
    if (topology.same(memory, Memory::kPmem)) memory = Memory::kPmem;
  };
  rename(layout.memory);
  for (Placement& placement : layout.placements) rename(placement.memory);
  return layout;
}

}  // namespace

Run::Run(MemorySystem& memory, const Settings& settings)
    : settings_(settings),
      topology_(memory.impl().topology()),
      map_(canonical(settings.layout, topology_), memory) {
  if (settings.crash_at != kNever && !topology_.persistent(Memory::kPmem) &&
      !topology_.persistent(Memory::kCxl)) {
    throw Error("a crash loses everything: this machine's memory is volatile");
  }
  memory.impl().context().write_watcher = [this](Location at, std::uint64_t sent,
                                                 std::uint64_t stored) {
    hot_ranges_.add(address_of(at.memory, at.home, at.offset), sent, stored);
  };
  memory.impl().context().workload_address = [this](Location at) {
    return map_.original(address_of(at.memory, at.home, at.offset)).address;
  };
}

void Run::read(Source& source, std::vector<Record>& batch) {
  source.read(batch);
  outcome_.totals.add(batch);
  records_ += batch.size();
  if (settings_.delays) return;
  for (Record& record : batch) record.delay = record.earliest = 0;
}

void Run::poll() {
  lines_since_poll_ = 0;
  if (settings_.poll) settings_.poll(records_, settings_.records);
}

std::vector<PendingLine> Run::pending(const std::vector<Address>& dirty,
                                      const std::vector<Address>& travelling) const {
  std::vector<PendingLine> lines;
  for (const auto* addresses : {&dirty, &travelling}) {
    for (const Address address : *addresses) {
      if (!topology_.persistent(memory_of(address))) continue;
      lines.push_back({map_.original(address).address, addresses == &dirty});
    }
  }
  // A line that is in both places has its newest data in the cache.
  std::sort(lines.begin(), lines.end(), [](const PendingLine& a, const PendingLine& b) {
    return std::tie(a.address, b.cached) < std::tie(b.address, a.cached);
  });
  const auto same = [](const PendingLine& a, const PendingLine& b) {
    return a.address == b.address;
  };
  lines.erase(std::unique(lines.begin(), lines.end(), same), lines.end());
  return lines;
}

Outcome Run::finish() {
  outcome_.timeline = timeline_.samples();
  outcome_.hot_ranges = hot_ranges_.worst(kHotRangesReported, map_);
  outcome_.moved_pages = map_.moved_pages();
  outcome_.small_pages = map_.small_pages();
  outcome_.wrapped = map_.wrapped();
  return std::move(outcome_);
}

}  // namespace xpsim::trace
