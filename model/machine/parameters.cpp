#include "machine/parameters.h"

#include <cmath>

namespace xpsim {

const std::vector<Declaration>& declarations() {
  using Kind = Declaration::Kind;
  static const std::vector<Declaration> table = {
#define COUNT(part, name, value, least, most, origin, meaning) \
  {#part "." #name, Kind::kCount, value, least, most, "", #origin, meaning},
#define SIZE(part, name, value, least, most, origin, meaning) \
  {#part "." #name, Kind::kSize, value, least, most, "B", #origin, meaning},
#define TIME(part, name, value, least, most, origin, meaning) \
  {#part "." #name, Kind::kTime, value, least, most, "ns", #origin, meaning},
#define REAL(part, name, value, least, most, unit, origin, meaning) \
  {#part "." #name, Kind::kReal, value, least, most, unit, #origin, meaning},
#define FLAG(part, name, value, origin, meaning) \
  {#part "." #name, Kind::kFlag, static_cast<double>(value), 0, 1, "", #origin, meaning},
#define CHOICE(part, name, names, origin, meaning) \
  {#part "." #name, Kind::kChoice, 0, 0, 0, names, #origin, meaning},
#include "machine/parameters.def"
#include "machine/undefine.def"
  };
  return table;
}

Parameters::Parameters(const Machine& machine) {
  machine.check();
#define COUNT(part, name, ...) part##_##name = static_cast<int>(machine.get(#part "." #name));
#define SIZE(part, name, ...) part##_##name = std::llround(machine.get(#part "." #name));
#define TIME(part, name, ...) part##_##name = std::llround(machine.get(#part "." #name) * 1000);
#define REAL(part, name, ...) part##_##name = machine.get(#part "." #name);
#define FLAG(part, name, ...) part##_##name = machine.get(#part "." #name) != 0;
#define CHOICE COUNT
#include "machine/parameters.def"
#include "machine/undefine.def"
}

Time Parameters::bus_time(double transfers) const {
  return std::llround(transfers * 1e6 / bus_mts);
}

}  // namespace xpsim
