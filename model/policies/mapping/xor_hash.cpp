// Upper address bits decide where each stripe starts, as in many DRAM controllers. A stride of
// whole stripes then spreads over all DIMMs instead of landing on one.
#include "xpsim_policy.h"

namespace xpsim {
namespace {

class XorHash final : public Mapping {
 public:
  explicit XorHash(const Setup& setup) : dimms_(setup.dimms) {
    while (1 << bits_ < dimms_) ++bits_;
    power_of_two_ = 1 << bits_ == dimms_;
    // A wide hash leaves each remainder about equally often.
    if (!power_of_two_) bits_ = 11;
  }

  [[nodiscard]] int dimm(std::uint64_t stripe, int position) const override {
    int hash = 0;
    for (; bits_ > 0 && stripe != 0; stripe >>= bits_) {
      hash ^= static_cast<int>(stripe & ((1U << bits_) - 1));
    }
    // With six DIMMs, say, an XOR could name a seventh, so there the hash rotates the stripe.
    return power_of_two_ ? position ^ hash : (position + hash) % dimms_;
  }

 private:
  int dimms_;
  int bits_ = 0;
  bool power_of_two_;
};

XPSIM_POLICY(XorHash, "xor", "An XOR of the upper address bits reorders the DIMMs of each stripe.");

}  // namespace
}  // namespace xpsim
