// What a sampled run finds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernel/histogram.h"
#include "kernel/perfetto.h"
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
  std::uint64_t warm_up_lines = 0;  ///< Simulated with timing, but not measured.
  double relative_error = 0;
  std::vector<std::string> caveats;  ///< Where the sample may not stand for a whole run.
  std::optional<PerfettoTrace> journeys;
};

}  // namespace xpsim
