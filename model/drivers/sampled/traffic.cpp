#include "drivers/sampled/traffic.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "drivers/sampled/scatter.h"

namespace xpsim {

std::vector<Traffic> Traffic::of(const Workload& workload) {
  std::vector<Traffic> steps;
  for (const Group& group : workload) {
    double bytes = 0;
    for (const Operation& operation : group.operations) {
      bytes += operation.weight * bytes_of(operation);
    }
    for (const Operation& operation : group.operations) {
      if (operation.weight == 0) continue;
      const double accesses = group.pace * group.count * operation.weight / bytes;
      for (const Step& step : operation.steps) {
        if (step.range) steps.push_back({group, step, accesses});
        Traffic& last = steps.back();
        if (step.op == Op::kStore || step.op == Op::kNtStore) last.writes_ = last.accesses_;
      }
    }
  }
  std::vector<Traffic> merged;
  for (const Traffic& step : steps) {
    const auto same = std::find_if(merged.begin(), merged.end(),
                                   [&](const Traffic& other) { return step.alike(other); });
    if (same == merged.end()) {
      merged.push_back(step);
    } else {
      same->accesses_ += step.accesses_;
      same->writes_ += step.writes_;
      same->access_ = std::max(same->access_, step.access_);
    }
  }
  return merged;
}

Traffic::Traffic(const Group& group, const Step& step, double accesses)
    : range_(&*step.range),
      threads_(group.count),
      regular_(range_->page_step == 1 && (range_->spacing == 0 || range_->spacing >= range_->size)),
      size_(regular_ ? range_->size : extent(*range_, group)),
      access_(step.size),
      stride_(range_->stride > 0 ? range_->stride : step.size),
      slots_((size_ - access_) / stride_ + 1),
      area_(area_below(double(slots_))),
      accesses_(accesses) {
  if (regular_ && range_->spacing > 0) {
    parts_ = (extent(*range_, group) - size_) / range_->spacing + 1;
  }
}

bool Traffic::alike(const Traffic& other) const {
  const auto shape = [](const Traffic& traffic) {
    const Range& range = traffic.range();
    return std::tuple(range.memory, range.socket, range.base, range.spacing, range.order,
                      range.zipf_alpha, range.zipf_shift, traffic.parts_, traffic.slots_,
                      traffic.stride_, traffic.orders());
  };
  return !in_passes(range_->order) && shape(*this) == shape(other);
}

double Traffic::area_below(double rank) const {
  const double power = 1 - range_->zipf_alpha;
  const double logarithm = std::log1p(2 * rank);
  return std::abs(power) < 1e-9 ? logarithm : std::expm1(power * logarithm) / power;
}

double Traffic::rate_of_rank(double rank) const {
  return accesses_ / double(parts_ * orders()) * (area_below(rank + 1) - area_below(rank)) / area_;
}

std::uint64_t Traffic::orders() const {
  return scattered() && range_->zipf_shift != 0 ? threads_ / parts_ : 1;
}

double Traffic::slots_in(std::uint64_t bytes) const {
  return std::max(1.0, double(bytes) / double(stride_));
}

bool Traffic::sweeps(std::uint64_t bytes) const {
  // Threads that share a part are each at a place of their own in it.
  if (!in_passes(range_->order) || (regular_ && threads_ > parts_)) return false;
  return in_sequence(range_->order) || range_->window > 0 || stride_ >= bytes;
}

double Traffic::rate(std::uint64_t address, std::uint64_t bytes) const {
  const std::uint64_t last = address + bytes - 1;
  if (last < range_->base) return 0;
  const std::uint64_t part =
      parts_ > 1 ? std::min((last - range_->base) / range_->spacing, parts_ - 1) : 0;
  const std::uint64_t offset = std::max(address, start(part)) - start(part);
  const std::uint64_t first = offset < access_ ? 0 : (offset - access_) / stride_ + 1;
  const std::uint64_t end = std::min((last - start(part)) / stride_ + 1, slots_);
  if (first >= end) return 0;

  if (!skewed()) {
    const bool one_visit = in_sequence(range_->order) || sweeps(bytes);
    return mean_rate_of_slot() * double(one_visit ? 1 : end - first);
  }
  if (!scattered()) {
    const double area = area_below(double(end)) - area_below(double(first));
    return accesses_ / double(parts_) * area / area_;
  }
  double sum = 0;
  for (std::uint64_t order = 0; order < orders(); ++order) {
    const Scatter scatter(slots_, hottest_slot(*range_, part + order * parts_));
    for (std::uint64_t slot = first; slot < end; ++slot) {
      sum += rate_of_rank(double(scatter.rank_of(slot)));
    }
  }
  return sum;
}

}  // namespace xpsim
