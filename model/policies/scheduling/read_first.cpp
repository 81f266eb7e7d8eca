#include "xpsim_policy.h"

namespace xpsim {
namespace {

class ReadFirst final : public Scheduler {
 public:
  std::size_t pick(WriteQueue& waiting) override {
    return waiting.reads() == 0 && waiting.has_room(0) ? 0 : kWait;
  }
};

XPSIM_POLICY(ReadFirst, "read-first", "Admits writes in order, but none while reads wait.");

}  // namespace
}  // namespace xpsim
