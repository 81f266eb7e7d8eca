// The host's side of the way to a socket's CXL devices. A bridge keeps track of each request to its
// devices until the answer is back at the core, and has room for only so many. That is why several
// devices can deliver less than the sum of what each delivers alone. It is a hypothesis.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernel/fair_credits.h"
#include "kernel/part.h"
#include "kernel/stripes.h"
#include "machine/parameters.h"

namespace xpsim {

class HostBridges final : public Tier, private Responder {
 public:
  /// `stripes` deals the addresses to the devices. Neighbouring devices share a bridge.
  HostBridges(Context& context, const BridgeParameters& parameters, const Stripes& stripes,
              Tier& devices)
      : Tier(devices.capacity(), devices.persistent()),
        context_(context),
        stripes_(stripes),
        shared_by_(parameters.devices),
        devices_(devices),
        bridges_((stripes.ways() + parameters.devices - 1) / parameters.devices,
                 {Trackers(parameters.reads), Trackers(parameters.writes)}) {}

  void access(Packet& packet) override {
    if (trackers_for(packet).take(packet.request.source, &packet, context_.now())) pass(packet);
  }
  [[nodiscard]] bool has_room(std::uint64_t address) const override {
    return devices_.has_room(address);
  }
  [[nodiscard]] bool behind_link() const override { return devices_.behind_link(); }
  void warm(const Request& request) override { devices_.warm(request); }
  [[nodiscard]] Time idle_latency(const Request& request) const override {
    return devices_.idle_latency(request);
  }

  void report(Report& report) const override {
    for (const Bridge& bridge : bridges_) {
      report.average("bridge.read_utilisation", "ratio",
                     "Share of a host bridge's trackers for reads in use",
                     bridge.reads.busy(report.now()));
      report.average("bridge.write_utilisation", "ratio",
                     "Share of a host bridge's trackers for writes in use",
                     bridge.writes.busy(report.now()));
    }
  }

 private:
  using Trackers = FairCredits<Packet*>;
  struct Bridge {
    Trackers reads;
    Trackers writes;
  };

  Trackers& trackers_for(const Packet& packet) {
    Bridge& bridge = bridges_[stripes_.place_of(packet.address).way / shared_by_];
    return packet.is_read() ? bridge.reads : bridge.writes;
  }

  void pass(Packet& packet) {
    packet.queue = this;
    devices_.access(packet);
  }

  void respond(Packet& packet) override {
    if (const auto next = trackers_for(packet).give_back(context_.now())) pass(**next);
  }

  Context& context_;
  Stripes stripes_;
  std::size_t shared_by_;
  Tier& devices_;
  std::vector<Bridge> bridges_;
};

}  // namespace xpsim
