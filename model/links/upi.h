// The UPI links between two sockets, as one wire towards each. Data in one direction shares its
// wire with the requests for data in the other. A request holds a tracker on both sockets, so the
// two directions share those too.
#pragma once

#include <array>

#include "kernel/part.h"
#include "kernel/relay.h"
#include "links/wire.h"
#include "machine/parameters.h"

namespace xpsim {

class Upi final : public Part {
 public:
  explicit Upi(const UpiParameters& parameters)
      : wires_{wire(parameters), wire(parameters)},
        trackers_(parameters.trackers),
        watts_(2 * parameters.bandwidth * parameters.energy) {}

  Wire& towards(unsigned socket) { return wires_[socket]; }
  Credits& trackers() { return trackers_; }

  void report(Report& report) const override {
    const char* meaning = "Share of time for which UPI is busy towards that socket";
    report.average("upi.utilisation0", "ratio", meaning, wires_[0].busy(report.now()));
    report.average("upi.utilisation1", "ratio", meaning, wires_[1].busy(report.now()));
    report.average("upi.tracker_utilisation", "ratio", "Share of UPI's trackers in use",
                   trackers_.busy(report.now()));
    trackers_.report("UPI's trackers", report);
    report.start_memory(wires_[0].busy(report.now()) + wires_[1].busy(report.now()));
    report.idle_power("upi", "Spent on the links between the sockets", watts_);
  }

 private:
  static Wire wire(const UpiParameters& parameters) {
    return {parameters.bandwidth, parameters.message, parameters.header, parameters.latency};
  }

  std::array<Wire, 2> wires_;
  Credits trackers_;
  double watts_;
};

}  // namespace xpsim
