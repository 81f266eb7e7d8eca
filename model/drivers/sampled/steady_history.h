// The history of a workload that has run for ever.
//
// Who used a line last, and which of the lines that share a set of the DRAM cache was used last,
// are both found by drawing how long ago each candidate was used and taking the youngest. A walk in
// order comes by once in its period; a random walk at any time. Threads are taken to be equally
// fast, except where a line is dirty in a cache, and a range to use every line within its bounds.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "cpu/processor.h"
#include "drivers/sampled/workload.h"
#include "kernel/history.h"
#include "system/topology.h"
#include "xpsim_policy.h"

namespace xpsim {

class SteadyHistory final : public History {
 public:
  /// What one group does with one range. Time is counted in bytes that a thread accesses.
  struct Use {
    const Group* group;
    const Range* range;
    std::uint64_t end;
    std::uint64_t access;  ///< Bytes that are used at once.
    double period;         ///< Mean time between two accesses to a line.
    bool writes;

    [[nodiscard]] bool covers(std::uint64_t address) const;
    [[nodiscard]] double period_at(std::uint64_t address) const;
  };

  using BySocket = std::array<double, 2>;

  /// Becomes the history of the processor's memories.
  SteadyHistory(const Workload& workload, const Machine& machine, Processor& processor,
                std::uint64_t seed);

  /// For each group and socket, the share of all accesses that its threads there make.
  void assume_speeds(std::vector<BySocket> speeds) { speeds_ = std::move(speeds); }

  [[nodiscard]] bool read_from_afar(const Request& request) const override;
  [[nodiscard]] Resident resident(const Request& request, std::uint64_t period) const override;
  [[nodiscard]] const std::vector<Use>& uses() const { return uses_; }

 private:
  [[nodiscard]] bool marked_by_store(const Request& request) const;
  [[nodiscard]] bool reaches(const Use& use, const Request& request) const;
  /// Lines that are used together get the same draws.
  [[nodiscard]] Random draws(const Use& use, std::uint64_t address) const;
  /// The age of the youngest of `count` lines like the one at `address`.
  [[nodiscard]] static double age(const Use& use, std::uint64_t address, double count,
                                  const Request& request, Random& random);

  const Workload& workload_;
  const Processor& processor_;
  Topology& topology_;
  std::uint64_t seed_;
  std::vector<Use> uses_;
  std::vector<BySocket> speeds_;
  double cache_size_;
  double time_in_caches_ = 0;
};

}  // namespace xpsim
