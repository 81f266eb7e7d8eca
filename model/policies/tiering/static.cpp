// Linux's weighted interleave alone.
#include "xpsim_policy.h"

namespace xpsim {
namespace {

class StaticPages final : public TieringPolicy {
 public:
  [[nodiscard]] PageScan scan() const override { return {}; }
  bool promotes(const HintFault& /*fault*/) override { return false; }
  std::size_t victim(const std::vector<ResidentPage>& /*candidates*/) override { return 0; }
};

XPSIM_POLICY(StaticPages, "static", "Pages stay where the weights have dealt them.");

}  // namespace
}  // namespace xpsim
