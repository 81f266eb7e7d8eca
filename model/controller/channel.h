// The controller's side of one Optane DIMM: the read and write pending queues, the requests that
// wait for them, and the DDR-T transfers.
//
// A write is durable once it is in the WPQ. Until then it waits in the mesh, where writes overtake
// each other, so the longer the backlog, the further apart the four lines of an XPLine arrive.
#pragma once

#include <cstdint>
#include <string>

#include "dimm/dimm.h"
#include "kernel/resource.h"
#include "kernel/ring.h"
#include "system/tier.h"

namespace xpsim {

class Channel final : public Responder {
 public:
  Channel(Context& context, Resource& bus, Media::Watcher watcher);

  void access(Packet& packet);
  [[nodiscard]] bool has_room() const;
  void warm(std::uint64_t address) { dimm_.warm(address); }
  [[nodiscard]] Time idle_latency(Command command) const;
  void report(Report& report, const std::string& name) const;

 private:
  void enter_rpq(Packet& packet);
  void respond(Packet& packet) override;
  void enter_wpq(Packet& packet);
  void drain_wpq();
  Packet& take_from_pool();

  Context& context_;
  Resource& bus_;
  Time read_transfer_;
  Time write_transfer_;

  Ring<Packet*> waiting_reads_;
  Ring<Packet*> pool_;
  Ring<std::uint64_t> wpq_;
  Time next_write_at_ = 0;
  bool dimm_full_ = false;
  Alarm<Channel, &Channel::drain_wpq> drain_{*this};
  Dimm dimm_;

  Level rpq_level_;
  Level wpq_level_;
  Level pool_level_;
  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
};

}  // namespace xpsim
