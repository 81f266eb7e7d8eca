#include "drivers/sampled/paces.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

namespace xpsim {
namespace {

constexpr int kMostPacings = 4;
/// Paces are good enough if a sample finds each within this share of what it had assumed.
constexpr double kPaceTolerance = 0.2;
/// A group may be so slow that it was not seen to move at all.
constexpr double kLeastPace = 1e-6;

bool has_habits(const Machine& machine) {
  const std::string media = machine.text("cxl.media");
  return machine.get("cxl.devices") > 0 &&
         (media == "flash" || (media == "optane" && machine.get("cxl.cached") > 0));
}

/// Returns whether all groups had about these paces already.
bool take_paces(const Sample& sample, Workload& workload) {
  std::vector<double> rates;
  int threads = 0;
  for (std::size_t group = 0; group < workload.size(); ++group) {
    const std::vector<double>& each = sample.groups[group].thread_bytes_per_second;
    rates.push_back(std::accumulate(each.begin(), each.end(), 0.0));
    threads += workload[group].count;
  }
  const double mean = std::accumulate(rates.begin(), rates.end(), 0.0) / threads;
  bool steady = true;
  for (std::size_t group = 0; mean > 0 && group < workload.size(); ++group) {
    const double pace = std::max(rates[group] / workload[group].count / mean, kLeastPace);
    steady &= std::abs(pace / workload[group].pace - 1) < kPaceTolerance;
    workload[group].pace = pace;
  }
  return steady;
}

}  // namespace

Workload paced(Workload workload, const Machine& machine,
               const std::function<Sample(const Workload&)>& short_sample) {
  if (workload.size() < 2 || !has_habits(machine)) return workload;
  for (int round = 0; round < kMostPacings; ++round) {
    if (take_paces(short_sample(workload), workload)) break;
  }
  return workload;
}

}  // namespace xpsim
