// The Optane DIMMs of a socket or of a CXL device, with their controllers, as one address range.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "controller/channel.h"
#include "controller/controller.h"
#include "controller/interleave.h"
#include "kernel/part.h"

namespace xpsim {

class OptaneMemory final : public Tier {
 public:
  /// The way to one DIMM.
  struct Route {
    Controller* controller;
    Channel* channel;
  };

  /// `name` is that of its counter. DIMMs behind a device's cache are in use whenever that is.
  OptaneMemory(Context& context, const Interleave& interleave, std::vector<Route> routes,
               std::string name, Locator locate, bool behind_cache)
      : Tier(interleave.capacity(), /*persistent=*/true),
        context_(context),
        interleave_(interleave),
        routes_(std::move(routes)),
        name_(std::move(name)),
        locate_(std::move(locate)),
        behind_cache_(behind_cache) {}

  void access(Packet& packet) override {
    if (context_.write_watcher && !packet.is_read()) {
      context_.write_watcher(locate_(packet.address), kLineBytes, 0);
    }
    const Interleave::Place place = interleave_.place_of(packet.address);
    packet.address = place.address;
    ++accesses_;
    routes_[place.way].controller->access(packet, *routes_[place.way].channel);
  }

  [[nodiscard]] bool has_room(std::uint64_t address) const override {
    const Route& route = routes_[interleave_.place_of(address).way];
    return route.controller->has_room(*route.channel);
  }

  void warm(const Request& request) override {
    const Interleave::Place place = interleave_.place_of(request.address);
    routes_[place.way].channel->dimm().warm(place.address);
  }

  [[nodiscard]] Time idle_latency(const Request& request) const override {
    return routes_.front().channel->idle_latency(request.command);
  }

  void report(Report& report) const override {
    report.total(name_ + ".bytes", "B",
                 "Read from and written to the DIMMs of this socket or CXL device",
                 accesses_ * kLineBytes);
    if (!behind_cache_) report.start_memory(accesses_);
  }

 private:
  Context& context_;
  const Interleave& interleave_;
  std::vector<Route> routes_;
  std::string name_;
  Locator locate_;
  bool behind_cache_;
  std::uint64_t accesses_ = 0;
};

}  // namespace xpsim
