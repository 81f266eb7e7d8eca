// Machine files: `key = value` lines that override a base machine.
#pragma once

#include <map>
#include <string>

#include "xpsim.h"

namespace xpsim {

struct MachineFile {
  Machine machine;
  std::map<std::string, std::string> notes;  ///< The `note.*` lines, without that prefix.
};

/// Machine::load(), with the notes. What no file sets is as in `defaults`.
MachineFile read_machine(const std::string& name_or_path, const std::string& directory,
                         const Machine& defaults = {});

}  // namespace xpsim
