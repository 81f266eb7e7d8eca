// The L2 stream prefetcher. It watches the accesses to each 4 KiB page, and once enough of them lie
// close together it runs ahead of them, up to the end of the page. What it fetches beyond the end
// of a random access is wasted. Newer ones also run into the next page, once a stream has proved
// long.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <numeric>

#include "cpu/cache.h"
#include "machine/parameters.h"
#include "xpsim_policy.h"

namespace xpsim {

class Prefetcher {
 public:
  static constexpr Line kPageLines = kPageBytes / kLineBytes;

  /// The accesses that it has watched, and the lines that it has fetched but none has used. Those
  /// count by their place in the page, which decides the sets of the cache that they take.
  struct Tally {
    /// The unused lines for each access: at that line's place in any page, and at all places.
    [[nodiscard]] double waste_at(Line line) const { return share(unused[line % kPageLines]); }
    [[nodiscard]] double waste() const { return share(std::reduce(unused.begin(), unused.end())); }
    [[nodiscard]] double share(std::int64_t lines) const {
      return double(lines) / double(std::max<std::int64_t>(accesses, 1));
    }

    std::int64_t accesses = 0;
    std::array<std::int64_t, kPageLines> unused{};
  };

  explicit Prefetcher(const PrefetchParameters& parameters)
      : parameters_(parameters),
        loads_{parameters.trigger, parameters.distance},
        stores_{parameters.store_trigger > 0 ? parameters.store_trigger : parameters.trigger,
                parameters.store_distance > 0 ? parameters.store_distance : parameters.distance} {}

  /// The fewest accesses that start a stream, be they loads or stores.
  [[nodiscard]] int least_trigger() const { return std::min(loads_.trigger, stores_.trigger); }

  /// Whether a core with that many reads in flight, which take that long, drops prefetches.
  [[nodiscard]] bool holds_back(int reads, Time latency) const {
    return reads >= parameters_.queue || latency > parameters_.throttle;
  }

  /// Calls `fetch(line)` for each line that the access makes it want. If that returns false, the
  /// core has dropped it. Unless it is tried again, that leaves a hole for a later load to fill.
  template <typename Fetch>
  void observe(Line line, bool store, Fetch fetch) {
    const auto [trigger, distance] = store ? stores_ : loads_;
    Stream& stream = stream_of(line);
    const bool same_page = line / kPageLines == stream.highest / kPageLines;
    const Line gap = parameters_.gap;
    if (!same_page || line + gap < stream.highest || line > stream.highest + gap) {
      // A stream that has run to the end of the page before goes on without training.
      const Line boundary = line / kPageLines * kPageLines;
      const Stream before = stream_of(boundary - 1);
      const bool goes_on =
          boundary > 0 && before.highest < boundary && before.fetched + 1 >= boundary;
      stream = goes_on ? Stream{line, before.fetched, trigger, parameters_.next_page, before.unused}
                       : Stream{line, line};
    }
    ++tally_.accesses;
    if (stream.unused[line % kReach]) --tally_.unused[line % kPageLines];
    stream.unused[line % kReach] = false;
    stream.highest = std::max(stream.highest, line);
    if (++stream.accesses < trigger) return;

    stream.fetched = std::max(stream.fetched, stream.highest);
    const Line end = (line | (kPageLines - 1)) + (stream.crosses ? kPageLines : 0);
    const Line last =
        std::min({stream.fetched + parameters_.degree, stream.highest + distance, end});
    for (; stream.fetched < last; ++stream.fetched) {
      const Line ahead = stream.fetched + 1;
      if (fetch(ahead)) {
        stream.unused[ahead % kReach] = true;
        ++tally_.unused[ahead % kPageLines];
      } else if (parameters_.retries) {
        break;
      }
    }
  }

  [[nodiscard]] const Tally& tally() const { return tally_; }
  void reset_tally() { tally_ = {}; }

 private:
  /// A stream stays within its page and the next.
  static constexpr Line kReach = 2 * kPageLines;

  struct Eagerness {
    int trigger;
    int distance;
  };

  struct Stream {
    Line highest = kNoLine;
    Line fetched = 0;
    int accesses = 0;
    bool crosses = false;  ///< It may run into the next page.
    std::bitset<kReach> unused{};
  };

  Stream& stream_of(Line line) {
    return streams_[scale(line / kPageLines * kGoldenRatio, streams_.size())];
  }

  PrefetchParameters parameters_;
  Eagerness loads_;
  Eagerness stores_;
  std::array<Stream, 32> streams_;
  Tally tally_;
};

}  // namespace xpsim
