// Division by a machine's count of DIMMs, banks or sets, as a multiplication: several times faster.
#pragma once

#include <cstdint>

#include "xpsim_policy.h"

namespace xpsim {

/// Exact while the product of dividend and divisor fits 64 bits.
class Divisor {
 public:
  explicit Divisor(std::uint64_t value)
      : value_(value), reciprocal_(~std::uint64_t{0} / value + 1) {}

  [[nodiscard]] std::uint64_t value() const { return value_; }

  friend std::uint64_t operator/(std::uint64_t dividend, const Divisor& divisor) {
    return divisor.value_ == 1 ? dividend : scale(dividend, divisor.reciprocal_);
  }
  friend std::uint64_t operator%(std::uint64_t dividend, const Divisor& divisor) {
    return dividend - dividend / divisor * divisor.value_;
  }

 private:
  std::uint64_t value_;
  std::uint64_t reciprocal_;
};

}  // namespace xpsim
