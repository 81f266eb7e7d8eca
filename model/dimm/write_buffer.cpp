#include "dimm/write_buffer.h"

#include <utility>

namespace xpsim {

WriteBuffer::WriteBuffer(Context& context, const DimmParameters& parameters, XPoint& media,
                         const Geometry& geometry, Seed seed)
    : context_(context),
      media_(media),
      line_energy_(parameters.buffer_energy * kLineBytes),
      forwarding_(parameters.forwarding),
      most_leaving_(parameters.write_queue),
      buffer_(parameters.write_buffer, parameters.write_policy, geometry, seed),
      media_writes_(parameters.write_buffer) {
  for (int entry = 0; entry < parameters.write_buffer; ++entry) {
    media_writes_[entry].owner = this;
    media_writes_[entry].entry = entry;
  }
}

bool WriteBuffer::write(XpLinePart part, Event& retry) {
  const Time now = context_.now();
  int entry = buffer_.find(part.xpline);
  if (entry == XpLineBuffer::kAbsent) entry = free_entry();
  if (entry == XpLineBuffer::kAbsent) {
    if (std::exchange(retry_, &retry) == nullptr) full_.raise(now);
    return false;
  }
  const BufferEntry& held = buffer_[entry];
  if (held.lines != 0) {
    ++hits_;
    buffer_.touch(entry, held.lines | part.bit(), now);
  } else {
    ++misses_;
    if (!held.leaving) open_.raise(now);
    buffer_.insert(entry, part.xpline, part.bit(), now, now);
  }
  if (held.lines == buffer_.all_lines() && !held.leaving) write_back(entry);
  return true;
}

int WriteBuffer::free_entry() {
  while (buffer_.has_candidate() && leaving_.value() < most_leaving_) {
    const int entry = buffer_.victim(context_.now());
    if (buffer_[entry].lines == 0) return entry;
    ++evictions_;
    buffer_.forget(entry);
    write_back(entry);
  }
  return XpLineBuffer::kAbsent;
}

void WriteBuffer::write_back(int entry) {
  open_.lower(context_.now());
  leaving_.raise(context_.now());
  MediaWrite& write = media_writes_[entry];
  const bool whole = buffer_[entry].lines == buffer_.all_lines();
  write.kind = whole ? MediaAccess::Kind::kWrite : MediaAccess::Kind::kPartialWrite;
  write.xpline = buffer_[entry].xpline;
  media_.expect_write(write.xpline);
  buffer_.leave(entry);
  queue_.push(&write);
  start_media_writes();
}

void WriteBuffer::start_media_writes() {
  while (!queue_.empty() && writing_.value() < media_.write_slots()) {
    writing_.raise(context_.now());
    MediaWrite& next = *queue_.pop();
    next.arrives_at = context_.now();
    media_.access(next);
  }
}

void WriteBuffer::release(int entry) {
  writing_.lower(context_.now());
  leaving_.lower(context_.now());
  buffer_.come_back(entry);
  start_media_writes();
  // It may have been written again meanwhile.
  if (buffer_[entry].lines != 0) open_.raise(context_.now());
  if (buffer_[entry].lines == buffer_.all_lines()) write_back(entry);
  if (retry_ == nullptr) return;
  full_.lower(context_.now());
  std::exchange(retry_, nullptr)->fire();
}

void WriteBuffer::report(Report& report) const {
  report.total("write_buffer.hits", "count", "Writes that join an XPLine in the buffer", hits_);
  report.total("write_buffer.misses", "count", "Writes that open an XPLine", misses_);
  report.total("write_buffer.evictions", "count", "XPLines evicted while partial", evictions_);
  report.total("write_buffer.returns", "count", "XPLines opened again soon after they left",
               buffer_.returns());
  report.total("write_buffer.forwards", "count", "Reads answered from the buffer", forwarded_);
  report.average("write_buffer.open", "count", "Partial XPLines in a DIMM's write buffer",
                 open_.integral(report.now()));
  report.average("write_buffer.leaving", "count", "XPLines on their way from it to the media",
                 leaving_.integral(report.now()));
  report.average("write_buffer.full", "ratio", "Share of time in which a write waits for an entry",
                 full_.integral(report.now()));
  report.average("media.slot_utilisation", "ratio", "Share of a DIMM's write slots in use",
                 writing_.integral(report.now()) / media_.write_slots());
  report.energy("write_buffer", "Spent in the write buffers",
                static_cast<double>(hits_ + misses_ + forwarded_) * line_energy_);
  report.buffer("write_buffer", "Data that the write buffers can hold", buffer_.bytes());
  report.backlog("the DIMMs' write buffers", open_.value() + leaving_.value(), misses_);
}

}  // namespace xpsim
