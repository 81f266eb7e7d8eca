// Runs a trace to its end: on the cores, or straight into the memory system.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "drivers/trace/address_map.h"
#include "drivers/trace/blame.h"
#include "drivers/trace/hot_ranges.h"
#include "drivers/trace/record.h"
#include "drivers/trace/timeline.h"
#include "kernel/journeys.h"
#include "kernel/perfetto.h"

namespace xpsim::trace {

struct Settings {
  Layout layout;
  Pins pins;
  std::uint64_t seed = 1;
  bool delays = true;  ///< If not, the trace's delays and time stamps are ignored.
  /// At the memory: each region of this size is a source. 0: each of the trace's threads is one.
  std::uint64_t source_bytes = 0;
  Time crash_at = kNever;
  std::optional<Interval> journeys;  ///< A stretch to record.
  std::uint64_t records = 0;         ///< How many there are, if that is known.
  /// Called many times a second with the records begun and `records`. It may throw to end the run.
  std::function<void(std::uint64_t, std::uint64_t)> poll;
};

/// A line of persistent memory that is written but has not reached the WPQ.
struct PendingLine {
  std::uint64_t address = 0;  ///< As the trace has it.
  bool cached = false;        ///< Dirty in a cache; otherwise on its way to the WPQ.
};

struct ThreadOutcome {
  std::uint32_t number = 0;
  bool displaced = false;  ///< It runs on socket 1 because socket 0 is full.
  Time finished = 0;
  std::vector<Time> clocks;
};

/// After a warm-up, it is all of the timed part, and times count from the start of that.
struct Outcome {
  Totals totals;
  Time finished = 0;  ///< When the last read had its data and the last write sent was durable.
  std::vector<ThreadOutcome> threads;
  std::vector<Statistic> statistics;  ///< After the memory system has drained.
  std::vector<Timeline::Sample> timeline;
  std::vector<HotRange> hot_ranges;
  std::vector<PendingLine> at_crash;
  std::vector<Blame::Cost> costs;  ///< By site.
  Time warm_up = 0;
  Time lock_wait = 0;  ///< Of all threads together.
  std::uint64_t broken_locks = 0;
  std::uint64_t dirty_at_end = 0;
  std::uint64_t moved_pages = 0;
  std::uint64_t small_pages = 0;
  bool wrapped = false;
  std::optional<PerfettoTrace> journeys;
};

/// Threads take the hardware threads of socket 0 in the order of their numbers, then socket 1's,
/// unless they are pinned.
Outcome replay_on_cores(const Machine& machine, const std::map<std::uint32_t, Source*>& threads,
                        const Settings& settings);

/// Offers a stream's requests in order, each as soon as the one before is accepted and its time has
/// come. Several streams run side by side, and each is a thread of the outcome.
Outcome replay_at_memory(const Machine& machine, const std::vector<Source*>& streams,
                         const Settings& settings);

}  // namespace xpsim::trace
