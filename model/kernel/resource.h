// Something that serves one user at a time, first come first served: a bus, a port, a bank.
#pragma once

#include <algorithm>

#include "xpsim.h"

namespace xpsim {

class Resource {
 public:
  /// Books the first `duration` that is free from `earliest` on, and returns when it starts.
  Time book(Time earliest, Time duration) {
    const Time start = std::max(earliest, free_at_);
    free_at_ = start + duration;
    booked_ += duration;
    return start;
  }

  [[nodiscard]] Time free_at() const { return free_at_; }
  /// How long it has been busy up to `now`. Idle time before a booking that lies ahead is taken
  /// for busy time yet to come, so this may be a little too low until that booking is over.
  [[nodiscard]] Time busy(Time now) const {
    return booked_ - std::clamp<Time>(free_at_ - now, 0, booked_);
  }

 private:
  Time free_at_ = 0;
  Time booked_ = 0;
};

}  // namespace xpsim
