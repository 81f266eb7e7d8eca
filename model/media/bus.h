// A memory channel, which carries DDR4 for the DRAM and DDR-T for an Optane DIMM.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernel/part.h"
#include "kernel/resource.h"
#include "machine/parameters.h"

namespace xpsim {

class Bus final : public Part, public Resource {
 public:
  /// `counter` names its utilisation. A channel that only one kind of memory uses has no switch.
  Bus(const BusParameters& parameters, const char* counter, Time mode_switch = 0)
      : mts_(parameters.mts),
        line_energy_(parameters.energy * kLineBytes),
        counter_(counter),
        mode_switch_(mode_switch),
        write_batch_(parameters.write_batch) {}

  /// How long that many transfers take.
  [[nodiscard]] Time time_of(double transfers) const {
    return std::llround(transfers * 1e6 / mts_);
  }

  /// The controller collects writes to DRAM, and switches the channel over for each batch of them.
  void write_dram(Time now) {
    if (++dram_writes_ % write_batch_ == 0) switched_until_ = now + mode_switch_;
  }
  /// How long a DDR-T read waits for the channel to switch back.
  [[nodiscard]] Time switch_time(Time now) const {
    return std::max<Time>(0, switched_until_ - now);
  }

  /// The channel does not count lines, so the memories that it serves say how many it has carried.
  void report_lines(Report& report, std::uint64_t lines) const {
    report.energy("bus", "Spent on the memory channels", static_cast<double>(lines) * line_energy_);
  }

  void report(Report& report) const override {
    report.average(counter_, "ratio", "Share of time for which a channel is busy",
                   busy(report.now()));
  }

 private:
  int mts_;
  double line_energy_;
  const char* counter_;
  Time mode_switch_;
  unsigned write_batch_;
  unsigned dram_writes_ = 0;
  Time switched_until_ = 0;
};

}  // namespace xpsim
