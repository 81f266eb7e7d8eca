// Linux's memory tiering (kernel.numa_balancing = 2), with the defaults of kernel/sched/fair.c.
// Linux also adapts the scan's period and the threshold as it goes; here both stay as they are set.
#include <algorithm>

#include "xpsim_policy.h"

namespace xpsim {
namespace {

class Promotion final : public TieringPolicy {
 public:
  explicit Promotion(const Setup& setup)
      : scan_{static_cast<std::uint64_t>(setup.get("promotion.scan_size")),
              static_cast<Time>(setup.get("promotion.scan_period") * kNanosecond)},
        threshold_(static_cast<Time>(setup.get("promotion.hot_threshold") * kNanosecond)),
        time_per_page_(kOneSecond * 4096.0 / setup.get("promotion.rate_limit")) {}

  [[nodiscard]] PageScan scan() const override { return scan_; }

  bool promotes(const HintFault& fault) override {
    if (fault.latency >= threshold_ || fault.now < allowed_at_) return false;
    // What the limit leaves unused is saved up for a second.
    allowed_at_ = std::max(allowed_at_, fault.now - kOneSecond) +
                  static_cast<Time>(fault.pages * time_per_page_);
    return true;
  }

  std::size_t victim(const std::vector<ResidentPage>& candidates) override {
    const auto coldest = std::max_element(
        candidates.begin(), candidates.end(),
        [](const ResidentPage& one, const ResidentPage& other) { return one.idle < other.idle; });
    return coldest - candidates.begin();
  }

 private:
  static constexpr Time kOneSecond = 1'000'000'000 * kNanosecond;

  PageScan scan_;
  Time threshold_;
  double time_per_page_;
  Time allowed_at_ = 0;
};

XPSIM_POLICY(Promotion, "promotion",
             "As in Linux: a page that is used soon after the scan unmapped it moves to DRAM, and "
             "the candidate that has been idle longest leaves.",
             {{"promotion.scan_size", Parameter::Kind::kSize, 0x1p28, 0x1p12, 0x1p40,
               "Bytes of the slow tier that are unmapped in each period.", "published"},
              {"promotion.scan_period", Parameter::Kind::kTime, 1e9, 1e3, 1e12,
               "That period. No page is unmapped twice in it.", "published"},
              {"promotion.hot_threshold", Parameter::Kind::kTime, 1e9, 0, 1e12,
               "A page is hot if it is used within this time of being unmapped.", "published"},
              {"promotion.rate_limit", Parameter::Kind::kSize, 0x1p36, 0x1p20, 0x1p40,
               "Bytes that may be promoted in a second.", "published"}});

}  // namespace
}  // namespace xpsim
