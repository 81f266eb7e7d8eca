#include "machine/parameters.h"

#include <algorithm>
#include <cmath>

#include "machine/catalogue.h"

namespace xpsim {

Scope Scope::in_device() const { return {machine, kInDevice}; }

PolicyChoice Scope::policy(const std::string& key) const {
  PolicyChoice choice;
  choice.key = machine.inherits(prefix + key) ? key : prefix + key;
  choice.type = machine.catalogue()[key].policies.at(static_cast<std::size_t>(get(key)));
  for (const Parameter& own : choice.type->parameters) choice.values[own.key] = get(own.key);
  const auto& shipped = Catalogue::shipped()->policies();
  choice.from_plugin = std::count(shipped.begin(), shipped.end(), choice.type) == 0;
  return choice;
}

#define PART(name) name##Parameters::name##Parameters(const Scope& scope) {
#define DEVICE_PART PART
#define END_PART }
#define COUNT(prefix, name, ...) name = static_cast<int>(scope.get(#prefix "." #name));
#define SIZE(prefix, name, ...) name = std::llround(scope.get(#prefix "." #name));
#define TIME(prefix, name, ...) name = std::llround(scope.get(#prefix "." #name) * kNanosecond);
#define TIME_LIKE TIME
#define REAL(prefix, name, ...) name = scope.get(#prefix "." #name);
#define FLAG(prefix, name, ...) name = scope.get(#prefix "." #name) != 0;
#define CHOICE COUNT
#define WEIGHTS(prefix, name, ...) name = Weights::unpacked(scope.get(#prefix "." #name));
#define POLICY(prefix, name, ...) name = scope.policy(#prefix "." #name);
#include "machine/declarations.def"

}  // namespace xpsim
