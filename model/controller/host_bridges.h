// The host's side of the way to a socket's CXL devices. A bridge keeps track of each request to its
// devices until the answer is back at the core, and has room for only so many. The lines of reads
// and writes then share one path through it. That is why several devices can deliver less than the
// sum of what each delivers alone, above all in both directions at once. It is a hypothesis.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernel/fair_credits.h"
#include "kernel/part.h"
#include "kernel/relay.h"
#include "kernel/resource.h"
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
        line_time_(std::llround(kLineBytes / parameters.bandwidth * kNanosecond)),
        devices_(devices),
        bridges_((stripes.ways() + parameters.devices - 1) / parameters.devices,
                 {Trackers(parameters.reads), Trackers(parameters.writes), {}}) {}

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
      report.average("bridge.path_utilisation", "ratio",
                     "Share of time in which a host bridge moves a line",
                     bridge.path.busy(report.now()));
    }
  }

 private:
  using Trackers = FairCredits<Packet*>;
  struct Bridge {
    Trackers reads;
    Trackers writes;
    Resource path;
  };

  Bridge& bridge_of(const Packet& packet) {
    return bridges_[stripes_.place_of(packet.address).way / shared_by_];
  }

  Trackers& trackers_for(const Packet& packet) {
    Bridge& bridge = bridge_of(packet);
    return packet.is_read() ? bridge.reads : bridge.writes;
  }

  void pass(Packet& packet) {
    packet.queue = this;
    const Time turn = bridge_of(packet).path.book(context_.now(), line_time_);
    if (turn == context_.now()) return devices_.access(packet);
    relay_.at(turn, relay_.open(packet), &HostBridges::pass_late);
  }

  void pass_late(Job& job) {
    relay_.ask(devices_, job.request.command, job.request.address, job, &HostBridges::answer);
  }

  void answer(Job& job) { relay_.answer(job, context_.now()); }

  void respond(Packet& packet) override {
    if (const auto next = trackers_for(packet).give_back(context_.now())) pass(**next);
  }

  Context& context_;
  Stripes stripes_;
  std::size_t shared_by_;
  Time line_time_;
  Tier& devices_;
  std::vector<Bridge> bridges_;
  Relay<HostBridges> relay_{context_, *this};
};

}  // namespace xpsim
