// A light model of the DRAM of a socket or of a CXL device: open rows, bank conflicts,
// refresh, and the channels that it shares with the Optane DIMMs. A bank and the channel
// are booked apart from each other, which stands for a scheduler that reorders well.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/divisor.h"
#include "kernel/part.h"
#include "media/bus.h"

namespace xpsim {

class Dram final : public Tier {
 public:
  Dram(Context& context, const DramParameters& parameters, std::vector<Bus*> buses,
       std::uint64_t capacity);

  void access(Packet& packet) override;
  /// Nothing in DRAM is durable, so no write is refused for that.
  [[nodiscard]] bool has_room(std::uint64_t /*address*/) const override { return true; }
  void warm(const Request& /*request*/) override {}
  [[nodiscard]] Time idle_latency(const Request& request) const override;
  void report(Report& report) const override;

 private:
  /// A row that has to make way for another.
  struct Closing {
    std::uint64_t row;
    Time opened_at;
    Time closes_at;
  };

  struct Bank {
    std::uint64_t row = ~std::uint64_t{0};
    Time opened_at = 0;
    Resource cycle;
  };

  /// When the row is open.
  Time open(std::size_t channel, std::uint64_t row);
  /// When the row opens, if it has yet to close.
  static std::optional<Time> still_open(std::vector<Closing>& rows, std::uint64_t row, Time time);
  void report_energy(Report& report) const;

  Context& context_;
  DramParameters parameters_;
  std::vector<Bus*> buses_;
  Divisor channels_;
  Time read_transfer_;
  Time write_transfer_;
  int row_bits_;
  std::vector<Bank> banks_;
  std::vector<std::vector<Closing>> closing_;  ///< By bank, with dram.row_hits_first.
  Time refresh_offset_;                        ///< Between neighbouring channels, which take turns.
  /// The controller compares only the low 12 address bits when it checks requests for conflicts, so
  /// accesses to the same line of different pages take turns.
  std::array<Resource, kPageBytes / kLineBytes> aliases_;

  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
  std::uint64_t row_misses_ = 0;
};

}  // namespace xpsim
