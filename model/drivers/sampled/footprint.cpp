#include "drivers/sampled/footprint.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "cpu/prefetcher.h"
#include "drivers/sampled/device_needs.h"
#include "machine/parameters.h"
#include "tiering/deal.h"

namespace xpsim {
namespace {

/// Random accesses to more than this many times a cache's size are taken to miss it.
constexpr std::uint64_t kAlwaysMisses = 100;
/// How often the caches' size passes through them before their hits, or evictions, are steady.
constexpr double kTurnsForHits = 1.5;
constexpr double kTurnsForEvictions = 2.5;
/// The caches are steady once each line of a workload has missed them this often.
constexpr std::uint64_t kMostMissesOfLine = 16;
/// A lesson is a short timed run that shows how many prefetches are wasted.
constexpr int kMostLessons = 10;
constexpr double kMostAitAccesses = 15e6;
constexpr std::uint64_t kSmallCache = 4 * kMiB;
/// Walks over this many times a cache's size seldom come close enough to share it.
constexpr std::uint64_t kSeldomMeet = 20;
/// Writes over this many times the blocks whose wear is tracked make none of them hot.
constexpr std::uint64_t kNeverHot = 16;
/// A leap restarts the prefetcher, so stretches are short only where the places differ in speed.
constexpr std::uint64_t kLongStretch = 512 * kKiB;
constexpr std::uint64_t kShortStretch = 64 * kKiB;
/// A DRAM cache's prefetcher runs much further ahead than a core's.
constexpr std::uint64_t kPrefetchedStretch = 16 * kMiB;

/// The bytes whose translations the AIT caches of one set of DIMMs hold.
std::uint64_t ait_reach(const Scope& scope) {
  return AitParameters(scope).reach * OptaneMemoryParameters(scope).dimms;
}

/// The bytes that all threads of the group touch, in pieces of at least `grain`.
std::uint64_t touched(const Range& range, const Step& step, const Group& group,
                      std::uint64_t grain) {
  std::uint64_t parts = range.spacing > 0 ? group.count : 1;
  if (range.partitions > 0) parts = std::min(parts, range.partitions);
  const std::uint64_t stride = std::max(range.stride, step.size);
  return parts * std::min(range.size, (range.size / stride + 1) * std::max(step.size, grain));
}

/// The bytes that a step stores before it flushes them.
std::uint64_t unflushed(const Step& step) {
  return step.flush_every > 0 ? std::min(step.flush_every, step.size) : step.size;
}

/// The machine's sizes that matter to a sample.
struct Sizes {
  explicit Sizes(const Scope& scope)
      : cache(CacheParameters(scope).size),
        ait(std::max(ait_reach(scope), ait_reach(scope.in_device()))),
        clwb_keeps_line(CpuParameters(scope).clwb_keeps_line),
        window(std::max(CpuParameters(scope).load_buffer, CpuParameters(scope).store_buffer)),
        deal(TieringParameters(scope).weights) {
    const CxlParameters cxl(scope);
    const OptaneMemoryParameters optane(cxl.replaces_pmem ? scope.in_device() : scope);
    block = std::max(optane.interleave, cxl.devices > 1 ? cxl.interleave : 0);
    ways = std::max(optane.dimms * (cxl.replaces_pmem ? cxl.devices : 1), cxl.devices);
    const int blocks = WearParameters(cxl.replaces_pmem ? scope.in_device() : scope).tracked_blocks;
    tracked = blocks * ways * kPageBytes;
    const SocketParameters socket(scope);
    dram_cache = socket.mode != 0 ? socket.capacity : 0;
    if (CpuParameters(scope).prefetcher) {
      trigger = Prefetcher(PrefetchParameters(scope)).least_trigger();
    }
  }

  [[nodiscard]] bool on_optane(const Range& range) const {
    return range.memory != Memory::kDram || dram_cache > 0;
  }

  /// The bytes of that range whose translations the AIT caches hold.
  [[nodiscard]] std::uint64_t ait_for(const Range& range) const {
    if (range.memory != Memory::kTiered || !deal.uses_slow()) return ait;
    return static_cast<std::uint64_t>(double(ait) / (1 - deal.dram_share()));
  }

  std::uint64_t cache;
  std::uint64_t ait;
  bool clwb_keeps_line;
  std::uint64_t window;  ///< Loads or stores that a thread can have begun.
  Deal deal;
  std::uint64_t block;        ///< Consecutive bytes on one DIMM or device.
  std::uint64_t ways;         ///< The DIMMs or devices that take blocks in turn.
  std::uint64_t dram_cache;   ///< 0 if there is none.
  std::uint64_t tracked;      ///< The bytes whose wear the DIMMs track.
  std::uint64_t trigger = 0;  ///< The fewest accesses that start a prefetcher; 0 if it is off.
};

/// A step that has a range.
struct Use {
  const Group& group;
  const Operation& operation;
  const Step& step;
  const Range& range;

  [[nodiscard]] std::uint64_t end() const { return range.base + extent(range, group); }
  [[nodiscard]] bool overlaps(const Use& other) const {
    return range.memory == other.range.memory && range.socket == other.range.socket &&
           range.base < other.end() && other.range.base < end();
  }
  [[nodiscard]] bool threads_overlap() const {
    const auto count = static_cast<std::uint64_t>(group.count);
    return count > 1 &&
           (range.spacing < range.size || (range.partitions > 0 && range.partitions < count));
  }
};

std::vector<Use> uses_of(const Workload& workload) {
  std::vector<Use> uses;
  for (const Group& group : workload) {
    for (const Operation& operation : group.operations) {
      for (const Step& step : operation.steps) {
        if (step.range) uses.push_back({group, operation, step, *step.range});
      }
    }
  }
  return uses;
}

/// Whether other threads use the same addresses.
bool is_shared(const Use& use, const std::vector<Use>& uses) {
  return use.threads_overlap() || std::any_of(uses.begin(), uses.end(), [&](const Use& other) {
           return &other.group != &use.group && use.overlaps(other);
         });
}

/// Whether each thread takes the whole range in an order of its own.
bool wholly_shuffled(const Range& range) {
  return range.order == Order::kShuffled && (range.window == 0 || range.window >= range.size);
}

/// Whether the step's operation may make a prefetcher fetch lines that it then does not use.
bool misleads_prefetcher(const Use& use, const Sizes& sizes) {
  if (sizes.trigger == 0) return false;
  if (in_sequence(use.range.order)) return use.range.stride > use.step.size;
  std::uint64_t lines = 0;
  for (const Step& step : use.operation.steps) {
    if (step.op != Op::kNtStore) lines += step.size / kLineBytes + 1;
  }
  return lines >= sizes.trigger || (lines > 0 && use.range.window > 0);
}

/// Returns whether the size of the caches matters to the operation.
bool find_warming(const Group& group, const Operation& operation, const std::vector<Use>& uses,
                  const Sizes& sizes, Footprint& footprint) {
  bool needs_size = false;
  const auto fill_caches = [&](double turns) {
    const auto lines = static_cast<std::uint64_t>(turns * double(sizes.cache)) / kLineBytes;
    footprint.cache_lines = std::max(footprint.cache_lines, lines);
  };
  for (const Step& step : operation.steps) {
    if (step.range) {
      const Range& range = *step.range;
      const bool skewed = range.order == Order::kZipf;
      const std::uint64_t bytes = touched(range, step, group, kLineBytes);
      const Use use{group, operation, step, range};
      // A thread that walks in passes comes back too late for its own lines. If it shuffles a range
      // that others use too, it finds theirs by chance.
      const bool by_chance =
          !in_passes(range.order) || (wholly_shuffled(range) && is_shared(use, uses));
      const bool hits = skewed || bytes < sizes.cache * (by_chance ? kAlwaysMisses : 2);
      needs_size |= hits;
      if (hits && step.op != Op::kNtStore) {
        if (!step.flush || sizes.clwb_keeps_line) {
          fill_caches(kTurnsForHits);
        } else if (misleads_prefetcher(use, sizes)) {
          // The step flushes its own lines, but the unused prefetches stay until they are evicted.
          fill_caches(kTurnsForEvictions);
        }
      }
      const std::uint64_t blocks = touched(range, step, group, kPageBytes);
      const bool scatters = !in_passes(range.order) || range.order == Order::kShuffled;
      const std::uint64_t ait = sizes.ait_for(range);
      if (sizes.on_optane(range) && (skewed || blocks < ait * (scatters ? kAlwaysMisses : 2))) {
        // Random accesses take long to come by the last blocks of a range that almost fits.
        const std::uint64_t passed = blocks < 2 * ait ? 6 * blocks : 2 * ait;
        footprint.ait_accesses = std::max(footprint.ait_accesses, passed / kPageBytes);
      }
    }
    if (step.op == Op::kStore && (!step.flush || unflushed(step) * group.count > sizes.cache / 4)) {
      fill_caches(kTurnsForEvictions);
    }
    const std::uint64_t held = std::max(step.size, step.wrap) + std::abs(step.offset);
    needs_size |= (step.flush || !step.range) && held * group.count > kSmallCache / 16;
  }
  return needs_size;
}

/// Whether a thread is faster in some long parts of its walk than in others.
bool is_uneven(const Use& use, const std::vector<Use>& uses, const Sizes& sizes) {
  if (!in_passes(use.range.order) && use.step.size <= kShortStretch) return false;
  if (sizes.on_optane(use.range) && sizes.ways > 1 && sizes.block > kShortStretch) return true;
  const bool long_deal =
      sizes.deal.uses_both() && sizes.deal.round() * kPageBytes > 2 * kShortStretch;
  if (use.range.memory == Memory::kTiered && long_deal) return true;
  return std::any_of(uses.begin(), uses.end(), [&](const Use& other) {
    const bool conflicts = sizes.dram_cache > 0 && other.end() > sizes.dram_cache;
    const bool in_part = other.range.base > use.range.base || other.end() < use.end();
    return conflicts || (&other.group != &use.group && use.overlaps(other) && in_part);
  });
}

/// Whether threads follow each other through one range, and so may find what another has fetched.
bool follows_others(const Use& use, const std::vector<Use>& uses, const Sizes& sizes) {
  return in_passes(use.range.order) && !wholly_shuffled(use.range) &&
         use.range.size < kSeldomMeet * std::max(sizes.cache, sizes.ait) && is_shared(use, uses);
}

/// Whether the step's operation may write some blocks so often that they are moved.
bool heats_blocks(const Use& use, const Sizes& sizes) {
  const std::vector<Step>& steps = use.operation.steps;
  const auto writes = [](const Step& step) { return step.op != Op::kLoad; };
  return sizes.on_optane(use.range) && std::any_of(steps.begin(), steps.end(), writes) &&
         (use.range.order == Order::kZipf ||
          touched(use.range, use.step, use.group, kPageBytes) < kNeverHot * sizes.tracked);
}

/// The bytes that a thread's operations move while this step visits each DIMM once.
double turn_bytes(const Use& use, const Sizes& sizes) {
  const auto stripe =
      double(sizes.on_optane(use.range) ? sizes.block * sizes.ways : 4 * kPageBytes);
  const auto size = static_cast<double>(use.step.size);
  double accesses = std::min(double(sizes.ways), stripe / size);
  if (in_sequence(use.range.order)) {
    accesses = std::max(accesses, stripe / std::max(size, double(use.range.stride)));
  }
  return std::min(accesses * bytes_of(use.operation),
                  sizes.block > kShortStretch ? 2.0 * kShortStretch : kLongStretch);
}

}  // namespace

Footprint::Footprint(const Workload& workload, const Machine& machine, double precision) {
  const Sizes sizes({machine});
  const std::vector<Use> uses = uses_of(workload);
  stretch = {kLongStretch, sizes.block, sizes.ways};
  bool needs_size = sizes.dram_cache > 0;
  const DeviceNeeds device(workload, machine);
  stretch.shows_ranks = device.ranks;
  caches_tier = device.caches_tier;
  if (device.prefetches) stretch.bytes = kPrefetchedStretch;
  window_lines = device.buffered_lines;
  matures = device.ranks || device.buffered_lines > 0;
  for (const Group& group : workload) {
    std::uint64_t cycle = 0;
    double all_turns = 0;
    for (const Operation& operation : group.operations) {
      needs_size |= find_warming(group, operation, uses, sizes, *this);
      all_turns += operation.weight * bytes_of(operation);
      for (const Step& step : operation.steps) {
        if (step.flush) cycle = std::max(cycle, unflushed(step));
        if (group.timed_every > 0) cycle = std::max(cycle, step.size);
      }
    }
    if (group.in_turn)
      cycle = std::max(cycle, static_cast<std::uint64_t>(std::min(all_turns, 0x1p50)));
    double turn = 0;
    for (const Use& use : uses) {
      if (&use.group != &group) continue;
      turn = std::max(turn, turn_bytes(use, sizes));
      remembers_places |= follows_others(use, uses, sizes);
      convoys |= sizes.on_optane(use.range) && sizes.ways > 1 && in_sequence(use.range.order);
      matures |= use.range.memory == Memory::kTiered || heats_blocks(use, sizes);
      if (!is_uneven(use, uses, sizes) && !(device.partly_cached && in_passes(use.range.order)))
        continue;
      // A thread spends more of its time in the slow parts. A sample shows that only if it lasts
      // for several stretches, and a stretch is never less than an access or a window.
      uneven = true;
      stretch.bytes = kShortStretch;
      turn = std::max<double>(turn, kShortStretch);
      cycle = std::max(cycle, use.step.size);
      remembers_places |= use.range.order == Order::kShuffled && use.range.window > kShortStretch;
    }
    window_lines += group.count * sizes.window;
    cycle_lines += group.count * cycle / kLineBytes;
    turn_lines += group.count * static_cast<std::uint64_t>(turn) / kLineBytes;
  }
  const auto affordable = static_cast<std::uint64_t>(kMostAitAccesses * std::max(precision, 1.0));
  ait_stays_cold = ait_accesses > affordable;
  ait_accesses = std::min(ait_accesses, affordable);
  const auto enough = static_cast<std::uint64_t>(kSmallCache * std::pow(1 + 5 * precision, 2));
  cache_size = needs_size || remembers_places ? sizes.cache : std::min(sizes.cache, enough);
  cache_lines = cache_lines * cache_size / sizes.cache;
  // Lines that are flushed and loaded again miss for ever, but never fill the caches.
  std::uint64_t all_lines = 0;
  for (const Use& use : uses) all_lines += extent(use.range, use.group) / kLineBytes + 1;
  cache_lines = std::min(cache_lines, kMostMissesOfLine * all_lines);
  const auto misleads = [&](const Use& use) { return misleads_prefetcher(use, sizes); };
  if (cache_lines > 0 && std::any_of(uses.begin(), uses.end(), misleads)) {
    lessons = precision < 1 ? 1 : kMostLessons;
  }
}

}  // namespace xpsim
