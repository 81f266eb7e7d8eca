// All that is known of one key of a machine.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "xpsim_policy.h"

namespace xpsim {

struct Declaration : Parameter {
  /// Sizes and times bring their own unit.
  explicit Declaration(Parameter parameter, std::string own_unit = "")
      : Parameter(std::move(parameter)), unit(std::move(own_unit)) {
    if (kind == Kind::kSize) unit = "B";
    if (kind == Kind::kTime) unit = "ns";
  }

  /// One of several names. Its value is the name's position, and the first is the default.
  static Declaration choice(std::string key, std::vector<std::string> names, std::string meaning,
                            std::string origin = "") {
    const double last = static_cast<double>(names.size()) - 1;
    Declaration declaration(
        {std::move(key), Kind::kChoice, 0, 0, last, std::move(meaning), std::move(origin)});
    declaration.choices = std::move(names);
    return declaration;
  }

  std::string unit;
  std::vector<std::string> choices;
  /// The key whose value this one has until it is set; empty if it has a default of its own.
  std::string inherits;
  /// If it chooses a policy, the one behind each of `choices`.
  std::vector<const PolicyType*> policies;
};

}  // namespace xpsim
