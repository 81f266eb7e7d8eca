// Keeps fetched XPLines until their lines are asked for. It is not a cache: it hands each line out
// once, and the oldest XPLine makes room for the next. With many readers an XPLine is gone before
// its last lines are asked for, and is fetched again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "dimm/media.h"
#include "kernel/tag_index.h"

namespace xpsim {

class ReadBuffer {
 public:
  ReadBuffer(const Parameters& parameters, Media& media)
      : media_(media),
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
    if (++newest_ == static_cast<int>(entries_.size())) newest_ = 0;
    index_.erase(newest_);
    index_.insert(newest_, part.xpline);
    entries_[newest_] = {media_.read(part.xpline, time), part.line};
    return entries_[newest_].ready_at;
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

  Media& media_;
  Time replay_interval_;
  std::vector<Entry> entries_;
  TagIndex index_;
  int newest_ = 0;
  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
};

}  // namespace xpsim
