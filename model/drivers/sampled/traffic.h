// How often the steps that share a range and an order use each part of it. Time is counted in bytes
// that the mean thread accesses.
#pragma once

#include <cstdint>
#include <vector>

#include "drivers/sampled/workload.h"

namespace xpsim {

class Traffic {
 public:
  /// One for each way in which the workload uses a range.
  static std::vector<Traffic> of(const Workload& workload);

  /// Accesses that touch the `bytes` from `address`, in a unit of time. A sweep's count as one.
  [[nodiscard]] double rate(std::uint64_t address, std::uint64_t bytes) const;
  /// The accesses to one slot of that rank, from one of the orders().
  [[nodiscard]] double rate_of_rank(double rank) const;
  /// The slots that touch a line of that size, on average.
  [[nodiscard]] double slots_in(std::uint64_t bytes) const;

  /// Whether it comes by each line of that size once in a fixed time, and not at any time.
  [[nodiscard]] bool sweeps(std::uint64_t bytes) const;
  [[nodiscard]] bool skewed() const { return range_->order == Order::kZipf && regular_; }
  [[nodiscard]] bool scattered() const { return skewed() && range_->zipf_shift.has_value(); }
  /// Whether all lines of that size in a part have the same rate.
  [[nodiscard]] bool even(std::uint64_t bytes) const { return !skewed() && stride_ <= bytes; }
  /// Threads that share a part, but each with hot slots of its own; 1 if they have the same.
  [[nodiscard]] std::uint64_t orders() const;

  [[nodiscard]] const Range& range() const { return *range_; }
  [[nodiscard]] std::uint64_t parts() const { return parts_; }
  [[nodiscard]] std::uint64_t start(std::uint64_t part) const {
    return range_->base + part * range_->spacing;
  }
  /// Of a part.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t slots() const { return slots_; }
  [[nodiscard]] std::uint64_t access() const { return access_; }
  [[nodiscard]] std::uint64_t stride() const { return stride_; }
  [[nodiscard]] double mean_rate_of_slot() const { return accesses_ / double(parts_ * slots_); }
  [[nodiscard]] double write_share() const { return writes_ / accesses_; }

 private:
  Traffic(const Group& group, const Step& step, double accesses);

  /// Whether the two have the same hot slots, so that they must be counted together.
  [[nodiscard]] bool alike(const Traffic& other) const;
  /// The area under the distribution of Walk::zipf() up to that rank.
  [[nodiscard]] double area_below(double rank) const;

  const Range* range_;
  std::uint64_t threads_;
  /// The parts are the same or apart, and have all their pages. Otherwise they count as one, which
  /// is used evenly.
  bool regular_;
  std::uint64_t parts_ = 1;
  std::uint64_t size_;
  std::uint64_t access_;
  std::uint64_t stride_;
  std::uint64_t slots_;
  double area_;
  double accesses_;
  double writes_ = 0;
};

}  // namespace xpsim
