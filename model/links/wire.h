// One direction of a link. Messages take it in turn, and then travel.
#pragma once

#include <cmath>

#include "kernel/resource.h"
#include "xpsim.h"

namespace xpsim {

class Wire {
 public:
  /// A message without data has `bare` bytes; one with a line has `header` bytes besides.
  Wire(double bytes_per_ns, double bare, double header, Time latency)
      : bare_(std::llround(bare / bytes_per_ns * kNanosecond)),
        with_line_(std::llround((header + kLineBytes) / bytes_per_ns * kNanosecond)),
        latency_(latency) {}

  /// When a message that is sent now arrives.
  Time send(Time now, bool with_line) {
    return resource_.book(now, with_line ? with_line_ : bare_) + idle_latency(with_line);
  }

  [[nodiscard]] Time idle_latency(bool with_line) const {
    return (with_line ? with_line_ : bare_) + latency_;
  }
  [[nodiscard]] Time busy(Time now) const { return resource_.busy(now); }

 private:
  Time bare_;
  Time with_line_;
  Time latency_;
  Resource resource_;
};

}  // namespace xpsim
