// First come, first served. A write for a full WPQ holds up those for the other DIMMs.
#include "xpsim_policy.h"

namespace xpsim {
namespace {

class InOrder final : public Scheduler {
 public:
  std::size_t pick(WriteQueue& waiting) override { return waiting.has_room(0) ? 0 : kWait; }
};

XPSIM_POLICY(InOrder, "in-order", "Admits writes in the order of their arrival.");

}  // namespace
}  // namespace xpsim
