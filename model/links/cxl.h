// A socket's CXL.mem devices as one address range, striped over them. Each has a link of its own,
// and DRAM or Optane DIMMs behind it.
//
// Headers and data are packed into flits without gaps, so a flit's framing and the line coding
// take a fixed share of the raw rate. A request holds a credit until its answer is back.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "kernel/part.h"
#include "kernel/relay.h"
#include "kernel/stripes.h"
#include "links/wire.h"
#include "machine/parameters.h"

namespace xpsim {

class Cxl final : public Tier {
 public:
  /// `media` is what each device holds, and `stripes` deals the addresses to them.
  Cxl(Context& context, const CxlParameters& parameters, const Stripes& stripes,
      const std::vector<Tier*>& media);

  void access(Packet& packet) override;
  [[nodiscard]] bool has_room(std::uint64_t /*address*/) const override { return false; }
  [[nodiscard]] bool behind_link() const override { return true; }
  void warm(const Request& request) override;
  [[nodiscard]] Time idle_latency(const Request& request) const override;
  void report(Report& report) const override;

 private:
  struct Device {
    Wire down;
    Wire up;
    Credits reads;
    Credits writes;
    Tier& media;
  };

  Device& device_of(std::uint64_t address) { return devices_[stripes_.place_of(address).way]; }

  void send(Job& job);
  void serve(Job& job);
  void reply(Job& job);

  Context& context_;
  double lane_watts_;  ///< In both directions.
  int lanes_;          ///< Of all links.
  Stripes stripes_;
  std::deque<Device> devices_;
  Relay<Cxl> relay_{context_, *this};

  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
};

}  // namespace xpsim
