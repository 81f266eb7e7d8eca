#include "trace/run.h"

#include <algorithm>
#include <tuple>

#include "system/memory_system.h"

namespace xpsim::trace {
namespace {

constexpr std::size_t kHotRangesReported = 10;

}  // namespace

Run::Run(const Machine& /*machine*/, MemorySystem& memory, const Settings& settings)
    : settings_(settings), persistent_(Memory::kPmem), map_(settings.layout, memory) {
  memory.impl().watch_writes([this](int socket, std::uint64_t offset) {
    hot_ranges_.add(address_of(persistent_, socket, offset), kLineBytes, 0);
  });
  memory.impl().watch_media([this](int socket, std::uint64_t offset, std::uint64_t bytes) {
    hot_ranges_.add(address_of(persistent_, socket, offset), 0, bytes);
  });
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
      if (memory_of(address) != persistent_) continue;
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
