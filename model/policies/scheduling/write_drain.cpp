// Serves a backlog of writes in one go. Busy writers replace each write that is admitted, so a
// drain is counted in writes, and the reads that it held have their turn before the next.
#include <utility>

#include "xpsim_policy.h"

namespace xpsim {
namespace {

class WriteDrain final : public Scheduler {
 public:
  explicit WriteDrain(const Setup& setup)
      : high_(static_cast<std::size_t>(setup.get("controller.drain_at"))) {}

  std::size_t pick(WriteQueue& waiting) override {
    if (!waiting.has_room(0)) return kWait;
    writes_left_ -= writes_left_ > 0 ? 1 : 0;
    return 0;
  }

  bool holds_reads(const WriteQueue& waiting) override {
    if (writes_left_ > 0) return true;
    if (std::exchange(draining_, false)) reads_left_ = waiting.reads();
    if (reads_left_ > 0) {
      --reads_left_;
    } else if (waiting.size() >= high_) {
      draining_ = true;
      writes_left_ = (waiting.size() + 1) / 2;
    }
    return draining_;
  }

 private:
  std::size_t high_;
  bool draining_ = false;
  std::size_t writes_left_ = 0;  ///< Of the drain.
  std::size_t reads_left_ = 0;   ///< Of those that the last drain held.
};

XPSIM_POLICY(WriteDrain, "write-drain",
             "Admits writes in order. Once many wait, it holds reads until half of them are gone.",
             {{"controller.drain_at", Parameter::Kind::kCount, 64, 1, 65536,
               "Waiting writes from which the controller holds reads."}});

}  // namespace
}  // namespace xpsim
