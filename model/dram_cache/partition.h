// A part of another tier's addresses. Mixed Mode cuts the Optane DIMMs into two of these.
#pragma once

#include <cstdint>

#include "kernel/part.h"

namespace xpsim {

class Partition final : public Tier {
 public:
  Partition(Tier& whole, std::uint64_t start, std::uint64_t size)
      : Tier(size, whole.persistent()), whole_(whole), start_(start) {}

  void access(Packet& packet) override {
    packet.address += start_;
    whole_.access(packet);
  }
  [[nodiscard]] bool has_room(std::uint64_t address) const override {
    return whole_.has_room(start_ + address);
  }
  [[nodiscard]] bool behind_link() const override { return whole_.behind_link(); }
  void warm(const Request& request) override {
    Request moved = request;
    moved.address += start_;
    whole_.warm(moved);
  }
  [[nodiscard]] Time idle_latency(const Request& request) const override {
    return whole_.idle_latency(request);
  }

 private:
  Tier& whole_;
  std::uint64_t start_;
};

}  // namespace xpsim
