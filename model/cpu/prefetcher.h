// The L2 stream prefetcher. It watches the accesses to each 4 KiB page, and once enough of them lie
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
  explicit Prefetcher(const PrefetchParameters& parameters) : parameters_(parameters) {}

  /// Whether a core with that many reads in flight, which take that long, drops prefetches.
  [[nodiscard]] bool holds_back(int reads, Time latency) const {
    return reads >= parameters_.queue || latency > parameters_.throttle;
  }

  /// Calls `fetch(line)` for each line that the access makes it want. None is asked for twice,
  /// so a prefetch that the core drops leaves a hole for a later load to fill.
  template <typename Fetch>
  void observe(Line line, Fetch fetch) {
    Stream& stream = stream_of(line);
    const bool same_page = line / kPageLines == stream.highest / kPageLines;
    if (!same_page || line + kNearby < stream.highest || line > stream.highest + kNearby) {
      // A stream that has run to the end of the page before goes on without training.
      const Line boundary = line / kPageLines * kPageLines;
      const bool goes_on = boundary > 0 && stream_of(boundary - 1).fetched == boundary - 1;
      stream = {line, line, goes_on ? parameters_.trigger : 0};
    }
    stream.highest = std::max(stream.highest, line);
    if (++stream.accesses < parameters_.trigger) return;

    stream.fetched = std::max(stream.fetched, stream.highest);
    const Line last = std::min({stream.fetched + parameters_.degree,
                                stream.highest + parameters_.distance, line | (kPageLines - 1)});
    while (stream.fetched < last) fetch(++stream.fetched);
  }

 private:
  static constexpr Line kPageLines = kPageBytes / kLineBytes;
  static constexpr Line kNearby = kPageLines / 2;

  struct Stream {
    Line highest = kNoLine;
    Line fetched = 0;
    int accesses = 0;
  };

  Stream& stream_of(Line line) {
    return streams_[scale(line / kPageLines * kGoldenRatio, streams_.size())];
  }

  PrefetchParameters parameters_;
  std::array<Stream, 32> streams_;
};

}  // namespace xpsim
