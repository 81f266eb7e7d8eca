// A ratio such as bytes over time, estimated from independent replications.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace xpsim {

class Ratio {
 public:
  void add(double part, double whole) {
    replications_.emplace_back(part, whole);
    part_ += part;
    whole_ += whole;
  }

  Ratio& operator+=(const Ratio& later) {
    for (const auto& [part, whole] : later.replications_) add(part, whole);
    return *this;
  }

  [[nodiscard]] double value() const { return whole_ > 0 ? part_ / whole_ : 0; }

  /// The standard error. A scatter that is found from few replications is itself unsure, so this
  /// is widened by Student's t until 1.96 of it make a 95% interval. Needs three replications.
  [[nodiscard]] double error() const {
    const double freedom = static_cast<double>(replications_.size()) - 1;
    const double widening = 1 + (1.21 + (1.4 + 2 / freedom) / freedom) / freedom;
    // If neighbouring replications resemble each other, their sums scatter more than they do.
    const bool many = replications_.size() >= kNeighbours * kNeighbours * 2;
    return std::max(widening * error_in_groups_of(1), many ? error_in_groups_of(kNeighbours) : 0);
  }

  /// Whether the value is further from zero than that, and than chance explains.
  [[nodiscard]] bool exceeds(double size) const {
    return std::abs(value()) > size && std::abs(value()) > 3 * error();
  }

 private:
  static constexpr std::size_t kNeighbours = 4;

  [[nodiscard]] double error_in_groups_of(std::size_t size) const {
    std::vector<double> residuals((replications_.size() + size - 1) / size);
    for (std::size_t index = 0; index < replications_.size(); ++index) {
      const auto& [part, whole] = replications_[index];
      residuals[index / size] += part - value() * whole;
    }
    const double squares =
        std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
    const auto count = static_cast<double>(residuals.size());
    return whole_ > 0 ? std::sqrt(squares * count / (count - 1)) / whole_ : 0;
  }

  std::vector<std::pair<double, double>> replications_;
  double part_ = 0;
  double whole_ = 0;
};

}  // namespace xpsim
