// Runs an endless workload until its rate is steady.
//
// The caches and the AIT would take millions of accesses to fill, so their steady state is built
// without timing. A timed warm-up fills the queues. Then the run goes on in batches until the
// standard error of each group's rate is small, or its length reaches a limit.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "drivers/sampled/workload.h"
#include "kernel/histogram.h"
#include "xpsim.h"

namespace xpsim {

struct GroupSample {
  std::vector<double> thread_bytes_per_second;
  std::vector<double> operations_per_second;
  std::vector<Histogram> latencies;  ///< For each operation.
};

struct Sample {
  std::vector<GroupSample> groups;
  std::vector<Statistic> statistics;
  Time duration = 0;
  std::uint64_t lines = 0;
  std::uint64_t warm_up_lines = 0;  ///< Simulated with timing before the measurement.
  double relative_error = 0;
};

struct Sampling {
  std::uint64_t seed = 1;
  double precision = 1;        ///< Multiplies the length of the run.
  std::function<void()> poll;  ///< Is called every few milliseconds, and may throw.
};

Sample sample(const Workload& workload, const Machine& machine, const Sampling& sampling);

}  // namespace xpsim
