// The 3D XPoint media of a DIMM. Its banks work in parallel, but share its channels and a power
// budget, which pace them. A block that is written very often is moved, which stalls the DIMM.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "dimm/ait.h"
#include "kernel/divisor.h"
#include "kernel/resource.h"
#include "system/tier.h"

namespace xpsim {

/// One line of an XPLine.
struct XpLinePart {
  std::uint64_t xpline;
  std::uint64_t line;  ///< As a bit.
};

class Media {
 public:
  /// Hears the address on the DIMM of each write, if the context has a media watcher.
  using Watcher = std::function<void(std::uint64_t)>;

  Media(Context& context, Watcher watcher);

  /// When a read that arrives at `time` has its data.
  Time read(std::uint64_t xpline, Time time);
  /// When a write that starts now has ended. A partial XPLine is read first.
  Time write(std::uint64_t xpline, bool partial);

  void warm(std::uint64_t xpline) { ait_.translate(xpline >> block_bits_, 0); }
  [[nodiscard]] Time stalled_until() const { return stalled_until_; }
  void report(Report& report) const;

 private:
  struct Wear {
    std::uint64_t block = 0;
    int writes = 0;
  };

  /// The time for which an access holds each thing that it needs.
  struct Cost {
    Time power;  ///< In which the budget earns its energy.
    Time channels;
    Time bank;
  };

  static Cost cost(const Parameters& parameters, double nanojoules_per_byte, double rate,
                   Time bank);
  /// When the access starts in its bank.
  Time start(std::uint64_t xpline, Time time, const Cost& cost);
  void wear(std::uint64_t block);

  Context& context_;
  Watcher watcher_;
  int block_bits_;  ///< XPLines in a 4 KiB block.
  Cost read_;
  Cost write_;
  Ait ait_;
  Resource power_;
  Resource channels_;
  std::vector<Resource> banks_;
  std::vector<Wear> wear_;
  Divisor bank_count_;
  Divisor wear_count_;
  Time stalled_until_ = 0;

  Time read_wait_ = 0;
  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
  std::uint64_t merges_ = 0;
  std::uint64_t stalls_ = 0;
};

}  // namespace xpsim
