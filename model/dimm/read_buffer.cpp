#include "dimm/read_buffer.h"

#include <string>

namespace xpsim {

ReadBuffer::ReadBuffer(Context& context, const DimmParameters& parameters, XPoint& media,
                       const Geometry& geometry, Seed seed)
    : context_(context),
      media_(media),
      line_energy_(parameters.buffer_energy * kLineBytes),
      latency_(parameters.latency),
      replay_interval_(parameters.replay_interval),
      xplines_(geometry.xplines),
      buffer_(parameters.read_buffer, parameters.read_policy, geometry, seed.of("replacement")),
      awaited_(parameters.read_buffer),
      prefetcher_(parameters.prefetcher, geometry, seed.of("prefetcher")) {}

void ReadBuffer::read(XpLinePart part, Packet& packet) {
  const Time time = packet.arrives_at;
  const int entry = buffer_.find(part.xpline);
  const std::uint64_t lines = entry != XpLineBuffer::kAbsent ? buffer_[entry].lines : 0;
  const bool hit = (lines & part.bit()) != 0;
  // Only a prefetch leaves all lines in the buffer.
  const bool prefetched = lines == buffer_.all_lines();
  packet.next = nullptr;
  if (hit) {
    ++hits_;
    prefetch_hits_ += prefetched ? 1 : 0;
    buffer_.touch(entry, lines & ~part.bit(), time);
    if (Fetch* fetch = awaited_[entry]) {
      (fetch->first == nullptr ? fetch->first : fetch->last->next) = &packet;
      fetch->last = &packet;
    } else {
      const Time ready_at = buffer_[entry].ready_at;
      if (time < ready_at) buffer_.set_ready_at(entry, ready_at + replay_interval_);
      answer(packet, buffer_[entry].ready_at);
    }
  } else {
    ++misses_;
    fetch(part.xpline, entry, buffer_.all_lines() & ~part.bit(), time, &packet);
  }
  prefetch({part.xpline, part.line, hit, !hit || prefetched, time});
}

void ReadBuffer::fetch(std::uint64_t xpline, int stale, std::uint64_t lines, Time time,
                       Packet* packet) {
  if (stale != XpLineBuffer::kAbsent) {
    buffer_.forget(stale);
    buffer_.set_lines(stale, 0);
  }
  Fetch& fetch = fetches_.take();
  fetch.xpline = xpline;
  fetch.arrives_at = time;
  fetch.owner = this;
  fetch.entry = buffer_.victim(time);
  fetch.first = fetch.last = packet;
  awaited_[fetch.entry] = &fetch;
  buffer_.insert(fetch.entry, xpline, lines, time, time + media_.idle_latency());
  media_.access(fetch);
}

// The entry may have been replaced meanwhile. The reads that waited still get their lines.
void ReadBuffer::deliver(Fetch& fetch, Time time) {
  for (Packet* packet = fetch.first; packet != nullptr; packet = packet->next) {
    if (packet != fetch.first) time += replay_interval_;
    answer(*packet, time);
  }
  if (awaited_[fetch.entry] == &fetch) {
    awaited_[fetch.entry] = nullptr;
    buffer_.set_ready_at(fetch.entry, time);
  }
  fetches_.give_back(fetch);
}

void ReadBuffer::prefetch(const DimmRead& read) {
  prefetcher_.ask(&DimmPrefetcher::observe, read, wanted_);
  for (const std::uint64_t xpline : wanted_) {
    if (xpline >= xplines_) {
      prefetcher_.reject("wants XPLine " + std::to_string(xpline) + "; expected less than " +
                         std::to_string(xplines_) + ", which is setup.xplines");
    }
    const int entry = buffer_.find(xpline);
    if (entry != XpLineBuffer::kAbsent && buffer_[entry].lines != 0) continue;
    ++prefetches_;
    fetch(xpline, entry, buffer_.all_lines(), read.time, nullptr);
  }
  wanted_.clear();
}

void ReadBuffer::report(Report& report) const {
  report.total("read_buffer.hits", "count", "Reads of an XPLine already fetched", hits_);
  report.total("read_buffer.misses", "count", "Reads that fetch an XPLine", misses_);
  report.total("read_buffer.returns", "count", "XPLines fetched again soon after they left",
               buffer_.returns());
  report.total("read_buffer.prefetches", "count", "XPLines that a DIMM reads ahead", prefetches_);
  report.total("read_buffer.prefetch_hits", "count", "Those of them that a read then uses",
               prefetch_hits_);
  report.energy("read_buffer", "Spent in the read buffers",
                static_cast<double>(hits_ + misses_) * line_energy_);
  report.buffer("read_buffer", "Data that the read buffers can hold", buffer_.bytes());
  report.backlog("the DIMMs' read buffers", buffer_.in_use(), misses_ + prefetches_);
}

}  // namespace xpsim
