// One thread's way through a Range.
#pragma once

#include <cstdint>

#include "cpu/program.h"
#include "drivers/sampled/workload.h"
#include "xpsim_policy.h"

namespace xpsim {

class Walk {
 public:
  Walk(const Range& range, std::uint64_t access_size, std::uint64_t thread, Random& random);

  /// Where the next access starts.
  Address next(Random& random);

  /// `address + offset`, wrapped so that an access of that size stays within the range.
  [[nodiscard]] Address near(Address address, std::int64_t offset, std::uint64_t size) const;

 private:
  std::uint64_t next_slot(Random& random);
  [[nodiscard]] std::uint64_t zipf(double uniform) const;
  [[nodiscard]] std::uint64_t shuffle(std::uint64_t slot) const;

  const Range& range_;
  Address start_;
  std::uint64_t first_page_;
  std::uint64_t stride_;
  std::uint64_t slots_;
  std::uint64_t window_;  ///< In slots.
  std::uint64_t cursor_;
  std::uint64_t key_;
};

}  // namespace xpsim
