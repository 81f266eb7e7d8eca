// A part's own object of the policy that the user chose. Policies may be users' code, so what goes
// wrong in one becomes an Error that names it.
#pragma once

#include <exception>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "kernel/seed.h"
#include "xpsim_policy.h"

namespace xpsim {

/// The value of a parameter such as controller.scheduler.
struct PolicyChoice {
  std::string key;
  const PolicyType* type = nullptr;
  std::map<std::string, double> values;  ///< Of the policy's own parameters.
  bool from_plugin = false;
};

template <typename Interface>
class Chosen {
 public:
  Chosen(const PolicyChoice& choice, const Geometry& geometry, Seed seed)
      : name_(choice.key + " = " + choice.type->name),
        values_(choice.values),
        random_(seed.stream()) {
    try {
      policy_ = choice.type->make({geometry, random_, values_});
    } catch (...) {
      reject_exception();
    }
  }
  Chosen(const Chosen&) = delete;  // The policy may refer to values_ and random_.
  Chosen& operator=(const Chosen&) = delete;

  /// Calls a method of the policy. Inlined, this costs no more than the virtual call itself.
  template <typename Method, typename... Arguments>
  [[gnu::always_inline]] auto ask(Method method, Arguments&&... arguments) const {
    try {
      return (static_cast<Interface&>(*policy_).*method)(std::forward<Arguments>(arguments)...);
    } catch (...) {
      reject_exception();
    }
  }

  /// Ends the run, because the policy did something impossible.
  [[noreturn]] void reject(const std::string& fault) const {
    throw Error("the policy " + name_ + " " + fault);
  }

 private:
  /// Is called while the policy's exception is being handled.
  [[noreturn, gnu::cold, gnu::noinline]] void reject_exception() const {
    try {
      throw;
    } catch (const std::exception& error) {
      reject(std::string("failed: ") + error.what());
    } catch (...) {
      reject("threw something that is not a std::exception");
    }
  }

  std::string name_;
  std::map<std::string, double> values_;
  Random random_;
  std::unique_ptr<Policy> policy_;
};

}  // namespace xpsim
