// The way from the mesh to a socket's DRAM. It leads through the same controllers as the way to the
// Optane DIMMs, so requests that wait there for a DIMM hold up those for DRAM.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "controller/controller.h"
#include "kernel/part.h"

namespace xpsim {

class DramGate final : public Tier {
 public:
  DramGate(std::vector<Controller*> controllers, Tier& dram)
      : Tier(dram.capacity(), dram.persistent()), controllers_(std::move(controllers)), dram_(dram) {}

  void access(Packet& packet) override {
    const std::uint64_t hash = packet.address / kBlockBytes * kGoldenRatio;
    controllers_[scale(hash, controllers_.size())]->pass(packet, dram_);
  }
  [[nodiscard]] bool has_room(std::uint64_t address) const override {
    return dram_.has_room(address);
  }
  void warm(const Request& request) override { dram_.warm(request); }
  [[nodiscard]] Time idle_latency(const Request& request) const override {
    return dram_.idle_latency(request);
  }

 private:
  /// Consecutive bytes of DRAM behind one controller.
  static constexpr std::uint64_t kBlockBytes = 256;

  std::vector<Controller*> controllers_;
  Tier& dram_;
};

}  // namespace xpsim
