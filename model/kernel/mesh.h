// The network between a socket's cores and its memory controllers. It has far too many links to
// simulate, so together they are one queue whose wait follows from the traffic of the last moments.
#pragma once

#include <algorithm>

#include "xpsim.h"

namespace xpsim {

class Mesh {
 public:
  /// `line_time` is that of a line at the mesh's full rate; `wait` is the wait at half that rate.
  Mesh(double line_time, Time wait) : line_time_(line_time), wait_at_half_(wait) {}

  void carry_line(Time now) {
    ++lines_;
    if (now - since_ < kMoment) return;
    const double load = std::min(lines_ * line_time_ / double(now - since_), kFullest);
    wait_ = static_cast<Time>(double(wait_at_half_) * load / (1 - load));
    since_ = now;
    lines_ = 0;
  }

  /// What the traffic adds to a way there and back.
  [[nodiscard]] Time wait() const { return wait_; }

 private:
  static constexpr Time kMoment = 500 * kNanosecond;
  static constexpr double kFullest = 0.95;

  double line_time_;
  Time wait_at_half_;
  Time wait_ = 0;
  Time since_ = 0;
  int lines_ = 0;
};

}  // namespace xpsim
