// The L2 stream prefetcher. It watches the accesses to each page, and once enough of them lie
// close together it runs ahead of them, up to the end of the page. What it fetches beyond the end
// of a random access is wasted.
#pragma once

#include <algorithm>
#include <array>

#include "cpu/cache.h"
#include "machine/parameters.h"
#include "xpsim_policy.h"

namespace xpsim {

class Prefetcher {
 public:
  explicit Prefetcher(const PrefetchParameters& parameters)
      : parameters_(parameters),
        page_bits_(log2_of(parameters.page / kLineBytes)),
        loads_{parameters.trigger, parameters.distance},
        stores_{parameters.store_trigger > 0 ? parameters.store_trigger : parameters.trigger,
                parameters.store_distance > 0 ? parameters.store_distance : parameters.distance} {}

  /// Whether a core with that many reads in flight, which take that long, drops prefetches.
  [[nodiscard]] bool holds_back(int reads, Time latency) const {
    return reads >= parameters_.queue || latency > parameters_.throttle;
  }

  /// Calls `fetch(line)` for each line that the access makes it want. None is asked for twice,
  /// so a prefetch that the core drops leaves a hole for a later load to fill.
  template <typename Fetch>
  void observe(Line line, bool store, Fetch fetch) {
    const auto [trigger, distance] = store ? stores_ : loads_;
    Stream& stream = stream_of(line);
    const Line boundary = line >> page_bits_ << page_bits_;
    const bool same_page = line >> page_bits_ == stream.highest >> page_bits_;
    const Line gap = parameters_.gap;
    if (!same_page || line + gap < stream.highest || line > stream.highest + gap) {
      // A stream that has run to the end of the page before goes on without training.
      const bool goes_on = boundary > 0 && stream_of(boundary - 1).fetched == boundary - 1;
      stream = {line, line, goes_on ? trigger : 0};
    }
    stream.highest = std::max(stream.highest, line);
    if (++stream.accesses < trigger) return;

    stream.fetched = std::max(stream.fetched, stream.highest);
    const Line last = std::min({stream.fetched + parameters_.degree, stream.highest + distance,
                                boundary + (Line{1} << page_bits_) - 1});
    while (stream.fetched < last) fetch(++stream.fetched);
  }

 private:
  struct Eagerness {
    int trigger;
    int distance;
  };

  struct Stream {
    Line highest = kNoLine;
    Line fetched = 0;
    int accesses = 0;
  };

  Stream& stream_of(Line line) {
    return streams_[scale((line >> page_bits_) * kGoldenRatio, streams_.size())];
  }

  PrefetchParameters parameters_;
  int page_bits_;  ///< The log2 of the lines in a page.
  Eagerness loads_;
  Eagerness stores_;
  std::array<Stream, 32> streams_;
};

}  // namespace xpsim
