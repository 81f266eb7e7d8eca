// A light model of a socket's DRAM, for comparisons and hybrid workloads: open rows, bank
// conflicts, refresh, and the channels that it shares with the Optane DIMMs. A bank and the channel
// are booked apart from each other, which stands for a scheduler that reorders well.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "controller/bus.h"
#include "kernel/divisor.h"
#include "system/tier.h"

namespace xpsim {

class Dram final : public Tier {
 public:
  Dram(Context& context, std::vector<Bus>& buses);

  void access(Packet& packet) override;
  /// Nothing in DRAM is durable, so no write is refused for that.
  [[nodiscard]] bool has_room(std::uint64_t /*address*/) const override { return true; }
  void warm(const Request& /*request*/) override {}
  [[nodiscard]] Time idle_latency(const Request& request) const override;
  [[nodiscard]] std::uint64_t capacity() const override {
    return context_.parameters.dram_capacity;
  }
  void report(Report& report) const override;

 private:
  struct Bank {
    std::uint64_t row = ~std::uint64_t{0};
    Time opened_at = 0;
    Resource cycle;
  };

  /// When the row is open.
  Time open(std::size_t channel, std::uint64_t row);

  Context& context_;
  std::vector<Bus>& buses_;
  Divisor channels_;
  Time read_transfer_;
  Time write_transfer_;
  int row_bits_;
  std::vector<Bank> banks_;
  Time refresh_offset_;  ///< Between neighbouring channels, which take turns.
  /// The check for conflicts between requests compares only their place in a page.
  std::array<Resource, kPageBytes / kLineBytes> aliases_;

  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
  std::uint64_t row_misses_ = 0;
};

}  // namespace xpsim
