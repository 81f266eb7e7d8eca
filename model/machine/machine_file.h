// Machine files: `key = value` lines on top of a base machine and of parts.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "xpsim.h"

namespace xpsim {

/// One of the files that make up a machine: a base, a part or the machine's own.
struct Layer {
  std::string path;
  std::vector<std::string> keys;  ///< The parameters that it sets.
  std::map<std::string, std::string> notes;
};

struct MachineFile {
  Machine machine;
  std::map<std::string, std::string> notes;  ///< The `note.*` lines, without that prefix.
  std::vector<std::string> host_only;        ///< See below; of each file, and of its bases.
  std::vector<Layer> layers;                 ///< A later one overrides an earlier one.
};

/// Those of the keys that were just set which do not reach the CXL devices, because something
/// earlier gave the devices a value of their own. The user may have meant the devices.
std::vector<std::string> host_only(const Machine& machine, const std::vector<std::string>& keys);

/// Machine::load(), with the notes. What no file sets is as in `defaults`.
MachineFile read_machine(const std::string& name_or_path, const std::string& directory,
                         const Machine& defaults = {});

}  // namespace xpsim
