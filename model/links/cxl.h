// A socket's CXL.mem devices as one address range, striped over them. Each has a link of its own,
// and DRAM or Optane DIMMs behind it.
//
// Headers and data are packed into flits without gaps, so a flit's framing and the line coding
// take a fixed share of the raw rate. A request holds a credit until its answer is back.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "controller/bus.h"
#include "links/wire.h"
#include "system/relay.h"
#include "system/tier.h"

namespace xpsim {

class Cxl final : public Tier {
 public:
  Cxl(Context& context, int socket);

  void access(Packet& packet) override;
  [[nodiscard]] bool has_room(std::uint64_t address) const override;
  void warm(const Request& request) override;
  [[nodiscard]] Time idle_latency(const Request& request) const override;
  [[nodiscard]] std::uint64_t capacity() const override { return capacity_; }
  void report(Report& report) const override;

 private:
  struct Device {
    Device(Context& context, int number);

    Wire down;
    Wire up;
    Credits reads;
    Credits writes;
    std::vector<Bus> channels;
    std::unique_ptr<Tier> media;
  };

  [[nodiscard]] std::size_t device_of(std::uint64_t address) const;
  [[nodiscard]] std::uint64_t within_device(std::uint64_t address) const;

  void send(Job& job);
  void serve(Job& job);
  void reply(Job& job);

  Context& context_;
  int block_bits_;
  std::deque<Device> devices_;
  std::uint64_t capacity_ = 0;
  Relay<Cxl> relay_{context_, *this};

  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
};

}  // namespace xpsim
