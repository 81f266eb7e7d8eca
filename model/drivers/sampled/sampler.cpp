#include "drivers/sampled/sampler.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "drivers/sampled/footprint.h"
#include "drivers/sampled/replications.h"
#include "drivers/sampled/run.h"

namespace xpsim {
namespace {

// At precision 1. Lengths are in loads and stores of 64 B.
constexpr double kReplications = 16;
constexpr double kFewestReplications = 8;
constexpr double kFewestAtLowPrecision = 4;
constexpr double kMostReplications = 64;
constexpr double kShortestSettling = 2000;
constexpr double kShortestMeasurement = 6000;
constexpr double kLongestCycle = 6e5;
/// What a sample may cost in order to be true.
constexpr double kBudget = 6e6;
/// Errors that it tries to reach, and what each may cost. A large error is worth more work.
constexpr std::array<std::pair<double, double>, 2> kAims{{{0.007, 1.5e6}, {0.013, 3e6}}};
/// An access without timing costs about this share of a timed one.
constexpr double kUntimedCost = 0.2;

/// Less than this many entries more in a kind of buffer is chance.
constexpr double kFewEntries = 32;

class Sampler {
 public:
  Sampler(const Workload& workload, const Machine& machine, const Sampling& sampling)
      : workload_(workload),
        machine_(machine),
        sampling_(sampling),
        footprint_(workload, machine, sampling.precision),
        seeds_(sampling.seed),
        generosity_(std::max(sampling.precision, 1.0)) {
    machine_.set("cache.size", std::to_string(footprint_.cache_size));
    for (const Group& group : workload) threads_ += group.count;
    const double cycle = std::min(double(footprint_.cycle_lines), kLongestCycle * generosity_);
    const auto turn = static_cast<double>(footprint_.turn_lines);
    const auto window = static_cast<double>(footprint_.window_lines);
    // A low precision saves on measuring, but never on the settling that makes a sample true.
    const double longer = std::sqrt(generosity_);
    replications_ = std::max(kFewestAtLowPrecision, kReplications * sampling.precision / longer);
    const double scale = sampling.precision * kReplications / replications_;
    settling_ = std::max(longer * (kShortestSettling + 1.5 * (window + turn)), cycle / 2);
    measuring_ =
        std::max({std::max(scale, 0.25) * (kShortestMeasurement + 1.5 * turn), 2 * window, cycle});
  }

  Sample take() {
    start_run();
    Replications replications = replicate();
    while (replications.unsteadiness() &&
           spent() + 3 * std::min(replications_, kFewestReplications) * cost() < budget()) {
      settling_ *= 3;
      measuring_ *= 3;
      replications = replicate();
    }
    if (!unsteadiness_) unsteadiness_ = replications.unsteadiness();
    if (footprint_.ait_stays_cold) unsteadiness_ = "the AIT caches had not filled";
    if (double(footprint_.cycle_lines) > measuring_) {
      unsteadiness_ = "the threads had not been through one whole operation";
    }

    Sample sample = replications.pooled();
    sample.warm_up_lines = static_cast<std::uint64_t>(spent()) - sample.lines;
    sample.caveats.assign(run_->caveats().begin(), run_->caveats().end());
    if (unsteadiness_) {
      sample.caveats.push_back("When the sample ended, " + *unsteadiness_ +
                               ", so a whole run may differ by more than the stated error. "
                               "A higher precision allows a longer sample.");
    }
    if (sampling_.journeys && run_) sample.journeys = run_->record_journeys(*sampling_.journeys);
    return sample;
  }

 private:
  /// A new machine, run until none of its buffers is filling any more.
  void start_run() {
    if (run_) spent_before_ += run_->simulated();
    run_.emplace(workload_, machine_, footprint_, seeds_.next(), sampling_.poll);
    run_->simulate(settling_ / 2);
    for (double length = settling_ / 2;; length = double(run_->simulated()) / 2) {
      const char* filling = filling_buffer(run_->measure(length));
      if (filling == nullptr) break;
      if (spent() > budget()) {
        unsteadiness_ = std::string(filling) + " had not filled";
        break;
      }
    }
    start_cost_ = double(run_->simulated()) + kUntimedCost * double(run_->untimed());
    fresh_ = true;
  }

  static const char* filling_buffer(const Window& window) {
    for (const auto& [name, held, entered] : window.period.counters.backlogs()) {
      if (held > std::max(kFewEntries, kSteadyBacklog * entered)) return name;
    }
    return nullptr;
  }

  /// Costly replications are fewer. Noisy ones are more, unless the sample is meant to be cheap.
  Replications replicate() {
    const double fewest = std::min(replications_, std::max(kFewestReplications, budget() / cost()));
    const double most = replications_ * kMostReplications / kReplications;
    Replications replications(workload_);
    const auto go_on_to = [&](double count) {
      while (replications.count() < count) {
        if (!std::exchange(fresh_, false)) start_anew();
        replications.measure(*run_, measuring_);
      }
    };
    go_on_to(fewest);
    // The number is fixed now. To stop as soon as the error looks small would understate it.
    if (sampling_.precision >= 1 && !replications.unsteadiness()) {
      const double variance = std::pow(replications.relative_error(), 2) * generosity_;
      for (const auto& [error, lines] : kAims) {
        go_on_to(
            std::min({most, fewest * variance / (error * error), lines * generosity_ / cost()}));
      }
    }
    return replications;
  }

  /// Makes the next replication independent of the last.
  void start_anew() {
    if (sampling_.rough) return;
    if (footprint_.remembers_places) {
      start_run();
      fresh_ = false;
    } else if (threads_ > 1) {
      run_->scatter();
      run_->simulate(settling_);
    }
  }

  /// Of one replication.
  [[nodiscard]] double cost() const {
    if (footprint_.remembers_places) return measuring_ + std::max(start_cost_, settling_);
    const auto pauses = double(footprint_.turn_lines + footprint_.cycle_lines) / 2;
    return measuring_ + (threads_ > 1 ? settling_ + pauses : 0);
  }
  [[nodiscard]] double spent() const { return double(spent_before_ + run_->simulated()); }
  [[nodiscard]] double budget() const { return kBudget * generosity_; }

  const Workload& workload_;
  Machine machine_;
  const Sampling& sampling_;
  Footprint footprint_;
  Random seeds_;
  double generosity_;  ///< Multiplies the budgets.
  double threads_ = 0;
  double replications_;
  double settling_;
  double measuring_;

  std::optional<Run> run_;
  bool fresh_ = false;
  double start_cost_ = 0;
  std::uint64_t spent_before_ = 0;
  std::optional<std::string> unsteadiness_;
};

}  // namespace

Sample sample(const Workload& workload, const Machine& machine, const Sampling& sampling) {
  check(workload, machine);
  return Sampler(workload, machine, sampling).take();
}

}  // namespace xpsim
