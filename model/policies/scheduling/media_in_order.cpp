#include "xpsim_policy.h"

namespace xpsim {
namespace {

class MediaInOrder final : public MediaScheduler {
 public:
  bool writes_next(const MediaQueues& waiting) override {
    return waiting.writes.oldest < waiting.reads.oldest;
  }
};

XPSIM_POLICY(MediaInOrder, "in-order", "Serves reads and writes in the order of their arrival.");

}  // namespace
}  // namespace xpsim
