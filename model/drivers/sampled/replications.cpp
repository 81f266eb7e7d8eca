#include "drivers/sampled/replications.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace xpsim {
namespace {

constexpr double kSteadyDrift = 0.01;
/// One replication in twenty may stray by a few percent, as when two threads meet on a DIMM. A
/// sample that has none of those scatters too little, so this much is added to each replication.
constexpr double kUnseenScatter = 0.008;
/// Those that stray are nearly always slow ones, so a scatter is more often too small than too
/// large.
constexpr double kSkew = 1.2;
/// What each thread has to do in a replication, where faster threads decide how long that lasts.
constexpr double kFewestLines = 16;
constexpr double kFewestDelays = 4;

/// The mean time for which one of the group's operations waits.
double delay_of(const Group& group) {
  double delay = 0;
  double weight = 0;
  for (const Operation& operation : group.operations) {
    weight += operation.weight;
    for (const Step& step : operation.steps) delay += operation.weight * double(step.delay);
  }
  return delay / weight;
}

constexpr double kTrickle = 0.05;

double share_of_bytes(const Window& window, std::size_t group) {
  double all = 0;
  for (std::size_t other = 0; other < window.bytes.size(); ++other) {
    all += window.group_bytes(other);
  }
  return window.group_bytes(group) / all;
}

/// Whether a group keeps a pace of its own, and moves only a small share of all bytes. A sample has
/// few of its operations, so their number scatters, but that says nothing about the run.
bool trickles(const Workload& workload, const Window& window, std::size_t group) {
  return workload[group].operations.front().period > 0 && share_of_bytes(window, group) < kTrickle;
}

}  // namespace

Replications::Replications(const Workload& workload)
    : workload_(&workload), rates_(workload.size()) {
  for (const Group& group : workload) latencies_.emplace_back(group.operations.size());
}

void Replications::measure(Run& run, double lines) {
  const Window first = run.measure(lines / 2, &latencies_);
  const Window second = run.measure(lines / 2, &latencies_);
  Window whole = first;
  whole += second;
  for (std::size_t group = 0; group < rates_.size(); ++group) {
    rates_[group].bytes_per_time.add(whole.group_bytes(group), double(whole.period.duration()));
    const double early = first.group_bytes(group) / double(first.period.duration());
    const double late = second.group_bytes(group) / double(second.period.duration());
    rates_[group].drift.add(late - early, (early + late) / 2);
  }
  for (const Report::Backlog& backlog : whole.period.counters.backlogs()) {
    kept_[backlog.name].add(backlog.held, backlog.entered);
  }
  total_ += whole;
  ++count_;
}

Replications& Replications::operator+=(const Replications& later) {
  for (std::size_t group = 0; group < rates_.size(); ++group) {
    rates_[group].bytes_per_time += later.rates_[group].bytes_per_time;
    rates_[group].drift += later.rates_[group].drift;
    for (std::size_t operation = 0; operation < latencies_[group].size(); ++operation) {
      latencies_[group][operation] += later.latencies_[group][operation];
    }
  }
  for (const auto& [name, kept] : later.kept_) kept_[name] += kept;
  total_ += later.total_;
  count_ += later.count_;
  return *this;
}

double Replications::relative_error() const {
  double largest = 0;
  for (std::size_t group = 0; group < rates_.size(); ++group) {
    if (trickles(*workload_, total_, group)) continue;
    const auto& [rate, drift] = rates_[group];
    if (rate.value() == 0) return 1;
    // Replications may agree by luck. They cannot truly agree much better than their halves.
    const double scatter = std::max(rate.error() / rate.value(), drift.error() / 3);
    // Another seed might find such a drift clear, measure for longer, and so get another rate.
    const double likely_drift = std::max(0.0, std::abs(drift.value()) - 1.5 * drift.error());
    // The rate of a group that keeps its pace is known, so its scatter only blurs the total.
    const double weight = keeps_pace(group) ? share_of_bytes(total_, group) : 1;
    largest = std::max(largest, weight * std::hypot(kSkew * scatter, 2 * likely_drift));
  }
  largest =
      std::max(largest, total_.period.counters.stall_luck() / double(total_.period.duration()));
  return std::hypot(largest, kUnseenScatter / std::sqrt(count_));
}

std::optional<std::string> Replications::unsteadiness() const {
  for (std::size_t number = 0; rates_.size() > 1 && number < rates_.size(); ++number) {
    if (trickles(*workload_, total_, number) || !hardly_ran(number)) continue;
    return "group " + std::to_string(number + 1) + " had hardly run";
  }
  for (const auto& [name, kept] : kept_) {
    if (kept.value() > 0 && kept.exceeds(kSteadyBacklog)) return name + " had not filled";
  }
  for (std::size_t group = 0; group < rates_.size(); ++group) {
    const Rate& rate = rates_[group];
    if (!rate.drift.exceeds(kSteadyDrift) || trickles(*workload_, total_, group)) continue;
    return rate.drift.value() > 0 ? "the rate was still rising" : "the rate was still falling";
  }
  return std::nullopt;
}

bool Replications::keeps_pace(std::size_t group) const {
  const Histogram& times = latencies_[group].front();
  const Time period = (*workload_)[group].operations.front().period;
  return times.count() > 0 && times.mean() * kNanosecond < double(period);
}

bool Replications::hardly_ran(std::size_t number) const {
  const Group& group = (*workload_)[number];
  double size = kLineBytes;  // A smaller access counts as a line.
  for (const Operation& operation : group.operations) size = std::min(size, bytes_of(operation));
  return total_.group_bytes(number) < kFewestLines * size * group.count * count_ ||
         double(total_.period.duration()) < kFewestDelays * delay_of(group) * count_;
}

Sample Replications::pooled() const {
  Sample sample;
  sample.statistics = total_.period.statistics();
  sample.duration = total_.period.duration();
  sample.lines = total_.lines;
  sample.relative_error = relative_error();
  const double seconds = static_cast<double>(sample.duration) * 1e-12;
  for (std::size_t number = 0; number < rates_.size(); ++number) {
    const std::vector<Operation>& operations = (*workload_)[number].operations;
    GroupSample& group = sample.groups.emplace_back();
    group.latencies = latencies_[number];
    group.operations_per_second.resize(operations.size());
    for (const std::vector<double>& bytes : total_.bytes[number]) {
      group.thread_bytes_per_second.push_back(std::reduce(bytes.begin(), bytes.end()) / seconds);
      for (std::size_t index = 0; index < operations.size(); ++index) {
        group.operations_per_second[index] += bytes[index] / bytes_of(operations[index]) / seconds;
      }
    }
  }
  return sample;
}

}  // namespace xpsim
