// A workload as xpsim/engine/workload.py describes it, which documents each field.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/program.h"
#include "xpsim.h"

namespace xpsim {

enum class Order : std::uint8_t { kSequential, kDescending, kRandom, kZipf, kShuffled };

struct Range {
  std::uint64_t size = 0;
  Order order = Order::kSequential;
  Memory memory = Memory::kPmem;
  int socket = 0;
  std::uint64_t base = 0;
  std::uint64_t spacing = 0;
  std::uint64_t partitions = 0;
  std::uint64_t stride = 0;
  std::uint64_t page_step = 1;
  std::uint64_t window = 0;
  double zipf_alpha = 0.9;
  std::optional<int> last_reader;
  std::optional<std::uint64_t> zipf_shift;
};

constexpr bool in_sequence(Order order) {
  return order == Order::kSequential || order == Order::kDescending;
}

/// Whether a walk visits each of its lines once in a pass.
constexpr bool in_passes(Order order) { return order != Order::kRandom && order != Order::kZipf; }

struct Step {
  Op op = Op::kLoad;
  std::uint64_t size = kLineBytes;
  std::optional<Range> range;
  std::int64_t offset = 0;
  bool dependent = false;
  std::optional<Op> flush;
  std::uint64_t flush_every = 0;
  std::optional<Op> fence;
  std::uint64_t fence_every = 0;
  std::uint64_t wrap = 0;
  float wrap_instructions = 0;
  float instructions = 0;
  float line_instructions = 0;
  float jitter = 0;
  float spills = 0;
  float line_spills = 0;
  Time delay = 0;
};

struct Operation {
  std::vector<Step> steps;
  double weight = 1;
  Time period = 0;
};

struct Group {
  int count = 1;
  std::vector<Operation> operations;
  int socket = 0;
  std::uint64_t timed_every = 0;
  bool pinned = true;
  bool in_turn = false;
  double duty = 1;
  /// A thread's bytes in a time, over the mean of all threads. The sampler finds it: see paces.h.
  double pace = 1;

  /// The scheduler deals threads that are not pinned to the sockets in turn.
  [[nodiscard]] int socket_of(int thread, int sockets) const {
    return pinned ? socket : (socket + thread) % sockets;
  }
};

/// What all steps of the operation ask for.
double bytes_of(const Operation& operation);

/// The bytes from a range's base to the end of its last part.
std::uint64_t extent(const Range& range, const Group& group);

/// What makes one thread's scattered ranks differ from another's.
std::uint64_t hottest_slot(const Range& range, std::uint64_t thread);

using Workload = std::vector<Group>;

/// Throws Error if the workload makes no sense or does not fit the machine.
void check(const Workload& workload, const Machine& machine);

}  // namespace xpsim
