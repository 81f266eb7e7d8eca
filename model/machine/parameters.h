// The declarations of declarations.def as one struct for each part, such as DramParameters. Times
// are in picoseconds here, and sizes in bytes.
#pragma once

#include <cstdint>
#include <string>

#include "kernel/chosen.h"
#include "kernel/sizes.h"
#include "machine/weights.h"
#include "xpsim.h"

namespace xpsim {

/// A machine's values as a part sees them, which depends on whether it sits in a CXL device.
struct Scope {
  const Machine& machine;
  std::string prefix = {};

  [[nodiscard]] Scope in_device() const;
  [[nodiscard]] double get(const std::string& key) const { return machine.get(prefix + key); }
  [[nodiscard]] PolicyChoice policy(const std::string& key) const;
};

#define PART(name)          \
  struct name##Parameters { \
    explicit name##Parameters(const Scope& scope);
#define DEVICE_PART PART
#define END_PART \
  }              \
  ;
#define COUNT(prefix, name, ...) int name;
#define SIZE(prefix, name, ...) std::uint64_t name;
#define TIME(prefix, name, ...) Time name;
#define TIME_LIKE TIME
#define REAL(prefix, name, ...) double name;
#define FLAG(prefix, name, ...) bool name;
#define CHOICE COUNT
#define WEIGHTS(prefix, name, ...) Weights name;
#define POLICY(prefix, name, ...) PolicyChoice name;
#include "machine/declarations.def"

}  // namespace xpsim
