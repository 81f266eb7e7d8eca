// Keeps fetched XPLines until their lines are asked for. It is not a cache: it hands each line out
// once. With many readers, an XPLine can be replaced before its last lines are asked for, and is
// then fetched again.
#pragma once

#include <cstdint>
#include <vector>

#include "dimm/xpline_buffer.h"
#include "media/xpoint.h"

namespace xpsim {

class ReadBuffer {
 public:
  ReadBuffer(const DimmParameters& parameters, XPoint& media, const Geometry& geometry, Seed seed);

  /// When the line is in the buffer, for a read that arrives at `time`.
  Time read(XpLinePart part, Time time);
  void report(Report& report) const;

 private:
  /// Reads the XPLine from the media, keeps these lines of it, and returns when they are there.
  /// `stale` is the entry that the XPLine has now, or kAbsent.
  Time fetch(std::uint64_t xpline, int stale, std::uint64_t lines, Time time);
  void prefetch(const DimmRead& read);

  XPoint& media_;
  Time replay_interval_;
  std::uint64_t xplines_;
  XpLineBuffer buffer_;
  Chosen<DimmPrefetcher> prefetcher_;
  std::vector<std::uint64_t> wanted_;

  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
  std::uint64_t prefetches_ = 0;
  std::uint64_t prefetch_hits_ = 0;
};

}  // namespace xpsim
