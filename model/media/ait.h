// The cache of the address indirection table, which maps each 4 KiB block to its place on the
// media: 16 ways, least recently used, indexed by the low bits of the block (NVLeak, 2023).
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernel/divisor.h"
#include "kernel/lru_set.h"
#include "kernel/part.h"
#include "kernel/seed.h"
#include "machine/parameters.h"

namespace xpsim {

class Ait final : public Part {
 public:
  Ait(const AitParameters& parameters, Seed seed)
      : sets_(parameters.reach / kPageBytes / LruSet::kWays),
        set_count_(sets_.size()),
        miss_latency_(parameters.miss_latency),
        refresh_(parameters.refresh),
        refresh_interval_(parameters.refresh_interval),
        salt_(seed.stream().next()) {}

  /// When a translation that is asked for at `time` is there. The table itself is in DRAM.
  Time translate(std::uint64_t block, Time time) {
    LruSet& set = sets_[block % set_count_];
    const auto tag = static_cast<std::uint32_t>(block + 1);
    const int way = set.find(tag);
    const bool hit = way != LruSet::kAbsent;
    set.replace(hit ? way : LruSet::kWays - 1, tag);
    ++(hit ? hits_ : misses_);
    return hit ? time : after_refresh(time) + miss_latency_;
  }

  /// Only speeds up the simulator: the computer that runs it starts to load the block's set.
  [[gnu::always_inline]] void expect(std::uint64_t block) const {
    __builtin_prefetch(&sets_[block % set_count_]);
  }

  void report(Report& report) const override {
    report.total("ait.hits", "count", "Media accesses whose translation is cached", hits_);
    report.total("ait.misses", "count", "Media accesses that fetch their translation", misses_);
  }

 private:
  /// DRAM's refreshes may be put off, so each falls anywhere in its interval. Were they evenly
  /// spaced, threads that one has held up would keep in step with the next ones.
  [[nodiscard]] Time after_refresh(Time time) const {
    const Time number = time / refresh_interval_;
    const Time leeway = std::max<Time>(0, refresh_interval_ - refresh_);
    const Time start = number * refresh_interval_ + Time(scale(scramble(salt_ + number), leeway));
    return time < start ? time : std::max(time, start + refresh_);
  }

  std::vector<LruSet> sets_;
  Divisor set_count_;
  Time miss_latency_;
  Time refresh_;
  Time refresh_interval_;
  std::uint64_t salt_;
  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
};

}  // namespace xpsim
