// How the real controller is believed to admit writes; a hypothesis that fits the measurements.
// The longer the backlog, the further apart the lines of an XPLine reach their DIMM.
#include "xpsim_policy.h"

namespace xpsim {
namespace {

class Overtaking final : public Scheduler {
 public:
  explicit Overtaking(const Setup& setup)
      : random_(setup.random), disorder_(setup.get("controller.write_disorder")) {}

  std::size_t pick(WriteQueue& waiting) override {
    if (!waiting.has_room(0)) return kWait;
    // The first write is admitted. A random one of the oldest others is moved up to be the next
    // first, and while its WPQ is full, no other write is admitted.
    const double rivals = disorder_ * static_cast<double>(waiting.size() - 1);
    const auto overtaken = static_cast<std::size_t>(random_.uniform() * rivals);
    if (overtaken > 0) waiting.swap(1, 1 + overtaken);
    return 0;
  }

 private:
  Random& random_;
  double disorder_;
};

XPSIM_POLICY(Overtaking, "overtaking", "Admits a random one of the oldest writes.",
             {{"controller.write_disorder", Parameter::Kind::kReal, 0.33, 0, 1,
               "A freed WPQ entry goes to any write in this oldest share of those that wait.",
               "fitted"}});

}  // namespace
}  // namespace xpsim
