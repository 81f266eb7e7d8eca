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

template <typename Test>
bool places_any(const Layout& layout, Test test) {
  return test(layout.memory) ||
         std::any_of(layout.placements.begin(), layout.placements.end(),
                     [&](const Placement& placement) { return test(placement.memory); });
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
  if (settings.journeys) journeys_ = &memory.impl().record_journeys(*settings.journeys);
  const Layout& layout = settings.layout;
  if (places_any(layout, [](Memory each) { return each == Memory::kTiered; })) {
    if (settings.crash_at != kNever &&
        !places_any(layout, [&](Memory each) { return topology_.persistent(each); })) {
      throw Error("a crash loses everything: tiered memory is volatile");
    }
    // A place on a DIMM no longer tells which page of the trace it holds, so no range is named.
    return;
  }
  memory.impl().context().write_watcher = [this](Location at, std::uint64_t sent,
                                                 std::uint64_t stored) {
    const Address address = address_of(at.memory, at.home, at.offset);
    hot_ranges_.add(address, sent, stored);
    blame_.written(address, sent, stored);
  };
  memory.impl().context().workload_address = [this](Location at) {
    return map_.original(address_of(at.memory, at.home, at.offset)).address;
  };
}

void Run::restart(Time now) {
  outcome_.totals = {};
  outcome_.warm_up = now;
  hot_ranges_ = {};
  blame_.restart();
  timeline_ = Timeline(now);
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
  outcome_.costs = blame_.costs();
  outcome_.moved_pages = map_.moved_pages();
  outcome_.small_pages = map_.small_pages();
  outcome_.wrapped = map_.wrapped();
  if (journeys_ != nullptr) outcome_.journeys = to_perfetto(*journeys_);
  return std::move(outcome_);
}

}  // namespace xpsim::trace
