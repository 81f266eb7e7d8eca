// Threads that run a fixed list of accesses on a Processor.
#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "cpu/processor.h"
#include "rig.h"

namespace xpsim::test {

class Script final : public Program {
 public:
  explicit Script(std::vector<Access> accesses) : accesses_(std::move(accesses)) {}

  Fetch next(Access& access) override {
    if (next_ == accesses_.size()) return Fetch::kEnd;
    access = accesses_[next_++];
    return Fetch::kReady;
  }
  void clock(Time time) override { clocks.push_back(time); }

  std::vector<Time> clocks;

 private:
  std::vector<Access> accesses_;
  std::size_t next_ = 0;
};

/// Runs one thread for each list, to the end.
struct Execution {
  Execution(const std::vector<std::vector<Access>>& threads, const Machine& machine,
            std::uint64_t seed = 1)
      : processor(machine, seed) {
    for (const auto& accesses : threads) processor.add_thread(scripts.emplace_back(accesses));
    processor.run_until(kNever);
  }

  /// When the last thread finished; kNever if one has stalled.
  [[nodiscard]] Time end() const {
    Time last = 0;
    for (std::size_t thread = 0; thread < scripts.size(); ++thread) {
      last = std::max(last, processor.finished_at(static_cast<int>(thread)));
    }
    return last;
  }
  double operator[](const std::string& name) const {
    return statistic(processor.statistics(), name);
  }

  std::deque<Script> scripts;
  Processor processor;
};

using Accesses = std::vector<Access>;

/// With this, the memory is never the limit.
inline const Changes kAmple = {{"pmem.dimms", "6"}, {"pmem.power", "1000"}};

inline Execution execute(const Accesses& accesses, const Changes& changes = {}) {
  return {{accesses}, round_machine(changes)};
}

inline Access op(Op op, Address address = 0, std::uint32_t size = kLineBytes) {
  return {address, size, op};
}

inline Accesses joined(const std::vector<Accesses>& pieces) {
  Accesses accesses;
  for (const Accesses& piece : pieces) accesses.insert(accesses.end(), piece.begin(), piece.end());
  return accesses;
}

/// The pattern, once for each of `count` places in different pages.
inline Accesses repeat(const Accesses& pattern, int count, Address base = 0) {
  Accesses accesses;
  for (int index = 0; index < count; ++index) {
    for (Access access : pattern) {
      access.address += base + index * (kPageBytes + kLineBytes);
      accesses.push_back(access);
    }
  }
  return accesses;
}

/// The ns that one repetition takes in a long loop.
inline double period(const Accesses& pattern, Changes changes = {}) {
  changes.insert(kAmple.begin(), kAmple.end());
  return nanoseconds(execute(repeat(pattern, 500), changes).end()) / 500;
}

/// The ns that the last access takes once the others are over.
inline double last_takes(Accesses accesses, const Changes& changes = {}) {
  accesses.insert(accesses.end() - 1, {op(Op::kMfence), op(Op::kClock)});
  accesses.push_back(op(Op::kClock));
  const Execution run = execute(accesses, changes);
  return nanoseconds(run.scripts[0].clocks.at(1) - run.scripts[0].clocks.at(0));
}

/// The ns until the `timed` accesses are over and durable, once those `before` are.
inline double span(const Accesses& before, const Accesses& timed, const Changes& changes = {}) {
  const Accesses mark = {op(Op::kMfence), op(Op::kClock)};
  const Execution run = execute(joined({before, mark, timed, mark}), changes);
  return nanoseconds(run.scripts[0].clocks.at(1) - run.scripts[0].clocks.at(0));
}

}  // namespace xpsim::test
