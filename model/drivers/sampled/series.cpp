#include "drivers/sampled/series.h"

#include <algorithm>

namespace xpsim {
namespace {

/// An access without timing costs about this share of a timed one.
constexpr double kUntimedCost = 0.2;
/// Less than this many entries more in a kind of buffer is chance.
constexpr double kFewEntries = 32;

const char* filling_buffer(const Window& window) {
  for (const auto& [name, held, entered] : window.period.counters.backlogs()) {
    if (held > std::max(kFewEntries, kSteadyBacklog * entered)) return name;
  }
  return nullptr;
}

}  // namespace

void Series::start() {
  if (run_) spent_before_ += run_->simulated();
  Run& run =
      run_.emplace(recipe_.workload, recipe_.machine, recipe_.footprint, seeds_.next(), poll_);
  run.simulate(recipe_.settling / 2);
  for (double length = recipe_.settling / 2;; length = double(run.simulated()) / 2) {
    const char* filling = filling_buffer(run.measure(length));
    if (filling == nullptr) break;
    if (spent() > limit_) {
      unfilled_ = filling;
      break;
    }
  }
  start_cost_ = double(run.simulated()) + kUntimedCost * double(run.untimed());
  fresh_ = true;
}

void Series::replicate(int count, Replications& into) {
  if (!run_) start();
  for (; count > 0; --count) {
    if (!fresh_ && !recipe_.rough) forget_last_replication();
    fresh_ = false;
    into.measure(run(), recipe_.measuring);
  }
}

void Series::forget_last_replication() {
  if (recipe_.footprint.remembers_places) {
    start();
  } else if (recipe_.threads > 1) {
    run().scatter();
    run().simulate(recipe_.settling);
  }
}

}  // namespace xpsim
