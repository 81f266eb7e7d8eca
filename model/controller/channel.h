// The controller's side of one Optane DIMM: the read and write pending queues and the DDR-T
// transfers. A write is durable once it is in the WPQ.
#pragma once

#include <cstdint>
#include <string>

#include "dimm/dimm.h"
#include "kernel/part.h"
#include "kernel/ring.h"
#include "media/bus.h"

namespace xpsim {

class Channel final : public Part, private Responder {
 public:
  /// Whoever fills the queues, and so must hear when one has a free entry.
  class Feeder {
   public:
    virtual ~Feeder() = default;
    virtual void admit_reads() = 0;
    virtual void admit_writes() = 0;
  };

  /// `number` counts the DIMMs of one memory, and `name` is that of the DIMM's counter.
  Channel(Context& context, const ChannelParameters& parameters, Feeder& feeder, Bus& bus,
          Dimm& dimm, int number, std::string name);

  [[nodiscard]] bool rpq_full() const { return rpq_level_.value() == parameters_.rpq; }
  [[nodiscard]] bool rpq_empty() const { return rpq_level_.value() == 0; }
  [[nodiscard]] bool wpq_full() const { return wpq_level_.value() == parameters_.wpq; }
  [[nodiscard]] bool wpq_empty() const { return wpq_.empty(); }
  void enter_rpq(Packet& packet);
  void enter_wpq(Packet& packet);

  [[nodiscard]] Dimm& dimm() const { return dimm_; }
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] Time idle_latency(Command command) const;
  void report(Report& report) const override;

 private:
  void respond(Packet& packet) override;
  /// Hands the oldest write to the DIMM if it can, and tells whether it did.
  bool send_write();
  void drain_wpq();

  Context& context_;
  ChannelParameters parameters_;
  Feeder& feeder_;
  Bus& bus_;
  Dimm& dimm_;
  int number_;
  std::string name_;
  Time read_transfer_;
  Time write_transfer_;

  Ring<std::uint64_t> wpq_;
  Time next_write_at_ = 0;
  bool dimm_full_ = false;
  Alarm<Channel, &Channel::drain_wpq> drain_{*this};

  Level rpq_level_;
  Level rpq_full_;
  Level wpq_level_;
  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
};

}  // namespace xpsim
