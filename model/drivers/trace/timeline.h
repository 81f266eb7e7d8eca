// The counters at even steps of a run whose length is not known beforehand.
#pragma once

#include <vector>

#include "xpsim.h"

namespace xpsim::trace {

class Timeline {
 public:
  static constexpr std::size_t kMaxSamples = 128;

  struct Sample {
    Time time;
    std::vector<double> values;
  };

  /// The samples' times count from `origin`.
  explicit Timeline(Time origin = 0) : origin_(origin) {}

  /// When the next sample is due.
  [[nodiscard]] Time next() const {
    return origin_ + step_ * static_cast<Time>(samples_.size() + 1);
  }

  /// Adds the sample that is due, or an earlier one that ends the run.
  void add(Time time, const std::vector<Statistic>& statistics) {
    time -= origin_;
    if (!samples_.empty() && time <= samples_.back().time) return;
    Sample& sample = samples_.emplace_back(Sample{time, {}});
    for (const Statistic& statistic : statistics) sample.values.push_back(statistic.value);
    if (samples_.size() < kMaxSamples) return;
    for (std::size_t i = 0; i < kMaxSamples / 2; ++i) samples_[i] = std::move(samples_[2 * i + 1]);
    samples_.resize(kMaxSamples / 2);
    step_ *= 2;
  }

  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }

 private:
  Time origin_;
  Time step_ = 1000 * kNanosecond;
  std::vector<Sample> samples_;
};

}  // namespace xpsim::trace
