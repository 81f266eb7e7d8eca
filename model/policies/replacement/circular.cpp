// How the real read buffer chooses, as probes of it show: it is lost at once when its XPLines no
// longer fit. With many readers, an XPLine is then often gone before its last lines are asked for.
#include "xpsim_policy.h"

namespace xpsim {
namespace {

class Circular final : public Replacement {
 public:
  int victim(const Buffer& buffer) override {
    do {
      last_ = last_ + 1 < buffer.entries.size() ? last_ + 1 : 0;
    } while (buffer.entries[last_].leaving);
    return static_cast<int>(last_);
  }

 private:
  std::size_t last_ = 0;
};

XPSIM_POLICY(Circular, "circular", "Takes the entries in turn, even while others are unused.");

}  // namespace
}  // namespace xpsim
