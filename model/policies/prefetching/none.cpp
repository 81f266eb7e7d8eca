// The real DIMM is believed to read only the XPLine that it is asked for.
#include "xpsim_policy.h"

namespace xpsim {
namespace {

class NoPrefetching final : public DimmPrefetcher {
 public:
  void observe(const DimmRead& /*read*/, std::vector<std::uint64_t>& /*wanted*/) override {}
};

XPSIM_POLICY(NoPrefetching, "none", "Reads nothing ahead.");

}  // namespace
}  // namespace xpsim
