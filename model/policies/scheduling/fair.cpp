// With stale-first, a rival explanation of the write collapse; a hypothesis. The mesh lets the cores
// take turns, so the more of them write, the longer an XPLine waits for its next line.
#include "xpsim_policy.h"

namespace xpsim {
namespace {

class Fair final : public Scheduler {
 public:
  std::size_t pick(WriteQueue& waiting) override {
    // Sources before the one whose turn it is wrap around to the largest distances.
    std::size_t chosen = 0;
    std::uint32_t nearest = waiting[0].source - next_;
    for (std::size_t place = 1; place < waiting.size() && nearest > 0; ++place) {
      const std::uint32_t distance = waiting[place].source - next_;
      if (distance >= nearest) continue;
      chosen = place;
      nearest = distance;
    }
    if (!waiting.has_room(chosen)) return kWait;
    next_ += nearest + 1;
    return chosen;
  }

 private:
  std::uint32_t next_ = 0;
};

XPSIM_POLICY(Fair, "fair", "The sources take turns, each with its oldest write.");

}  // namespace
}  // namespace xpsim
