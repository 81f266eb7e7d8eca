// What happened before a run began. The coherence directory and the DRAM cache have a state for
// every line of a memory, far too much to build, so they ask for a line's state when they meet it.
#pragma once

#include <cstdint>

#include "xpsim.h"

namespace xpsim {

class History {
 public:
  struct Resident {
    std::uint64_t address;
    bool dirty;
  };

  virtual ~History() = default;

  /// Whether the last access to the request's line was a read from the other socket.
  [[nodiscard]] virtual bool read_from_afar(const Request& request) const = 0;

  /// Which line was used last, of those that lie a multiple of `period` from the request's.
  [[nodiscard]] virtual Resident resident(const Request& request, std::uint64_t period) const = 0;
};

}  // namespace xpsim
