// The real mapping, as the FAST 2020 study measured it.
#include "xpsim_policy.h"

namespace xpsim {
namespace {

class RoundRobin final : public Mapping {
 public:
  [[nodiscard]] int dimm(std::uint64_t /*stripe*/, int position) const override { return position; }
};

XPSIM_POLICY(RoundRobin, "round-robin", "The DIMMs take the blocks in turn.");

}  // namespace
}  // namespace xpsim
