// Turning the media from reads to writes and back takes time, so it does each in bursts.
#include "xpsim_policy.h"

namespace xpsim {
namespace {

class MediaWriteDrain final : public MediaScheduler {
 public:
  explicit MediaWriteDrain(const Setup& setup)
      : reads_(static_cast<int>(setup.get("media.read_burst"))),
        writes_(static_cast<int>(setup.get("media.write_burst"))) {}

  bool writes_next(const MediaQueues& waiting) override {
    const bool turns = waiting.in_a_row >= (waiting.writing ? writes_ : reads_);
    return waiting.writing != turns;
  }

 private:
  int reads_;
  int writes_;
};

XPSIM_POLICY(MediaWriteDrain, "write-drain", "Takes turns between bursts of reads and of writes.",
             {{"media.read_burst", Parameter::Kind::kCount, 16, 1, 4096,
               "Reads in a row, if that many wait, before the writes have their turn.", "fitted"},
              {"media.write_burst", Parameter::Kind::kCount, 12, 1, 4096,
               "Writes in a row, if that many wait, before the reads have their turn.", "fitted"}});

}  // namespace
}  // namespace xpsim
