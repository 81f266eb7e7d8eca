// The declaration in parameters.def, as a table for users and as typed fields for the model.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "xpsim.h"

namespace xpsim {

constexpr std::uint64_t kKiB = 1024;
constexpr std::uint64_t kMiB = 1024 * kKiB;
constexpr std::uint64_t kGiB = 1024 * kMiB;
constexpr std::uint64_t kPageBytes = 4 * kKiB;

/// The exponent of a power of two.
constexpr int log2_of(std::uint64_t power) { return __builtin_ctzll(power); }

struct Declaration {
  enum class Kind : std::uint8_t { kCount, kSize, kTime, kReal, kFlag, kChoice };

  const char* key;
  Kind kind;
  double default_value;
  double minimum;
  double maximum;
  const char* unit;  ///< For a choice, its names with spaces between them.
  const char* origin;
  const char* meaning;
};

const std::vector<Declaration>& declarations();

/// A checked machine as the model reads it: times in picoseconds, sizes in bytes.
struct Parameters {
  explicit Parameters(const Machine& machine);

  /// How long a channel takes for that many transfers.
  [[nodiscard]] Time bus_time(double transfers) const;

#define COUNT(part, name, ...) int part##_##name;
#define SIZE(part, name, ...) std::uint64_t part##_##name;
#define TIME(part, name, ...) Time part##_##name;
#define REAL(part, name, ...) double part##_##name;
#define FLAG(part, name, ...) bool part##_##name;
#define CHOICE(part, name, ...) int part##_##name;
#include "machine/parameters.def"
#include "machine/undefine.def"
};

}  // namespace xpsim
