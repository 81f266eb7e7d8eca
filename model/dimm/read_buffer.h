// Keeps fetched XPLines until their lines are asked for. It is not a cache: it hands each line out
// once. The oldest of a few random entries makes room for the next XPLine, so with many readers an
// XPLine is gone before its last lines are asked for, and is fetched again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "dimm/media.h"
#include "kernel/tag_index.h"

namespace xpsim {

class ReadBuffer {
 public:
  ReadBuffer(const Parameters& parameters, Media& media, Random& random)
      : media_(media),
        random_(random),
        candidates_(parameters.dimm_read_candidates),
        replay_interval_(parameters.dimm_replay_interval),
        entries_(parameters.dimm_read_buffer),
        index_(parameters.dimm_read_buffer) {}

  /// When the line is in the buffer, for a read that arrives at `time`.
  Time read(XpLinePart part, Time time) {
    const int found = index_.find(part.xpline);
    if (found != TagIndex::kAbsent) {
      Entry& entry = entries_[found];
      if ((entry.handed_out & part.line) == 0) {
        ++hits_;
        entry.handed_out |= part.line;
        return time < entry.ready_at ? entry.ready_at += replay_interval_ : time;
      }
      index_.erase(found);
    }
    ++misses_;
    const int victim = draw_victim();
    index_.erase(victim);
    index_.insert(victim, part.xpline);
    entries_[victim] = {media_.read(part.xpline, time), part.line};
    return entries_[victim].ready_at;
  }

  void report(Report& report) const {
    report.total("read_buffer.hits", "count", "Reads of an XPLine already fetched", hits_);
    report.total("read_buffer.misses", "count", "Reads that fetch an XPLine", misses_);
  }

 private:
  struct Entry {
    Time ready_at = 0;
    std::uint64_t handed_out = 0;
  };

  int draw_victim() {
    // Multiples of one draw are random enough for a few choices.
    std::uint64_t draw = random_.next();
    std::size_t victim = scale(draw, entries_.size());
    for (int left = candidates_; --left > 0;) {
      const std::size_t other = scale(draw *= kGoldenRatio, entries_.size());
      victim = entries_[other].ready_at < entries_[victim].ready_at ? other : victim;
    }
    return static_cast<int>(victim);
  }

  Media& media_;
  Random& random_;
  int candidates_;
  Time replay_interval_;
  std::vector<Entry> entries_;
  TagIndex index_;
  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
};

}  // namespace xpsim
