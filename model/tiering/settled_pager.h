// The pages of a workload that has run for long, as a sample needs them. A visit finds a page in
// DRAM with the chance that the miniature found for pages as hot, and faults and swaps come at the
// miniature's rates. The swaps cost what they always do, but in a steady state they change nothing
// on balance. So a promoted page stays in DRAM only for the visit that promoted it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tiering/miniature.h"
#include "tiering/pager.h"

namespace xpsim {

class SettledPager final : public Pager {
 public:
  SettledPager(const TieringParameters& parameters, Demand demand, Seed seed, Time now);

  std::optional<Fault> touch(std::uint64_t page, Time now) override;
  [[nodiscard]] Frame frame_of(std::uint64_t page) const override;
  [[nodiscard]] const Settlement& settlement() const { return settlement_; }

 private:
  static constexpr std::uint64_t kNoPage = ~std::uint64_t{0};

  struct Visit {
    std::uint64_t page = kNoPage;
    Frame frame;
    Time ends_at = 0;
  };

  [[nodiscard]] std::size_t place_of(std::uint64_t page) const {
    return scale(page * kGoldenRatio, visits_.size());
  }
  [[nodiscard]] Frame usual_frame(std::uint64_t page) const;

  Deal deal_;
  Demand demand_;
  Settlement settlement_;
  Random random_;
  std::uint64_t key_;
  std::array<Visit, 4096> visits_;
  Time counted_until_;
  double faults_due_;
  double promotions_due_;
};

}  // namespace xpsim
