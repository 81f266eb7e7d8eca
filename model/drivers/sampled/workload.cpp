#include "drivers/sampled/workload.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "machine/parameters.h"
#include "machine/values.h"
#include "system/topology.h"

namespace xpsim {
namespace {

constexpr std::uint64_t kMostBytes = std::uint64_t{1} << kOffsetBits;
constexpr Time kLongestDelay = 1'000'000'000 * kNanosecond;
constexpr double kLeastDuty = 0.001;
constexpr double kLongestTurn = 1e6;

void require(bool holds, const std::string& expected) {
  if (!holds) throw Error(expected);
}

std::string bytes(std::uint64_t size) {
  return format_value(Declaration({"", Parameter::Kind::kSize, 0, 0, 0, ""}), double(size));
}

void check(const Step& step) {
  require(step.size >= 1 && step.size <= kMostBytes, "a step's size must be from 1 B to 8T");
  require(std::abs(static_cast<double>(step.offset)) <= kMostBytes, "a step's offset is too large");
  require(step.delay >= 0 && step.delay <= kLongestDelay, "a step's delay must be from 0 to 1 s");
  require(step.jitter >= 0 && step.jitter <= 1, "a step's jitter must be from 0 to 1");
  for (const float spills : {step.spills, step.line_spills}) {
    require(spills >= 0 && spills <= 255, "a step's spills must be from 0 to 255");
  }
  for (const float instructions :
       {step.instructions, step.line_instructions, step.wrap_instructions}) {
    require(instructions >= 0 && instructions <= 1e9, "a step's instructions must be 0 to 10^9");
  }
}

void check(const Range& range, const Step& step, const Group& group, Topology& topology) {
  const std::string name = words_for(range.memory);
  const Tier* tier = topology.entrance(range.memory, range.socket, group.socket);
  require(tier != nullptr, "the machine has no " + name + " on socket " +
                               std::to_string(range.socket) + " for threads on socket " +
                               std::to_string(group.socket) + "; choose another memory or machine");
  require(
      std::max({range.size, range.base, range.spacing, range.stride, range.window}) <= kMostBytes,
      "a range must lie within 8T");
  require(range.page_step >= 1 && range.page_step <= kKiB, "page_step must be from 1 to 1024");
  require(range.size / range.page_step >= step.size,
          "an access of " + bytes(step.size) + " does not fit a range of " + bytes(range.size));
  require(range.page_step == 1 ||
              (step.size <= kPageBytes && range.size >= range.page_step * kPageBytes),
          "with page_step, an access must fit a page and the range hold that many pages");
  require(range.zipf_alpha >= 0 && range.zipf_alpha <= 100, "zipf_alpha must be from 0 to 100");

  require(topology.entrance(range.memory, range.socket, range.last_reader.value_or(0)) != nullptr,
          "last_reader must be a socket of the machine");

  const std::uint64_t end = range.base + extent(range, group);
  require(end <= tier->capacity(), "the workload needs " + bytes(end) + " of " + name +
                                       ", but the machine has " + bytes(tier->capacity()));
}

/// The most threads on any socket that the group runs on.
std::int64_t threads_beside(const Group& group, const Workload& workload, int sockets) {
  std::array<std::int64_t, 2> threads{};  // On the group's own socket, and on the other.
  for (const Group& other : workload) {
    const int moved = other.pinned || sockets == 1 ? 0 : other.count / 2;
    const int side = other.socket == group.socket ? 0 : 1;
    threads.at(side) += other.count - moved;
    threads.at(1 - side) += moved;
  }
  return group.pinned ? threads[0] : std::max(threads[0], threads[1]);
}

}  // namespace

double bytes_of(const Operation& operation) {
  double bytes = 0;
  for (const Step& step : operation.steps) bytes += static_cast<double>(step.size);
  return bytes;
}

std::uint64_t extent(const Range& range, const Group& group) {
  const auto count = static_cast<std::uint64_t>(group.count);
  const std::uint64_t parts = range.partitions > 0 ? std::min(range.partitions, count) : count;
  return (parts - 1) * range.spacing + range.size;
}

std::uint64_t hottest_slot(const Range& range, std::uint64_t thread) {
  const std::uint64_t shift = range.zipf_shift.value_or(0);
  return shift != 0 ? scramble(shift + thread) : 0;
}

void check(const Workload& workload, const Machine& machine) {
  machine.check();
  Context context({});
  Topology topology(context, machine, Seed(0));
  const CpuParameters cpu({machine});
  const int most = cpu.cores * cpu.threads_per_core;
  require(!workload.empty(), "a workload needs a group of threads");
  for (const Group& group : workload) {
    const std::int64_t threads = threads_beside(group, workload, cpu.sockets);
    require(group.count >= 1, "a group needs at least 1 thread");
    require(threads <= most, std::to_string(threads) +
                                 " threads, but a socket of the machine has " +
                                 std::to_string(most) + " (cpu.cores x cpu.threads_per_core)");
    require(group.duty >= kLeastDuty && group.duty <= 1, "a group's duty must be from 0.001 to 1");
    require(group.duty == 1 || group.timed_every == 1, "a duty below 1 needs timed_every = 1");
    double weights = 0;
    for (const Operation& operation : group.operations) {
      require(operation.weight >= 0, "an operation's weight cannot be negative");
      require(!group.in_turn || (operation.weight == std::floor(operation.weight) &&
                                 operation.weight <= kLongestTurn),
              "operations that take turns need whole weights of at most 10^6");
      weights += operation.weight;
      require(!operation.steps.empty() && operation.steps.front().range.has_value(),
              "an operation's first step needs a range");
      require(operation.period >= 0 && operation.period <= kLongestDelay,
              "an operation's period must be from 0 to 1 s");
      require(operation.period == 0 || group.timed_every == 1, "a period needs timed_every = 1");
      for (const Step& step : operation.steps) {
        check(step);
        if (step.range) check(*step.range, step, group, topology);
      }
    }
    require(weights > 0 && std::isfinite(weights), "a group needs an operation with a weight");
  }
}

}  // namespace xpsim
