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
    entry.number = static_cast<int>(resting_.size());
    rest(entry);
  }
}

bool WriteBuffer::write(XpLinePart part, Event& retry) {
  const int found = index_.find(part.xpline);
  Entry* entry = found != TagIndex::kAbsent ? &entries_[found] : draw_entry();
  if (entry == nullptr) {
    retry_ = &retry;
    return false;
  }
  if (found == TagIndex::kAbsent) {
    index_.erase(entry->number);
    index_.insert(entry->number, part.xpline);
  }
  ++(entry->lines != 0 ? hits_ : misses_);
  if (entry->lines == 0 && !entry->leaving) open_.raise(context_.now());
  entry->lines |= part.line;
  entry->written_at = context_.now();
  if (entry->lines == all_lines_ && !entry->leaving) write_back(*entry);
  return true;
}

WriteBuffer::Entry* WriteBuffer::draw_entry() {
  const Parameters& parameters = context_.parameters;
  while (!resting_.empty() && leaving_.value() < parameters.dimm_write_queue) {
    Entry& entry = *resting_[context_.random.below(resting_.size())];
    if (entry.lines == 0) return &entry;
    const bool all_open = open_.value() == static_cast<int>(resting_.size());
    if (all_open || context_.now() - entry.written_at >= parameters.dimm_write_grace) {
      ++evictions_;
      index_.erase(entry.number);
      write_back(entry);
    }
  }
  return nullptr;
}

void WriteBuffer::write_back(Entry& entry) {
  resting_.back()->place = entry.place;
  resting_[entry.place] = resting_.back();
  resting_.pop_back();
  open_.lower(context_.now());
  leaving_.raise(context_.now());
  entry.leaving = true;
  entry.partial = std::exchange(entry.lines, 0) != all_lines_;
  queue_.push(&entry);
  start_media_writes();
}

void WriteBuffer::start_media_writes() {
  while (!queue_.empty() && writing_.value() < context_.parameters.media_write_slots) {
    writing_.raise(context_.now());
    Entry& entry = *queue_.pop();
    context_.events.schedule(entry, media_.write(index_.tag(entry.number), entry.partial));
  }
}

void WriteBuffer::release(Entry& entry) {
  writing_.lower(context_.now());
  leaving_.lower(context_.now());
  rest(entry);
  start_media_writes();
  // It may have been written again meanwhile.
  if (entry.lines != 0) open_.raise(context_.now());
  if (entry.lines == all_lines_) write_back(entry);
  if (retry_ != nullptr) std::exchange(retry_, nullptr)->fire();
}

void WriteBuffer::rest(Entry& entry) {
  entry.leaving = false;
  entry.place = resting_.size();
  resting_.push_back(&entry);
}

void WriteBuffer::report(Report& report) const {
  report.total("write_buffer.hits", "count", "Writes that join an XPLine in the buffer", hits_);
  report.total("write_buffer.misses", "count", "Writes that open an XPLine", misses_);
  report.total("write_buffer.evictions", "count", "XPLines evicted while partial", evictions_);
  report.total("write_buffer.forwards", "count", "Reads answered from the buffer", forwarded_);
  report.average("write_buffer.open", "count", "Partial XPLines in a DIMM's write buffer",
                 open_.integral(report.now()));
  report.average("write_buffer.leaving", "count", "XPLines on their way from it to the media",
                 leaving_.integral(report.now()));
  report.average("media.slot_utilisation", "ratio", "Share of a DIMM's write slots in use",
                 writing_.integral(report.now()) / context_.parameters.media_write_slots);
}

}  // namespace xpsim
