// Finds the steady rates of an endless workload from independent replications.
//
// A run is warmed up until none of its buffers is filling. Each replication then scatters the
// threads, lets them settle, and measures. The scatter of the replications gives the error. If they
// show that the run was not yet steady, they are taken again, longer.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "drivers/sampled/sample.h"
#include "drivers/sampled/workload.h"
#include "kernel/journeys.h"
#include "xpsim.h"

namespace xpsim {

struct Sampling {
  std::uint64_t seed = 1;
  double precision = 1;        ///< Multiplies what is measured.
  std::function<void()> poll;  ///< Is called every few milliseconds, and may throw.
  /// A stretch to record. The run goes on for it after the sample, from whose end it counts.
  std::optional<Interval> journeys = {};
  /// The replications then follow each other at once. That is for fits, which need no error.
  bool rough = false;
  /// Is asked now and then how many cores the sample may use. The result does not depend on it.
  std::function<int()> cores = {};
};

Sample sample(const Workload& workload, const Machine& machine, const Sampling& sampling);

}  // namespace xpsim
