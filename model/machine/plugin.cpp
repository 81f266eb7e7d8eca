// Loads compiled policies. This is the one file of the model that needs more than the standard
// library, and a program that loads no plugin does not link it.
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "machine/catalogue.h"
#include "machine/machine_file.h"
#include "xpsim_policy.h"

namespace xpsim {
namespace {

const std::vector<PolicyType>& policies_in(const std::filesystem::path& path) {
  std::error_code unused;
  if (!std::filesystem::is_regular_file(path, unused)) throw Error("there is no such file");
  // It is never closed, since machines and their policies may outlive any owner.
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw Error(std::string("cannot load it (") + dlerror() +
                "); expected a file that `xpsim policies --plugin FILE.cpp --out FILE.so` wrote");
  }
  const auto list = reinterpret_cast<const void* (*)()>(dlsym(library, "xpsim_policies_2"));
  if (dlsym(library, "xpsim_policies_1") != nullptr) {
    throw Error("it was compiled for an earlier xpsim; compile its source again");
  }
  const auto* types =
      static_cast<const std::vector<PolicyType>*>(list != nullptr ? list() : nullptr);
  if (types == nullptr || types->empty()) {
    throw Error("it has no policy; expected XPSIM_POLICY(Class, \"name\", \"What it does.\");");
  }
  return *types;
}

}  // namespace

void Machine::add_plugin(const std::string& path) {
  auto extended = std::make_shared<Catalogue>(*catalogue_);
  const std::vector<const PolicyType*>& known = catalogue_->policies();
  try {
    for (const PolicyType& type : policies_in(path)) {
      if (std::count(known.begin(), known.end(), &type) == 0) extended->add(type);
    }
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
  values_.resize(extended->declarations().size());
  catalogue_ = std::move(extended);
}

Machine Machine::load(const std::string& name_or_path, const std::string& directory,
                      const std::vector<std::string>& plugins) {
  Machine defaults;
  for (const std::string& plugin : plugins) defaults.add_plugin(plugin);
  return read_machine(name_or_path, directory, defaults).machine;
}

}  // namespace xpsim
