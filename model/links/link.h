// One direction of a CXL link.
#pragma once

#include <memory>

#include "kernel/event_queue.h"
#include "links/flit.h"
#include "machine/parameters.h"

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

/// It follows the specification's slot rules, unless the parameters describe a flit or headers that
/// the specification does not have.
std::unique_ptr<Link> make_link(EventQueue& events, const CxlParameters& parameters, int lanes,
                                Time latency);

}  // namespace xpsim
