// A core's second-level TLB, and the two page walkers behind it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cpu/cache.h"
#include "kernel/direct_map.h"
#include "kernel/resource.h"
#include "machine/parameters.h"

namespace xpsim {

class Tlb {
 public:
  Tlb(const TlbParameters& parameters, Seed seed)
      : page_bits_(log2_of(parameters.page_size / kLineBytes)),
        walk_(parameters.walk),
        buffer_time_(parameters.buffer_time),
        pages_(parameters.entries, kUnused),
        entries_(pages_.size()),
        random_(seed.stream()) {}

  /// From now on it acts as if it had long served accesses to that many bytes.
  void assume(double bytes) { known_ = double(pages_.size() * kLineBytes << page_bits_) / bytes; }

  /// How long an access that starts at `now` waits for its physical address.
  Time translate(Line line, Time now) {
    const std::uint64_t page = line >> page_bits_;
    if (page == last_page_) return std::max<Time>(0, last_ready_ - now);
    last_page_ = page;
    last_ready_ = now;
    const std::uint64_t held = std::exchange(pages_[direct_map(page, entries_)], page);
    if (held == page || (held == kUnused && random_.uniform() < known_)) return 0;
    ++misses_;
    unclaimed_ = std::min(unclaimed_ + 1, kMostUnclaimed);
    last_ready_ = walkers_.book(now, walk_ / kWalkers) + walk_;
    return last_ready_ - now;
  }

  /// Only speeds up the simulator; see Cache::expect().
  [[gnu::always_inline]] void expect(Line line) const {
    const std::uint64_t page = line >> page_bits_;
    if (page != last_page_) __builtin_prefetch(&pages_[direct_map(page, entries_)]);
  }

  /// The time for which an earlier walk held a fill buffer, once for each walk. The core adds it to
  /// the time for which its next miss holds one.
  Time claim_buffer_time() {
    if (unclaimed_ == 0) return 0;
    --unclaimed_;
    return buffer_time_;
  }

  [[nodiscard]] std::uint64_t misses() const { return misses_; }

 private:
  static constexpr std::uint64_t kUnused = ~std::uint64_t{0};
  static constexpr int kWalkers = 2;
  /// Stores are translated up to a store buffer ahead of their misses.
  static constexpr int kMostUnclaimed = 128;

  int page_bits_;  ///< The log2 of the lines in a page.
  Time walk_;
  Time buffer_time_;
  int unclaimed_ = 0;
  std::vector<std::uint64_t> pages_;
  Divisor entries_;
  Random random_;
  double known_ = 0;  ///< The chance that an unused entry would hold the page that is asked for.
  Resource walkers_;
  std::uint64_t last_page_ = kUnused;
  Time last_ready_ = 0;
  std::uint64_t misses_ = 0;
};

}  // namespace xpsim
