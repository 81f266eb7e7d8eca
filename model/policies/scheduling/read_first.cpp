// A core waits for its reads but not for its writes, so reads go first. Writes would starve beside
// many readers, so they do not wait for ever.
#include <cmath>

#include "xpsim_policy.h"

namespace xpsim {
namespace {

class ReadFirst final : public Scheduler {
 public:
  explicit ReadFirst(const Setup& setup)
      : patience_(std::llround(setup.get("controller.write_patience") * kNanosecond)) {}

  std::size_t pick(WriteQueue& waiting) override {
    const bool due = waiting.reads() == 0 || waiting.now() - waiting[0].sent_at >= patience_;
    return due && waiting.has_room(0) ? 0 : kWait;
  }

 private:
  Time patience_;
};

XPSIM_POLICY(ReadFirst, "read-first", "Admits writes in order, but holds them while reads wait.",
             {{"controller.write_patience", Parameter::Kind::kTime, 10'000, 0, 1e7,
               "A write that has waited this long is no longer held for reads."}});

}  // namespace
}  // namespace xpsim
