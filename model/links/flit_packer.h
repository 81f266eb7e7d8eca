// One direction of a CXL link. Messages wait in a queue for each kind. Whenever the link is free,
// it fills the next flit slot by slot: first with the data whose headers have gone, then with the
// oldest headers that the flit's format allows. An idle link starts a flit at once.
#pragma once

#include <array>
#include <cstdint>

#include "kernel/event_queue.h"
#include "kernel/ring.h"
#include "links/flit.h"
#include "links/link.h"

namespace xpsim {

class FlitPacker final : public Link {
 public:
  /// `latency` follows the end of the flit that completes a message.
  FlitPacker(EventQueue& events, FlitFormat format, Time flit_time, Time latency);

  void send(Message message, Event& arrival) override;
  [[nodiscard]] Time idle_latency(Message message) const override;
  /// Counts the room that is used, and all of a flit that leaves headers behind.
  [[nodiscard]] Time busy(Time /*now*/) const override { return busy_; }

 private:
  struct Waiting {
    Event* arrival;
    std::uint64_t number;  ///< Tells which of two is older.
  };

  void send_section();
  void pack_data(Time arrives_at);
  /// Returns the room that it has used. `allowed` is what the section may still take.
  int pack_headers(const FlitFormat::Slot& slot, FlitFormat::PerMessage& allowed, Time arrives_at);
  /// From the start of that section until the receiver may use it.
  [[nodiscard]] Time delay_of(std::size_t section) const;

  EventQueue& events_;
  FlitFormat format_;
  Time section_time_;
  Time latency_;

  std::array<Ring<Waiting>, kMessages> headers_;
  std::uint64_t offered_ = 0;
  std::uint64_t packed_ = 0;
  Ring<Event*> lines_;  ///< Whose headers have gone.
  int data_slots_ = 0;  ///< That those still need.
  std::size_t section_ = 0;
  Time free_at_ = 0;
  Time busy_ = 0;
  Alarm<FlitPacker, &FlitPacker::send_section> next_{*this};
};

}  // namespace xpsim
