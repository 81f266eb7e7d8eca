// Keeps fetched XPLines until their lines are asked for. It is not a cache: it hands each line out
// once. With many readers, an XPLine can be replaced before its last lines are asked for, and is
// then fetched again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "dimm/xpline_buffer.h"
#include "kernel/pool.h"
#include "media/xpoint.h"

namespace xpsim {

class ReadBuffer {
 public:
  ReadBuffer(Context& context, const DimmParameters& parameters, XPoint& media,
             const Geometry& geometry, Seed seed);

  /// Answers the packet once its line is in the buffer.
  void read(XpLinePart part, Packet& packet);
  /// Sends back a read whose data is there at `time`.
  void answer(Packet& packet, Time time) {
    context_.events.schedule(
        packet, std::max(time, packet.arrives_at) + latency_ + context_.round_trip(packet));
  }
  /// The line has been written, so the copy here is stale.
  void drop(XpLinePart part) {
    const int entry = buffer_.find(part.xpline);
    if (entry != XpLineBuffer::kAbsent)
      buffer_.set_lines(entry, buffer_[entry].lines & ~part.bit());
  }
  void report(Report& report) const;

 private:
  /// A read of the media that has not begun, with the reads that wait for it.
  struct Fetch final : MediaAccess {
    void ends_at(Time time) override { owner->deliver(*this, time); }

    ReadBuffer* owner = nullptr;
    int entry = 0;
    Packet* first = nullptr;
    Packet* last = nullptr;
  };

  /// Reads the XPLine from the media and keeps these lines of it. `stale` is the entry that the
  /// XPLine has now, or kAbsent. A prefetch has no packet.
  void fetch(std::uint64_t xpline, int stale, std::uint64_t lines, Time time, Packet* packet);
  void deliver(Fetch& fetch, Time time);
  void prefetch(const DimmRead& read);

  Context& context_;
  XPoint& media_;
  double line_energy_;
  Time latency_;
  Time replay_interval_;
  std::uint64_t xplines_;
  XpLineBuffer buffer_;
  Pool<Fetch> fetches_;
  std::vector<Fetch*> awaited_;  ///< For each entry, or null once its time of arrival is known.
  Chosen<DimmPrefetcher> prefetcher_;
  std::vector<std::uint64_t> wanted_;

  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
  std::uint64_t prefetches_ = 0;
  std::uint64_t prefetch_hits_ = 0;
};

}  // namespace xpsim
