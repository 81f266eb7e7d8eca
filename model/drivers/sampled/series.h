// Replications that follow each other on one machine. A sample may have several such series, which
// share nothing and so can run on different cores.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "drivers/sampled/footprint.h"
#include "drivers/sampled/replications.h"
#include "drivers/sampled/run.h"

namespace xpsim {

/// What all series of a sample have in common. Lengths are in loads and stores of 64 B.
struct Recipe {
  const Workload& workload;
  Machine machine;
  Footprint footprint;
  bool rough;  ///< See Sampling.
  double threads = 0;
  double settling = 0;
  double measuring = 0;
};

class Series {
 public:
  Series(const Recipe& recipe, std::uint64_t seed, const std::function<void()>& poll)
      : recipe_(recipe), seeds_(seed), poll_(poll) {}

  /// It stops waiting for buffers to fill once it has spent that much more.
  void allow(double lines) { limit_ = spent() + lines; }
  /// A new machine, run until none of its buffers is filling any more.
  void start();
  void replicate(int count, Replications& into);

  /// These two need a start.
  Run& run() { return *run_; }  // NOLINT(bugprone-unchecked-optional-access)
  /// What the last start took, in timed accesses.
  [[nodiscard]] double start_cost() const { return start_cost_; }

  /// The timed accesses of all its machines.
  [[nodiscard]] double spent() const {
    return double(spent_before_ + (run_ ? run_->simulated() : 0));
  }
  /// The buffer that it has stopped waiting for, or null.
  [[nodiscard]] const char* unfilled() const { return unfilled_; }

 private:
  void forget_last_replication();

  const Recipe& recipe_;
  Random seeds_;
  const std::function<void()>& poll_;
  std::optional<Run> run_;
  bool fresh_ = false;  ///< Nothing has been measured on the machine.
  double start_cost_ = 0;
  std::uint64_t spent_before_ = 0;
  double limit_ = 0;
  const char* unfilled_ = nullptr;
};

}  // namespace xpsim
