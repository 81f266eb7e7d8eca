// One machine that executes an endless workload, and can be measured for a while.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cpu/processor.h"
#include "drivers/sampled/footprint.h"
#include "drivers/sampled/generator.h"
#include "drivers/sampled/page_demand.h"
#include "drivers/sampled/steady_habits.h"
#include "drivers/sampled/steady_history.h"
#include "kernel/perfetto.h"
#include "kernel/period.h"

namespace xpsim {

/// A histogram for each operation of each group.
using Latencies = std::vector<std::vector<Histogram>>;

/// What happened while a run was measured.
struct Window {
  Window& operator+=(const Window& other);
  [[nodiscard]] double group_bytes(std::size_t group) const;

  Period period;
  std::uint64_t lines = 0;
  /// By group, thread and operation.
  std::vector<std::vector<std::vector<double>>> bytes;
};

class Run {
 public:
  /// Starts the threads at random places, with the caches and the AIT in their steady state. Those
  /// would take millions of accesses to fill, so that is done without timing.
  Run(const Workload& workload, const Machine& machine, const Footprint& footprint,
      std::uint64_t seed, const std::function<void()>& poll);

  /// Simulates at least that many loads and stores.
  void simulate(double lines);
  /// The same, and adds the times of operations to `latencies` if there are any.
  Window measure(double lines, Latencies* latencies = nullptr);
  /// Holds up each thread for a random time, as interrupts do, and gives it a new place.
  void scatter();
  /// Goes on through a stretch whose start counts from now, and records it.
  PerfettoTrace record_journeys(Interval stretch);

  /// The loads and stores that were simulated with timing.
  [[nodiscard]] std::uint64_t simulated() const { return simulated_; }
  /// Those that were passed over.
  [[nodiscard]] std::uint64_t untimed() const { return lines() - simulated_; }
  /// Where the state that it started from may not be the steady one.
  [[nodiscard]] const std::set<std::string>& caveats() const { return caveats_; }

 private:
  struct Warming {
    Core* core;
    Core::Touch touch;
  };

  void stagger();
  void spread();
  void pass_on_to(std::uint64_t way, std::size_t thread);
  void settle_pages();
  std::vector<double> measure_speeds();
  void construct_steady_state();
  void fill_caches(const std::vector<double>& shares);
  /// Goes on without timing until so many lines have entered the caches, and for so many accesses.
  void pass_over(const std::vector<double>& shares, std::uint64_t cache_lines,
                 std::uint64_t ait_accesses);
  std::vector<double> measure_shares();
  bool learn_waste();
  std::uint64_t warm(std::size_t thread, bool caches);
  void finish_warming(std::size_t keep);
  void run_until(Time time);
  [[nodiscard]] std::uint64_t lines() const;

  const Workload& workload_;
  const Footprint& footprint_;
  const std::function<void()>& poll_;
  std::deque<Generator> generators_;
  std::vector<std::size_t> group_of_;
  std::vector<int> socket_of_;
  Processor processor_;
  SteadyHistory history_;
  SteadyHabits habits_;
  std::map<int, PageDemand> demands_;  ///< On the tiered memory of each socket.
  Random random_;
  std::vector<Core*> core_of_;
  Access skipped_;  ///< The last access that was passed over.
  Ring<Warming> warmings_;
  std::set<std::string> caveats_;
  std::uint64_t misses_ = 0;  ///< Of the accesses without timing.
  Time slice_ = 100 * kNanosecond;
  std::uint64_t slices_ = 0;
  std::uint64_t warmed_ = 0;
  std::uint64_t simulated_ = 0;
  double time_per_line_ = 0;  ///< In the last call of simulate().
};

}  // namespace xpsim
