#include "links/flit_packer.h"

#include <utility>

namespace xpsim {

FlitPacker::FlitPacker(EventQueue& events, FlitFormat format, Time flit_time, Time latency)
    : events_(events),
      format_(std::move(format)),
      section_time_(flit_time / static_cast<Time>(format_.sections.size())),
      latency_(latency) {}

void FlitPacker::send(Message message, Event& arrival) {
  headers_[static_cast<std::size_t>(message)].push({&arrival, offered_++});
  if (next_.scheduled()) return;
  if (free_at_ > events_.now()) return events_.schedule(next_, free_at_);
  send_section();
}

void FlitPacker::send_section() {
  const auto& slots = format_.sections[section_];
  const Time arrives_at = events_.now() + delay_of(section_);
  const int room = static_cast<int>(slots.size()) * FlitFormat::kSlotRoom;
  const bool all_data = format_.all_data && data_slots_ >= static_cast<int>(slots.size());
  FlitFormat::PerMessage allowed = format_.most_headers;
  int used = 0;
  for (const FlitFormat::Slot& slot : slots) {
    if (data_slots_ > 0 && (slot.takes_data || all_data)) {
      pack_data(arrives_at);
      used += FlitFormat::kSlotRoom;
    } else if (packed_ < offered_) {
      used += pack_headers(slot, allowed, arrives_at);
    }
  }
  const bool headers_wait = packed_ < offered_;
  busy_ += headers_wait ? section_time_ : section_time_ * used / room;
  free_at_ = events_.now() + section_time_;
  if (++section_ == format_.sections.size()) section_ = 0;
  if (headers_wait || data_slots_ > 0 || section_ > 0) events_.schedule(next_, free_at_);
}

void FlitPacker::pack_data(Time arrives_at) {
  if (--data_slots_ % FlitFormat::kLineSlots == 0) events_.schedule(*lines_.pop(), arrives_at);
}

int FlitPacker::pack_headers(const FlitFormat::Slot& slot, FlitFormat::PerMessage& allowed,
                             Time arrives_at) {
  const auto size = [&](std::size_t kind) { return FlitFormat::kHeaderRoom[slot.headers[kind]]; };
  int used = 0;
  while (true) {
    std::size_t oldest = kMessages;
    for (std::size_t kind = 0; kind < kMessages; ++kind) {
      if (headers_[kind].empty() || allowed[kind] == 0) continue;
      if (used + size(kind) > FlitFormat::kSlotRoom) continue;
      if (oldest == kMessages || headers_[kind].front().number < headers_[oldest].front().number) {
        oldest = kind;
      }
    }
    if (oldest == kMessages) return used;
    used += size(oldest);
    --allowed[oldest];
    ++packed_;
    Event* arrival = headers_[oldest].pop().arrival;
    if (carries_line(static_cast<Message>(oldest))) {
      lines_.push(arrival);
      data_slots_ += FlitFormat::kLineSlots;
    } else {
      events_.schedule(*arrival, arrives_at);
    }
  }
}

Time FlitPacker::delay_of(std::size_t section) const {
  const std::size_t sections = format_.checked_by_section ? 1 : format_.sections.size() - section;
  return static_cast<Time>(sections) * section_time_ + latency_;
}

Time FlitPacker::idle_latency(Message message) const {
  const bool fits = !carries_line(message) || format_.sections[0].size() > FlitFormat::kLineSlots;
  return delay_of(0) + (fits ? 0 : section_time_);
}

}  // namespace xpsim
