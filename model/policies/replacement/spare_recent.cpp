// How the real write buffer is believed to choose; a hypothesis that fits the measurements. The
// more XPLines are open and the further apart their lines arrive, the more of them it evicts while
// they are partial. This is the write collapse.
#include <cmath>

#include "xpsim_policy.h"

namespace xpsim {
namespace {

class SpareRecent final : public Replacement {
 public:
  explicit SpareRecent(const Setup& setup)
      : random_(setup.random), grace_(std::llround(setup.get("dimm.write_grace") * kNanosecond)) {}

  int victim(const Buffer& buffer) override {
    Random random = random_;  // A copy stays in a register, however many draws it takes.
    while (true) {
      const int drawn = buffer.candidates[random.below(buffer.candidates.size())];
      const BufferEntry& entry = buffer.entries[drawn];
      if (buffer.unused.empty() || entry.lines == 0 || buffer.now - entry.used_at >= grace_) {
        random_ = random;
        return drawn;
      }
    }
  }

 private:
  Random& random_;
  Time grace_;
};

XPSIM_POLICY(SpareRecent, "spare-recent",
             "Takes a random entry. While any is unused, it spares those that were used just now.",
             {{"dimm.write_grace", Parameter::Kind::kTime, 600, 0, 1e6,
               "Eviction spares an XPLine that was used this recently.", "fitted"}});

}  // namespace
}  // namespace xpsim
