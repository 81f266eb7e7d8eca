// A core's second-level TLB, and the two page walkers behind it.
#pragma once

#include <cstdint>
#include <vector>

#include "cpu/cache.h"
#include "kernel/divisor.h"
#include "kernel/resource.h"
#include "machine/parameters.h"

namespace xpsim {

class Tlb {
 public:
  Tlb(const TlbParameters& parameters, Seed seed)
      : page_bits_(log2_of(parameters.page_size / kLineBytes)),
        walk_(parameters.walk),
        pages_(parameters.entries, kUnused),
        entries_(pages_.size()),
        random_(seed.stream()) {}

  /// From now on it acts as if it had long served accesses to that many bytes.
  void assume(double bytes) {
    known_ = double(pages_.size() * kLineBytes << page_bits_) / bytes;
  }

  /// How long an access that starts at `now` waits for its physical address.
  Time translate(Line line, Time now) {
    const std::uint64_t page = line >> page_bits_;
    if (page == last_page_) return std::max<Time>(0, last_ready_ - now);
    last_page_ = page;
    last_ready_ = now;
    const std::uint64_t held = std::exchange(pages_[page % entries_], page);
    if (held == page || (held == kUnused && random_.uniform() < known_)) return 0;
    ++misses_;
    last_ready_ = walkers_.book(now, walk_ / kWalkers) + walk_;
    return last_ready_ - now;
  }

  [[nodiscard]] std::uint64_t misses() const { return misses_; }

 private:
  static constexpr std::uint64_t kUnused = ~std::uint64_t{0};
  static constexpr int kWalkers = 2;

  int page_bits_;  ///< The log2 of the lines in a page.
  Time walk_;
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
