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

}  // namespace xpsim::test
