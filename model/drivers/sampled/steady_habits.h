// The habits of a sampled workload, from the rates at which it uses its lines.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "drivers/sampled/ages.h"
#include "drivers/sampled/traffic.h"
#include "kernel/habits.h"
#include "system/topology.h"
#include "tiering/deal.h"

namespace xpsim {

class SteadyHabits final : public Habits {
 public:
  /// Becomes the topology's habits.
  SteadyHabits(const Workload& workload, const Machine& machine, Topology& topology,
               std::uint64_t seed);

  [[nodiscard]] double age(const Line& asked) const override;
  [[nodiscard]] std::vector<Rival> rivals(const Line& line, int ways) const override;
  [[nodiscard]] std::vector<Rewriting> rewritings(Memory memory, int home,
                                                  std::uint64_t line_bytes) const override;

 private:
  /// Neighbours among a set's lines whose ages have one distribution. They are drawn from the
  /// youngest on, so the others cost nothing.
  struct Stratum {
    const Traffic* traffic;
    EvenAges even;
    const ScatteredAges* scattered;  ///< Takes the place of `even`.
    std::int64_t first;              ///< In periods from the line that is asked for.
    std::int64_t count;
    std::int64_t turn;  ///< Which of them is the youngest.
    std::int64_t drawn = 0;
    double share = 0;  ///< The quantile of the last draw.
    double age = 0;

    void draw(Random& random);
  };

  /// The share of the traffic's pages that lie in that memory.
  [[nodiscard]] double share_in(const Traffic& traffic, Memory memory, int home) const;
  /// The line in the traffic's own addresses, if that reaches the line's memory.
  [[nodiscard]] std::optional<Line> seen_by(const Traffic& traffic, Line line) const;
  void add_strata(const Traffic& traffic, const Line& line, Random& random,
                  std::vector<Stratum>& strata) const;

  const Topology& topology_;
  std::uint64_t seed_;
  Deal deal_;
  Memory slow_tier_;
  std::vector<Traffic> traffic_;
  double time_in_caches_ = 0;
  /// Each is worked out when a cache first needs it.
  mutable std::map<std::tuple<const Traffic*, std::uint64_t, Retention>, ScatteredAges> scattered_;
};

}  // namespace xpsim
