// Gives each part a random stream of its own, which follows from the run's seed and from the part's
// place in the tree. What one part draws, or whether it exists, changes nothing for another.
#pragma once

#include <cstdint>
#include <string_view>

#include "xpsim_policy.h"

namespace xpsim {

class Seed {
 public:
  explicit Seed(std::uint64_t value) : value_(value) {}

  /// The seed of the part of that name and number below this one.
  [[nodiscard]] Seed of(std::string_view part, std::uint64_t number = 0) const {
    std::uint64_t value = scramble(value_ + kGoldenRatio);
    for (const char letter : part) value = scramble(value + static_cast<unsigned char>(letter));
    return Seed(scramble(value + number));
  }

  [[nodiscard]] Random stream() const { return Random(value_); }

 private:
  std::uint64_t value_;
};

}  // namespace xpsim
