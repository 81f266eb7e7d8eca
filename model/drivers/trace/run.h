// What both kinds of replay share: the address map, and all that is observed on the way.
#pragma once

#include <functional>
#include <vector>

#include "drivers/trace/replay.h"
#include "system/memory_system.h"

namespace xpsim::trace {

inline Error too_long() { return Error{"the trace lasts longer than the limit of 100000 s"}; }

class Run {
 public:
  Run(MemorySystem& memory, const Settings& settings);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  /// Reads the source's next batch and counts it.
  void read(Source& source, std::vector<Record>& batch);

  /// Notes that so many lines are about to be simulated.
  void work(std::uint64_t lines) {
    lines_since_poll_ += lines;
    if (lines_since_poll_ >= kLinesPerPoll) poll();
  }

  /// Forgets what was observed so far, which was a warm-up.
  void restart(Time now);
  /// Counts records again that were read before restart() but come after it.
  void count(const std::vector<Record>& records) { outcome_.totals.add(records); }

  /// Runs a Processor, or anything else with those methods, until it has nothing left to do and
  /// `resume` finds it nothing more.
  template <typename Simulation>
  Outcome simulate(Simulation& simulation, const std::function<bool()>& resume = nullptr) {
    Time crash = settings_.crash_at;
    for (bool busy = true; busy;) {
      const Time stop = std::min(timeline_.next(), crash);
      busy = simulation.run_until(stop);
      if (!busy && resume && resume()) {
        busy = true;
        continue;
      }
      if (crash != kNever && (stop == crash || !busy)) {
        outcome_.at_crash = pending(simulation.dirty_lines(), simulation.travelling_lines());
        crash = kNever;
      }
      if (stop == timeline_.next() || !busy) {
        timeline_.add(busy ? stop : simulation.now(), simulation.statistics());
      }
    }
    outcome_.statistics = simulation.statistics();
    outcome_.dirty_at_end = pending(simulation.dirty_lines(), {}).size();
    return finish();
  }

  AddressMap& map() { return map_; }
  Blame& blame() { return blame_; }

 private:
  static constexpr std::uint64_t kLinesPerPoll = std::uint64_t{1} << 18U;

  void poll();
  [[nodiscard]] std::vector<PendingLine> pending(const std::vector<Address>& dirty,
                                                 const std::vector<Address>& travelling) const;
  Outcome finish();

  const Settings& settings_;
  const Topology& topology_;
  const Journeys* journeys_ = nullptr;
  AddressMap map_;
  HotRanges hot_ranges_;
  Blame blame_;
  Timeline timeline_;
  Outcome outcome_;
  std::uint64_t records_ = 0;
  std::uint64_t lines_since_poll_ = 0;
};

}  // namespace xpsim::trace
