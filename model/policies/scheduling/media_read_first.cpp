// A core waits for its reads but not for its writes, so reads go first. Writes would starve beside
// many readers, so they do not wait for ever.
#include <cmath>

#include "xpsim_policy.h"

namespace xpsim {
namespace {

class MediaReadFirst final : public MediaScheduler {
 public:
  explicit MediaReadFirst(const Setup& setup)
      : patience_(std::llround(setup.get("media.write_patience") * kNanosecond)) {}

  bool writes_next(const MediaQueues& waiting) override {
    return waiting.writes.oldest + patience_ < waiting.reads.oldest;
  }

 private:
  Time patience_;
};

XPSIM_POLICY(MediaReadFirst, "read-first", "Lets reads pass the writes that wait.",
             {{"media.write_patience", Parameter::Kind::kTime, 10'000, 0, 1e7,
               "A read does not pass a write that came this much earlier."}});

}  // namespace
}  // namespace xpsim
