// Cores that reach the memory through one link, as those on a die of an AMD EPYC do. The cluster
// has only so many reads in flight, and their data takes the link in turn. Writes are not limited,
// since no measurement shows where they would be.
#pragma once

#include <cmath>

#include "kernel/fair_credits.h"
#include "kernel/pool.h"
#include "kernel/resource.h"
#include "system/memory_system.h"

namespace xpsim {

class Cluster {
 public:
  /// A core, as far as its cluster needs to know it.
  class Member {
   public:
    virtual ~Member() = default;
    virtual void complete(const Request& request) = 0;
  };

  Cluster(MemorySystem::Impl& memory, const ClusterParameters& parameters)
      : memory_(memory),
        line_time_(std::llround(kLineBytes / parameters.bandwidth * kNanosecond)),
        reads_(parameters.reads) {}

  /// Sends a core's read to the memory, now or in its turn.
  void read(const Request& request) {
    if (reads_.take(request.source, request, now())) memory_.send(request);
  }

  /// The memory has answered that read. The core hears once the data has crossed the link.
  void carry(const Request& request, Member& core) {
    Arrival& arrival = arrivals_.take();
    arrival.cluster = this;
    arrival.core = &core;
    arrival.request = request;
    memory_.context().events.schedule(arrival, link_.book(now(), line_time_) + line_time_);
  }

  void report(Report& report) const {
    report.average("cluster.link_utilisation", "ratio",
                   "Share of time in which the link to a cluster of cores is busy",
                   link_.busy(report.now()));
    report.average("cluster.read_utilisation", "ratio",
                   "Share of a cluster's trackers for reads in use", reads_.busy(report.now()));
  }

 private:
  struct Arrival final : Event {
    void fire() override { cluster->deliver(*this); }

    Cluster* cluster = nullptr;
    Member* core = nullptr;
    Request request;
  };

  [[nodiscard]] Time now() const { return memory_.context().now(); }

  void deliver(Arrival& arrival) {
    if (const auto next = reads_.give_back(now())) memory_.send(*next);
    arrival.core->complete(arrival.request);
    arrivals_.give_back(arrival);
  }

  MemorySystem::Impl& memory_;
  Time line_time_;
  FairCredits<Request> reads_;
  Resource link_;
  Pool<Arrival> arrivals_;
};

}  // namespace xpsim
