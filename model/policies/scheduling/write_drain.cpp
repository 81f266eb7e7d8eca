#include "xpsim_policy.h"

namespace xpsim {
namespace {

class WriteDrain final : public Scheduler {
 public:
  explicit WriteDrain(const Setup& setup)
      : high_(static_cast<std::size_t>(setup.get("controller.drain_at"))) {}

  std::size_t pick(WriteQueue& waiting) override { return waiting.has_room(0) ? 0 : kWait; }

  bool holds_reads(const WriteQueue& waiting) override {
    draining_ = waiting.size() >= high_ || (draining_ && 2 * waiting.size() > high_);
    return draining_;
  }

 private:
  std::size_t high_;
  bool draining_ = false;
};

XPSIM_POLICY(WriteDrain, "write-drain",
             "Admits writes in order. Once many wait, it holds reads until half of them are gone.",
             {{"controller.drain_at", Parameter::Kind::kCount, 64, 1, 65536,
               "Waiting writes from which the controller holds reads."}});

}  // namespace
}  // namespace xpsim
