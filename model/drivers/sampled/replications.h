// Pools the measurements of a sample. Each replication is measured in two halves: the scatter
// between replications gives the error, and a difference between the halves shows a drift.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "drivers/sampled/ratio.h"
#include "drivers/sampled/run.h"
#include "drivers/sampled/sample.h"

namespace xpsim {

/// A buffer that keeps more than this share of what enters it is still filling.
constexpr double kSteadyBacklog = 0.005;

class Replications {
 public:
  explicit Replications(const Workload& workload);

  void measure(Run& run, double lines);
  Replications& operator+=(const Replications& later);

  [[nodiscard]] int count() const { return count_; }
  /// The standard error of the least steady group's rate, over that rate.
  [[nodiscard]] double relative_error() const;
  /// What shows that the measurements began too early, if anything does.
  [[nodiscard]] std::optional<std::string> unsteadiness() const;
  [[nodiscard]] Sample pooled() const;

 private:
  struct Rate {
    Ratio bytes_per_time;
    Ratio drift;  ///< From the first half to the second, as a share.
  };

  [[nodiscard]] bool hardly_ran(std::size_t number) const;
  /// Whether its operations have a period, and take less than that.
  [[nodiscard]] bool keeps_pace(std::size_t group) const;

  const Workload* workload_;
  int count_ = 0;
  Window total_;
  Latencies latencies_;
  std::vector<Rate> rates_;            ///< For each group.
  std::map<std::string, Ratio> kept_;  ///< For each kind of buffer, of what entered it.
};

}  // namespace xpsim
