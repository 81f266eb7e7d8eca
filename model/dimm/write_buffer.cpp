#include "dimm/write_buffer.h"

#include <utility>

namespace xpsim {

WriteBuffer::WriteBuffer(Context& context, Media& media)
    : context_(context),
      media_(media),
      all_lines_(~std::uint64_t{0} >> (64 - context.parameters.dimm_xpline / kLineBytes)),
      entries_(context.parameters.dimm_write_buffer),
      index_(context.parameters.dimm_write_buffer) {
  for (Entry& entry : entries_) {
    entry.buffer = this;
    entry.number = static_cast<int>(free_.size());
    free_.push_back(entry.number);
  }
}

bool WriteBuffer::write(XpLinePart part, Event& retry) {
  int number = index_.find(part.xpline);
  if (number != TagIndex::kAbsent) {
    ++hits_;
  } else if (free_.empty() || backlogged()) {
    retry_ = &retry;
    make_room();
    return false;
  } else {
    ++misses_;
    number = free_.back();
    free_.pop_back();
    level_.raise(context_.now());
    index_.insert(number, part.xpline);
    entries_[number].lines = 0;
    entries_[number].place = open_.size();
    open_.push_back(number);
  }
  Entry& entry = entries_[number];
  entry.written_at = context_.now();
  // A complete XPLine is closed already, and absorbs rewrites until the media takes it.
  if (entry.lines != all_lines_ && (entry.lines |= part.line) == all_lines_) close(entry);
  return true;
}

void WriteBuffer::make_room() {
  const Parameters& parameters = context_.parameters;
  Random& random = context_.random;
  while (!open_.empty() && !backlogged()) evict(entries_[open_[random.below(open_.size())]]);
  for (auto left = static_cast<int>(parameters.dimm_eviction_probes + random.uniform()); left > 0;
       --left) {
    const std::size_t place = random.below(entries_.size());
    if (place >= open_.size()) continue;
    Entry& entry = entries_[open_[place]];
    if (context_.now() - entry.written_at >= parameters.dimm_write_grace) evict(entry);
  }
}

void WriteBuffer::evict(Entry& entry) {
  ++evictions_;
  index_.erase(entry.number);
  close(entry);
}

void WriteBuffer::close(Entry& entry) {
  entries_[open_.back()].place = entry.place;
  open_[entry.place] = open_.back();
  open_.pop_back();
  closed_.push(entry.number);
  start_media_writes();
}

void WriteBuffer::start_media_writes() {
  for (; !closed_.empty() && writing_ < context_.parameters.media_write_slots; ++writing_) {
    Entry& entry = entries_[closed_.pop()];
    index_.erase(entry.number);
    context_.events.schedule(entry,
                             media_.write(index_.tag(entry.number), entry.lines != all_lines_));
  }
}

void WriteBuffer::release(int entry) {
  --writing_;
  free_.push_back(entry);
  level_.lower(context_.now());
  start_media_writes();
  if (retry_ != nullptr) std::exchange(retry_, nullptr)->fire();
}

void WriteBuffer::report(Report& report) const {
  report.total("write_buffer.hits", "count", "Writes that join an XPLine in the buffer", hits_);
  report.total("write_buffer.misses", "count", "Writes that open an XPLine", misses_);
  report.total("write_buffer.evictions", "count", "XPLines evicted while partial", evictions_);
  report.total("write_buffer.forwards", "count", "Reads answered from the buffer", forwarded_);
  report.average("write_buffer.occupancy", "count", "XPLines in a DIMM's write buffer",
                 level_.integral(report.now()));
}

}  // namespace xpsim
