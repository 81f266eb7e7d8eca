// One direction of a CXL link.
#pragma once

#include "kernel/event_queue.h"
#include "links/flit.h"

namespace xpsim {

class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;  // Scheduled events refer to it.
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;

  /// Schedules the event for when the message has arrived.
  virtual void send(Message message, Event& arrival) = 0;
  [[nodiscard]] virtual Time idle_latency(Message message) const = 0;
  /// How long it has been busy.
  [[nodiscard]] virtual Time busy(Time now) const = 0;
};

}  // namespace xpsim
