#include "machine/catalogue.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <sstream>
#include <tuple>
#include <utility>

#include "kernel/sizes.h"
#include "machine/values.h"
#include "machine/weights.h"

namespace xpsim {
namespace {

using Kind = Parameter::Kind;

std::vector<std::string> words(const char* text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

/// A key that has the value of `parent` until it is set.
Declaration heir(Declaration parent, std::string key, std::string meaning) {
  parent.inherits = std::exchange(parent.key, std::move(key));
  parent.meaning = std::move(meaning);
  parent.origin = "assumed";
  return parent;
}

std::size_t edit_distance(const std::string& from, const std::string& to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

/// Whether these are words that start with a lower-case letter, with one `joint` between them.
bool is_name(const std::string& text, char joint) {
  std::istringstream stream(text + joint);
  for (std::string word; std::getline(stream, word, joint);) {
    if (word.empty() || word[0] < 'a' || word[0] > 'z' ||
        word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
      return false;
    }
  }
  return true;
}

void check(const Parameter& parameter) {
  const auto require = [&](bool holds, const std::string& expected) {
    if (!holds) throw Error("the parameter " + quoted(parameter.key) + " needs " + expected);
  };
  require(
      is_name(parameter.key, '.') && parameter.key.find('.') != std::string::npos &&
          parameter.key.rfind("note.", 0) != 0 && parameter.key.rfind(kInDevice, 0) != 0,
      "a key like my_policy.depth: lower-case words joined by dots, after neither note nor cxl");
  require(parameter.kind < Kind::kChoice, "to be a count, size, time, real or flag");
  require(std::isfinite(parameter.minimum) && std::isfinite(parameter.maximum) &&
              parameter.minimum <= parameter.default_value &&
              parameter.default_value <= parameter.maximum,
          "a default between a finite minimum and maximum");
  // A value that does not survive as text would change on its way to a worker.
  const Declaration declaration(parameter);
  require(parse_value(declaration, format_value(declaration, parameter.default_value)) ==
              parameter.default_value,
          "a default of its own kind");
}

}  // namespace

const std::shared_ptr<const Catalogue>& Catalogue::shipped() {
  static const std::shared_ptr<const Catalogue> catalogue(new Catalogue());
  return catalogue;
}

Catalogue::Catalogue() {
  bool device = false;
  const auto number = [&](const Parameter& parameter, const char* unit = "") {
    declare(Declaration(parameter, unit), device);
  };
#define PART(name) device = false;
#define DEVICE_PART(name) device = true;
#define END_PART
#define WORKLOAD_COSTS device = false;
#define COUNT(prefix, name, value, least, most, origin, meaning) \
  number({#prefix "." #name, Kind::kCount, value, least, most, meaning, #origin});
#define SIZE(prefix, name, value, least, most, origin, meaning) \
  number({#prefix "." #name, Kind::kSize, value, least, most, meaning, #origin});
#define TIME(prefix, name, value, least, most, origin, meaning) \
  number({#prefix "." #name, Kind::kTime, value, least, most, meaning, #origin});
#define REAL(prefix, name, value, least, most, unit, origin, meaning) \
  number({#prefix "." #name, Kind::kReal, value, least, most, meaning, #origin}, unit);
#define FLAG(prefix, name, value, origin, meaning) \
  number({#prefix "." #name, Kind::kFlag, static_cast<double>(value), 0, 1, meaning, #origin});
#define CHOICE(prefix, name, names, origin, meaning) \
  declare(Declaration::choice(#prefix "." #name, words(names), meaning, #origin), device);
#define POLICY(prefix, name, kind, value, origin, meaning)                                       \
  declare_slot(Declaration::choice(#prefix "." #name, {}, meaning, #origin), Policy::Kind::kind, \
               value, device);
#define WEIGHTS(prefix, name, first, second, origin, meaning)                    \
  number({#prefix "." #name, Kind::kWeights, Weights{first, second}.packed(), 1, \
          Weights{Weights::kMost, Weights::kMost}.packed(), meaning, #origin});
#define TIME_LIKE(prefix, name, other, meaning) \
  declare(heir((*this)[other], #prefix "." #name, meaning), device);
#include "machine/declarations.def"

  // The order in which files register their policies is the linker's whim.
  std::vector<const PolicyType*> types;
  for (const PolicyType& type : Registration::types()) types.push_back(&type);
  std::sort(types.begin(), types.end(), [](const PolicyType* one, const PolicyType* other) {
    return std::tie(one->kind, one->name) < std::tie(other->kind, other->name);
  });
  for (const PolicyType* type : types) add(*type);
}

void Catalogue::declare(const Declaration& declaration, bool also_in_devices) {
  if (!places_.emplace(declaration.key, declarations_.size()).second) {
    throw Error("there is already a parameter " + declaration.key + "; choose another key");
  }
  declarations_.push_back(declaration);
  if (also_in_devices) {
    declare(heir(declaration, kInDevice + declaration.key,
                 "The same as " + declaration.key + ", inside a CXL device."),
            false);
  }
}

void Catalogue::declare_slot(const Declaration& declaration, Policy::Kind kind,
                             const char* default_name, bool also_in_devices) {
  declare(declaration, also_in_devices);
  slots_.push_back({place_of(declaration.key), kind, default_name});
  if (also_in_devices)
    slots_.push_back({place_of(kInDevice + declaration.key), kind, default_name});
}

void Catalogue::add(const PolicyType& type) {
  if (!is_name(type.name, '-') || type.name == kInherit) {
    throw Error("a policy is named " + quoted(type.name) +
                "; expected lower-case words joined by hyphens, such as my-policy, and not " +
                kInherit);
  }
  for (const Slot& slot : slots_) {
    if (slot.kind != type.kind) continue;
    Declaration& key = declarations_[slot.place];
    if (std::count(key.choices.begin(), key.choices.end(), type.name) > 0) {
      throw Error(key.key + " already has a policy named " + type.name + "; choose another name");
    }
    key.maximum = static_cast<double>(key.choices.size());
    if (type.name == slot.default_name) key.default_value = key.maximum;
    key.choices.push_back(type.name);
    key.policies.push_back(&type);
  }
  for (const Parameter& parameter : type.parameters) {
    check(parameter);
    declare(Declaration(parameter), type.kind != Policy::Kind::kTiering);
  }
  policies_.push_back(&type);
}

std::size_t Catalogue::place_of(const std::string& key) const {
  auto place = places_.find(key);
  if (place == places_.end()) place = places_.find(lower_case(trimmed(key)));
  if (place != places_.end()) return place->second;

  const auto distance = [typed = key.substr(0, 64)](const Declaration& known) {
    return std::min(edit_distance(typed, known.key),
                    edit_distance(typed, known.key.substr(known.key.find('.') + 1)));
  };
  const auto nearest = std::min_element(declarations_.begin(), declarations_.end(),
                                        [&](const Declaration& one, const Declaration& other) {
                                          return distance(one) < distance(other);
                                        });
  throw Error("unknown parameter " + quoted(key) + "; did you mean " + nearest->key + "?");
}

}  // namespace xpsim
