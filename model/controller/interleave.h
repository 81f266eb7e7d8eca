// A socket's Optane DIMMs as one address range, striped over them in blocks of 4 KiB.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "controller/bus.h"
#include "controller/channel.h"
#include "kernel/divisor.h"
#include "system/tier.h"

namespace xpsim {

class Interleave final : public Tier {
 public:
  Interleave(Context& context, std::vector<Bus>& buses, int socket);

  void access(Packet& packet) override;
  [[nodiscard]] bool has_room(std::uint64_t address) const override;
  void warm(const Request& request) override;
  [[nodiscard]] Time idle_latency(const Request& request) const override;
  [[nodiscard]] std::uint64_t capacity() const override { return capacity_; }
  void report(Report& report) const override;

 private:
  struct Place {
    std::size_t dimm;
    std::uint64_t address;
  };

  [[nodiscard]] Place place_of(std::uint64_t address) const;
  [[nodiscard]] std::uint64_t address_of(Place place) const;

  Context& context_;
  int socket_;
  int block_bits_;
  Divisor dimms_;
  std::uint64_t capacity_;
  std::deque<Controller> controllers_;
  std::deque<Channel> channels_;
  std::uint64_t accesses_ = 0;
};

}  // namespace xpsim
