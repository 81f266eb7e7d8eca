#include "drivers/sampled/sampler.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "drivers/sampled/footprint.h"
#include "drivers/sampled/paces.h"
#include "drivers/sampled/replications.h"
#include "drivers/sampled/series.h"
#include "drivers/sampled/side_by_side.h"

namespace xpsim {
namespace {

// At precision 1. Lengths are in loads and stores of 64 B.
constexpr double kReplications = 16;
constexpr double kFewestReplications = 8;
constexpr double kFewestAtLowPrecision = 4;
constexpr double kShortestSettling = 2000;
constexpr double kShortestMeasurement = 6000;
constexpr double kLongestCycle = 6e5;
/// What a sample may cost in order to be true.
constexpr double kBudget = 6e6;
/// An error that it tries to reach, and the most that it spends on that.
struct Aim {
  double error, lines, replications;
};
/// A large error is worth more work.
constexpr std::array<Aim, 3> kAims{{{0.007, 1.5e6, 64}, {0.013, 3.5e6, 128}, {0.02, kBudget, 128}}};

// Where convoys matter, these multiply a replication's two parts. Settling grows most, since it is
// the start that misleads.
constexpr double kSettlingOfConvoys = 6;
constexpr double kMeasuringOfConvoys = 1.5;
/// About how many times as much such a replication costs.
constexpr double kCostOfConvoys = 4;

// A further series lets a further core work, but needs a machine of its own.
/// The share by which those machines may add to the cost.
constexpr double kCostOfSeries = 0.05;
/// What it costs to build a machine, in timed accesses.
constexpr double kBuildingCost = 2000;
/// A new machine is a little fast, until its threads have had time to crowd together.
constexpr int kShortestSeries = 8;
constexpr int kMostSeries = 64;

class Sampler {
 public:
  Sampler(const Workload& workload, const Machine& machine, const Sampling& sampling)
      : sampling_(sampling),
        recipe_{workload, machine, {workload, machine, sampling.precision}, sampling.rough},
        footprint_(recipe_.footprint),
        first_(recipe_, sampling.seed, sampling.poll),
        seeds_(~sampling.seed),
        generosity_(std::max(sampling.precision, 1.0)) {
    recipe_.machine.set("cache.size", std::to_string(footprint_.cache_size));
    for (const Group& group : workload) recipe_.threads += group.count;
    const double cycle = std::min(double(footprint_.cycle_lines), kLongestCycle * generosity_);
    const auto turn = static_cast<double>(footprint_.turn_lines);
    const auto window = static_cast<double>(footprint_.window_lines);
    // A low precision saves on measuring, but not on the settling that fills the buffers.
    const double longer = std::sqrt(generosity_);
    replications_ = std::max(kFewestAtLowPrecision, kReplications * sampling.precision / longer);
    const double scale = sampling.precision * kReplications / replications_;
    recipe_.settling = std::max(longer * (kShortestSettling + 1.5 * (window + turn)), cycle / 2);
    recipe_.measuring =
        std::max({std::max(scale, 0.25) * (kShortestMeasurement + 1.5 * turn), 2 * window, cycle});
  }

  Sample take() {
    first_.allow(budget());
    first_.start();
    Replications replications = replicate();
    while (replications.unsteadiness() && affords(3)) {
      recipe_.settling *= 3;
      recipe_.measuring *= 3;
      settles_slowly_ = true;
      replications = replicate();
    }

    Sample sample = replications.pooled();
    sample.warm_up_lines = static_cast<std::uint64_t>(spent()) - sample.lines;
    sample.caveats.assign(first_.run().caveats().begin(), first_.run().caveats().end());
    if (const std::optional<std::string> doubt = unsteadiness(replications)) {
      sample.caveats.push_back("When the sample ended, " + *doubt +
                               ", so a whole run may differ by more than the stated error. "
                               "A higher precision allows a longer sample.");
    }
    if (sampling_.journeys) sample.journeys = first_.run().record_journeys(*sampling_.journeys);
    return sample;
  }

 private:
  /// What a series leaves behind, once its machine is gone.
  struct Findings {
    Replications replications;
    std::uint64_t seed;
    double spent = 0;
    const char* unfilled = nullptr;
  };

  [[nodiscard]] std::optional<std::string> unsteadiness(const Replications& replications) const {
    if (double(footprint_.cycle_lines) > recipe_.measuring) {
      return "the threads had not been through one whole operation";
    }
    if (footprint_.ait_stays_cold) return "the AIT caches had not filled";
    if (const char* buffer = unfilled_ != nullptr ? unfilled_ : first_.unfilled()) {
      return std::string(buffer) + " had not filled";
    }
    return replications.unsteadiness();
  }

  /// Costly replications are fewer. Noisy ones are more, unless the sample is meant to be cheap.
  Replications replicate() {
    Replications replications(recipe_.workload);
    double fewest = first_round(budget());
    go_on_to(fewest, replications);
    if (sampling_.precision >= 1 && !replications.unsteadiness()) {
      if (too_short_for_convoys(replications)) {
        recipe_.settling *= kSettlingOfConvoys;
        recipe_.measuring *= kMeasuringOfConvoys;
        replications = Replications(recipe_.workload);
        fewest = first_round(kAims.front().lines * generosity_);
        go_on_to(fewest, replications);
      }
      // The number is fixed now. To stop as soon as the error looks small would understate it.
      go_on_to(needed_from_aim(0, fewest, replications), replications);
      // The first few can hide how noisy a point is, so an error that stays large gets one more go.
      go_on_to(needed_from_aim(1, replications.count(), replications), replications);
    }
    return replications;
  }

  /// Convoys form and dissolve more slowly than a replication lasts. If they make the replications
  /// differ, more of the same length would only make a false mean look sure.
  [[nodiscard]] bool too_short_for_convoys(const Replications& replications) const {
    if (!footprint_.convoys || recipe_.threads == 1 || recipe_.rough || settles_slowly_)
      return false;
    return replications.relative_error() * std::sqrt(generosity_) > kAims.front().error &&
           affords(kCostOfConvoys);
  }

  /// The replications that this aim and the later ones ask for, given the scatter of those taken.
  [[nodiscard]] double needed_from_aim(std::size_t first, double taken,
                                       const Replications& replications) const {
    const double variance = std::pow(replications.relative_error(), 2) * generosity_;
    double wanted = 0;
    for (std::size_t aim = first; aim < kAims.size(); ++aim) {
      const auto& [error, lines, count] = kAims[aim];
      const double most = replications_ * count / kReplications;
      const double needed = taken * variance / (error * error);
      wanted = std::max(wanted, std::min({most, needed, lines * generosity_ / cost()}));
    }
    return wanted;
  }

  /// Deals the missing replications to series, and pools them in the order of the series.
  void go_on_to(double wanted, Replications& replications) {
    const int missing = static_cast<int>(std::ceil(wanted)) - replications.count();
    if (missing <= 0) return;
    const int count = series_for(missing);
    const double allowance = (budget() - spent()) / count;
    std::vector<Findings> others;
    for (int number = 1; number < count; ++number) {
      others.push_back({Replications(recipe_.workload), seeds_.next()});
    }
    first_.allow(allowance);
    const int cores = count > 1 && sampling_.cores ? sampling_.cores() : 1;
    side_by_side(count, cores, sampling_.poll, [&](int turn, const Poll& poll) {
      // The first series keeps its machine, so one core saves memory by leaving it for last. Among
      // several it must stay with the calling thread, whose poll it has.
      const int number = cores > 1 ? turn : count - 1 - turn;
      const int share = (missing + count - 1 - number) / count;
      if (number == 0) return first_.replicate(share, replications);
      Findings& findings = others[number - 1];
      Series series(recipe_, findings.seed, poll);
      series.allow(allowance);
      series.replicate(share, findings.replications);
      findings.spent = series.spent();
      findings.unfilled = series.unfilled();
    });
    for (const Findings& findings : others) {
      replications += findings.replications;
      spent_by_others_ += findings.spent;
      if (findings.unfilled != nullptr) unfilled_ = findings.unfilled;
    }
  }

  /// It must not depend on the cores, or the result would. A power of two suits most computers.
  [[nodiscard]] int series_for(int replications) const {
    if (recipe_.rough) return 1;
    if (footprint_.remembers_places) return std::min(replications, kMostSeries);
    // Only the first machine has run for long enough.
    if (footprint_.matures || settles_slowly_ || first_.unfilled() != nullptr) return 1;
    // A new machine's warm-up takes the place of the settling before one replication.
    const double saved = cost() - recipe_.measuring;
    const double each = kBuildingCost + std::max(0.0, first_.start_cost() - saved);
    const double affordable = 1 + kCostOfSeries * replications * cost() / each;
    const int most = std::min(replications / kShortestSeries, kMostSeries);
    int count = 1;
    while (2 * count <= std::min<double>(most, affordable)) count *= 2;
    return count;
  }

  /// The replications to start with, if they are to take about that many accesses at most.
  [[nodiscard]] double first_round(double lines) const {
    return std::min(replications_, std::max(kFewestReplications, lines / cost()));
  }
  /// Whether the budget has room for a few replications that cost so many times as much.
  [[nodiscard]] bool affords(double times) const {
    return spent() + times * first_round(0) * cost() < budget();
  }
  /// Of one replication.
  [[nodiscard]] double cost() const {
    if (footprint_.remembers_places) {
      return recipe_.measuring + std::max(first_.start_cost(), recipe_.settling);
    }
    const auto pauses = double(footprint_.turn_lines + footprint_.cycle_lines) / 2;
    return recipe_.measuring + (recipe_.threads > 1 ? recipe_.settling + pauses : 0);
  }
  [[nodiscard]] double spent() const { return first_.spent() + spent_by_others_; }
  [[nodiscard]] double budget() const { return kBudget * generosity_; }

  const Sampling& sampling_;
  Recipe recipe_;
  const Footprint& footprint_;
  Series first_;       ///< The only one that keeps its machine to the end.
  Random seeds_;       ///< Of the others.
  double generosity_;  ///< Multiplies the budgets.
  double replications_;
  bool settles_slowly_ = false;
  double spent_by_others_ = 0;
  const char* unfilled_ = nullptr;  ///< In one of the others.
};

}  // namespace

Sample sample(const Workload& workload, const Machine& machine, const Sampling& sampling) {
  check(workload, machine);
  constexpr double kPacingPrecision = 0.1;
  Sampling brief = sampling;
  brief.precision = std::min(sampling.precision, kPacingPrecision);
  brief.journeys.reset();
  brief.rough = true;
  const auto short_sample = [&](const Workload& trial) {
    return Sampler(trial, machine, brief).take();
  };
  return Sampler(paced(workload, machine, short_sample), machine, sampling).take();
}

}  // namespace xpsim
