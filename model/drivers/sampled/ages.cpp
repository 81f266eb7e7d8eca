#include "drivers/sampled/ages.h"

#include <algorithm>
#include <cmath>

namespace xpsim {
namespace {

/// Ranks, and ages, that differ by less than this factor are taken together.
constexpr double kStep = 1.25;
/// How many values stand for an exponential draw.
constexpr int kChances = 16;

struct Ranks {
  double share;  ///< Of the slots.
  double rate;
};

std::vector<Ranks> ranks_of(const Traffic& traffic) {
  const auto slots = static_cast<double>(traffic.slots());
  std::vector<Ranks> groups;
  for (double first = 0; first < slots;) {
    const double end = std::min(std::floor(first * kStep) + 1, slots);
    const double rate = traffic.rate_of_rank((first + end - 1) / 2);
    if (rate > 0) groups.push_back({(end - first) / slots, rate});
    first = end;
  }
  return groups;
}

}  // namespace

double EvenAges::quantile(double share) const {
  if (!sweeps) {
    return (retention == Retention::kLastUse ? -std::log1p(-share) : share / (1 - share)) / rate;
  }
  if (retention != Retention::kChance || share == 0) return share / rate;
  // A uniform draw over an exponential one is below t with the chance t (1 - exp(-1/t)). This
  // starts within 7% of the inverse of that, and takes one of Newton's steps.
  const double near = share / (1 - share * share);
  const double gone = -std::expm1(-1 / near);
  const double slope = gone - (1 - gone) / near;
  return (slope > 1e-9 ? near - (near * gone - share) / slope : near) / rate;
}

double EvenAges::reused(double age) const {
  const double uses = rate * age;
  if (sweeps) return retention == Retention::kChance ? std::exp(-1 / uses) : 0;
  return retention == Retention::kLastUse ? -std::expm1(-uses) : uses / (1 + uses);
}

double EvenAges::dirty(double age, double write_share) const {
  return write_share > 0 ? write_share / (1 - (1 - write_share) * reused(age)) : 0;
}

ScatteredAges::ScatteredAges(const Traffic& traffic, std::uint64_t line_bytes,
                             Retention retention) {
  const std::vector<Ranks> groups = ranks_of(traffic);
  const double slots = traffic.slots_in(line_bytes) * double(traffic.orders());
  const auto slots_used_in = [&](double time) {
    double share = 0;
    for (const Ranks& ranks : groups) share -= ranks.share * std::expm1(-ranks.rate * time);
    return std::min(share, 1.0);
  };
  const auto lines_used_in = [&](double time) {
    return -std::expm1(slots * std::log1p(-slots_used_in(time)));
  };

  const double oldest = 1e4 / groups.back().rate;
  for (double age = 1e-2 / groups.front().rate / slots; age < oldest;) {
    Row row{age, 0, 0};
    if (retention == Retention::kLastUse) {
      row.share = lines_used_in(age);
    } else {
      for (int chance = 0; chance < kChances; ++chance) {
        row.share += lines_used_in(age * -std::log((chance + 0.5) / kChances)) / kChances;
      }
    }
    // Each slot brings its line in as often as it misses. The line's other slots are average ones.
    const double others = (slots - 1) * slots_used_in(age) / age;
    double misses = 0;
    for (const Ranks& ranks : groups) {
      const EvenAges line{ranks.rate + others, false, retention};
      const double own = ranks.share * ranks.rate * (1 - line.reused(age));
      misses += own;
      row.dirty += own * line.dirty(age, traffic.write_share());
    }
    row.dirty = misses > 0 ? row.dirty / misses : std::ceil(traffic.write_share());
    rows_.push_back(row);
    age *= kStep;
  }
}

double ScatteredAges::quantile(double share) const {
  const auto above = std::partition_point(rows_.begin(), rows_.end(),
                                          [&](const Row& row) { return row.share <= share; });
  if (above == rows_.end()) return Habits::kNeverUsed;
  const Row below = above == rows_.begin() ? Row{0, 0, 0} : *(above - 1);
  return below.age +
         (above->age - below.age) * (share - below.share) / (above->share - below.share);
}

double ScatteredAges::dirty(double age) const {
  return std::partition_point(rows_.begin(), rows_.end() - 1,
                              [&](const Row& row) { return row.age * std::sqrt(kStep) < age; })
      ->dirty;
}

}  // namespace xpsim
