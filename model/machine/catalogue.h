// The keys and policies that a machine knows: xpsim's own, and then those of its plugins. Machines
// share a catalogue and never change it, so loading a plugin affects no other machine.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "machine/declaration.h"
#include "xpsim_policy.h"

namespace xpsim {

/// What the keys of the parts inside a CXL device start with.
constexpr const char* kInDevice = "cxl.";

class Catalogue {
 public:
  static const std::shared_ptr<const Catalogue>& shipped();

  /// Offers the policy wherever one of its kind is chosen, and declares its parameters. Throws
  /// Error if a name is malformed or taken. The type must outlive the catalogue.
  void add(const PolicyType& type);

  /// Later additions leave each key and each choice in its place.
  [[nodiscard]] const std::vector<Declaration>& declarations() const { return declarations_; }
  /// Throws Error, with the nearest key, if there is none like this.
  [[nodiscard]] std::size_t place_of(const std::string& key) const;
  [[nodiscard]] const Declaration& operator[](const std::string& key) const {
    return declarations_[place_of(key)];
  }
  [[nodiscard]] const std::vector<const PolicyType*>& policies() const { return policies_; }

 private:
  struct Slot {
    std::size_t place;
    Policy::Kind kind;
    std::string default_name;
  };

  Catalogue();
  void declare(const Declaration& declaration, bool also_in_devices);
  void declare_slot(const Declaration& declaration, Policy::Kind kind, const char* default_name,
                    bool also_in_devices);

  std::vector<Declaration> declarations_;
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<const PolicyType*> policies_;
  std::vector<Slot> slots_;  ///< The keys that choose a policy.
};

}  // namespace xpsim
