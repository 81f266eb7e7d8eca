// The 3D XPoint media of a DIMM. Its banks work in parallel, but share its channels and a power
// budget, which pace them.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/divisor.h"
#include "kernel/part.h"
#include "kernel/resource.h"
#include "machine/parameters.h"
#include "media/ait.h"
#include "media/wear.h"

namespace xpsim {

class XPoint final : public Part {
 public:
  XPoint(Context& context, const XPointParameters& parameters, Ait& ait, Wear& wear,
         Locator locate);

  /// When a read that arrives at `time` has its data.
  Time read(std::uint64_t xpline, Time time);
  /// When a write that starts now has ended. A partial XPLine is read first.
  Time write(std::uint64_t xpline, bool partial);

  void warm(std::uint64_t xpline) { ait_.translate(xpline >> block_bits_, 0); }
  [[nodiscard]] Time stalled_until() const { return wear_.stalled_until(); }
  [[nodiscard]] Time idle_latency() const { return parameters_.read_latency; }
  /// How many writes it takes at once.
  [[nodiscard]] int write_slots() const { return parameters_.write_slots; }
  void report(Report& report) const override;

 private:
  /// The time for which an access holds each thing that it needs.
  struct Cost {
    Time power;  ///< The time in which the power budget supplies the access's energy.
    Time channels;
    Time bank;
  };

  [[nodiscard]] Cost cost(double nanojoules_per_byte, double rate, Time bank) const;
  /// When the access starts in its bank.
  Time start(std::uint64_t xpline, Time time, const Cost& cost);

  Context& context_;
  XPointParameters parameters_;
  Ait& ait_;
  Wear& wear_;
  Locator locate_;
  int block_bits_;  ///< The log2 of the XPLines in a 4 KiB block.
  Cost read_;
  Cost write_;
  Resource power_;
  Resource channels_;
  std::vector<Resource> banks_;
  Divisor bank_count_;

  Time read_wait_ = 0;
  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
  std::uint64_t merges_ = 0;
};

}  // namespace xpsim
