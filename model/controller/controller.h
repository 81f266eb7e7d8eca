// A memory controller, with the requests that wait in the mesh for its channels' queues.
//
// Reads wait in one line and writes in another, so a request for a full queue holds up those for
// the other DIMMs. Writes also overtake each other: the longer the backlog, the further apart the
// lines of an XPLine arrive.
// Once the pool of writes is full, reads wait behind them.
#pragma once

#include "kernel/ring.h"
#include "system/tier.h"

namespace xpsim {

class Channel;

class Controller {
 public:
  explicit Controller(Context& context) : context_(context) {}

  void access(Packet& packet, Channel& channel);
  /// Whether a write would enter the channel's WPQ at once.
  [[nodiscard]] bool has_room(const Channel& channel) const;

  /// A channel's queue has a free entry.
  void admit_reads();
  void admit_writes();

  void report(Report& report) const;

 private:
  struct Waiting {
    Packet* packet;
    Channel* channel;
  };

  [[nodiscard]] bool fits(const Packet& packet) const;
  void accept(Packet& packet, Channel& channel);
  /// Removes the first write, and lets one of the oldest others come next.
  Waiting take_from_pool();

  Context& context_;
  Ring<Waiting> mesh_;  ///< In order, behind a write that found the pool full.
  Ring<Waiting> reads_;
  Ring<Waiting> pool_;
  Level waiting_writes_;
};

}  // namespace xpsim
