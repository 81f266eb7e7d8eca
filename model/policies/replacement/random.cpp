// Random replacement, as in a cache that knows which of its entries are valid.
#include "xpsim_policy.h"

namespace xpsim {
namespace {

class AnyEntry final : public Replacement {
 public:
  explicit AnyEntry(const Setup& setup) : random_(setup.random) {}

  int victim(const Buffer& buffer) override {
    if (!buffer.unused.empty()) return buffer.unused.back();
    return buffer.candidates[random_.below(buffer.candidates.size())];
  }

 private:
  Random& random_;
};

XPSIM_POLICY(AnyEntry, "random", "Takes an unused entry, or else any.");

}  // namespace
}  // namespace xpsim
