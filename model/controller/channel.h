// The controller's side of one Optane DIMM: the read and write pending queues and the DDR-T
// transfers. A write is durable once it is in the WPQ.
#pragma once

#include <cstdint>
#include <string>

#include "controller/bus.h"
#include "controller/controller.h"
#include "dimm/dimm.h"
#include "kernel/ring.h"
#include "system/tier.h"

namespace xpsim {

class Channel final : public Responder {
 public:
  Channel(Context& context, Controller& controller, Bus& bus, Media::Watcher watcher);

  [[nodiscard]] Controller& controller() const { return controller_; }
  [[nodiscard]] bool rpq_full() const {
    return rpq_level_.value() == context_.parameters.controller_rpq;
  }
  [[nodiscard]] bool wpq_full() const {
    return wpq_level_.value() == context_.parameters.controller_wpq;
  }
  void enter_rpq(Packet& packet);
  void enter_wpq(Packet& packet);

  void warm(std::uint64_t address) { dimm_.warm(address); }
  [[nodiscard]] Time idle_latency(Command command) const;
  void report(Report& report, const std::string& name) const;

 private:
  void respond(Packet& packet) override;
  /// Hands the oldest write to the DIMM if it can, and tells whether it did.
  bool send_write();
  void drain_wpq();

  Context& context_;
  Controller& controller_;
  Bus& bus_;
  Time read_transfer_;
  Time write_transfer_;

  Ring<std::uint64_t> wpq_;
  Time next_write_at_ = 0;
  bool dimm_full_ = false;
  Alarm<Channel, &Channel::drain_wpq> drain_{*this};
  Dimm dimm_;

  Level rpq_level_;
  Level wpq_level_;
  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
};

}  // namespace xpsim
