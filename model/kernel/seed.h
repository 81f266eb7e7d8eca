// Gives the parts of a machine their random numbers.
#pragma once

#include <cstdint>
#include <string_view>

#include "xpsim_policy.h"

namespace xpsim {

using Stream = Random&;

class Seed {
 public:
  explicit Seed(Random& shared) : shared_(&shared) {}

  [[nodiscard]] Seed of(std::string_view /*part*/, std::uint64_t /*number*/ = 0) const {
    return *this;
  }
  [[nodiscard]] Stream stream() const { return *shared_; }

 private:
  Random* shared_;
};

}  // namespace xpsim
