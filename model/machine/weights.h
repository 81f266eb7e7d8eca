// A value such as 3:1. A machine holds every value as one number, so the two are packed.
#pragma once

namespace xpsim {

struct Weights {
  static constexpr int kMost = 255;

  static constexpr Weights unpacked(double value) {
    return {static_cast<int>(value) / (kMost + 1), static_cast<int>(value) % (kMost + 1)};
  }
  [[nodiscard]] constexpr double packed() const { return first * (kMost + 1) + second; }

  int first;
  int second;
};

}  // namespace xpsim
