#include "drivers/sampled/footprint.h"

#include "machine/parameters.h"

namespace xpsim {
namespace {

/// Random accesses to more than this many times a cache's size are taken to miss it.
constexpr std::uint64_t kAlwaysMisses = 100;
constexpr double kMostReuse = 8;
/// How often the caches' size passes through them before their hits, or evictions, are steady.
constexpr double kTurnsForHits = 1.5;
constexpr double kTurnsForEvictions = 2.5;

/// The bytes whose translations the AIT caches of one set of DIMMs hold.
std::uint64_t ait_reach(const Scope& scope) {
  return AitParameters(scope).reach * OptaneMemoryParameters(scope).dimms;
}

bool is_random(Order order) { return order == Order::kRandom || order == Order::kZipf; }

/// The bytes that all threads of the group touch, in pieces of at least `grain`.
std::uint64_t touched(const Range& range, const Step& step, const Group& group,
                      std::uint64_t grain) {
  std::uint64_t parts = range.spacing > 0 ? group.count : 1;
  if (range.partitions > 0) parts = std::min(parts, range.partitions);
  const std::uint64_t stride = std::max(range.stride, step.size);
  return parts * std::min(range.size, (range.size / stride + 1) * std::max(step.size, grain));
}

/// How many times an operation accesses each of its lines, on average.
double reuse(const Operation& operation) {
  double accessed = 0;
  double distinct = 0;
  for (const Step& step : operation.steps) {
    accessed += static_cast<double>(step.size);
    if (step.range) distinct += double(step.wrap > 0 ? std::min(step.wrap, step.size) : step.size);
  }
  return std::min(accessed / distinct, kMostReuse);
}

}  // namespace

Footprint::Footprint(const Workload& workload, const Machine& machine) {
  const Scope scope{machine};
  const std::uint64_t cache = CacheParameters(scope).size;
  const std::uint64_t ait = std::max(ait_reach(scope), ait_reach(scope.in_device()));
  const bool clwb_keeps_line = CpuParameters(scope).clwb_keeps_line;
  for (const Group& group : workload) {
    std::uint64_t cycle = 0;
    for (const Operation& operation : group.operations) {
      std::uint64_t bytes = 0;
      const auto fill_caches = [&, times = reuse(operation)](double turns) {
        const double lines =
            times * std::min(turns * double(cache), double(8 * bytes)) / kLineBytes;
        cache_lines = std::max(cache_lines, static_cast<std::uint64_t>(lines));
      };
      for (const Step& step : operation.steps) {
        if (step.range) {
          const Range& range = *step.range;
          const bool skewed = range.order == Order::kZipf;
          bytes = touched(range, step, group, kLineBytes);
          const bool hits = skewed || bytes < cache * (is_random(range.order) ? kAlwaysMisses : 2);
          if (hits && step.op != Op::kNtStore && !(step.flush && !clwb_keeps_line)) {
            fill_caches(kTurnsForHits);
          }
          const std::uint64_t blocks = touched(range, step, group, kPageBytes);
          const bool scatters = is_random(range.order) || range.order == Order::kShuffled;
          if (range.memory != Memory::kDram &&
              (skewed || blocks < ait * (scatters ? kAlwaysMisses : 2))) {
            ait_accesses = std::max(ait_accesses, std::min(2 * ait, 8 * blocks) / kPageBytes);
          }
        }
        const std::uint64_t unflushed =
            step.flush_every > 0 ? std::min(step.flush_every, step.size) : step.size;
        if (step.op == Op::kStore && (!step.flush || unflushed * group.count > cache / 4)) {
          fill_caches(kTurnsForEvictions);
        }
        if (step.flush) cycle = std::max(cycle, unflushed);
        if (group.timed_every > 0) cycle = std::max(cycle, step.size);
      }
    }
    cycle_lines += group.count * cycle / kLineBytes;
  }
}

}  // namespace xpsim
