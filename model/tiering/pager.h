// Knows where each page of a tiered memory is, and which accesses the operating system acts on.
#pragma once

#include <cstdint>
#include <optional>

#include "tiering/deal.h"
#include "xpsim.h"

namespace xpsim {

/// A promotion. DRAM's share is fixed, so the promoted page and a victim exchange their frames.
struct Swap {
  std::uint64_t victim;
  Frame slow;
  Frame dram;
};

/// An access has met a page that the scan had unmapped.
struct Fault {
  std::optional<Swap> swap;
};

class Pager {
 public:
  virtual ~Pager() = default;

  /// Sees every access. After a swap, frame_of() gives the new frames at once.
  virtual std::optional<Fault> touch(std::uint64_t page, Time now) = 0;
  [[nodiscard]] virtual Frame frame_of(std::uint64_t page) const = 0;
};

}  // namespace xpsim
