// Any bytes are read as a machine file or refused with an Error. A machine that is read gives the
// same values again from their text.
#include <cstdlib>
#include <fstream>

#include "machine/catalogue.h"
#include "xpsim.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace xpsim;
  const std::string path = "./fuzz.machine";
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(data), size);
  Machine machine;
  try {
    machine = Machine::load(path);
  } catch (const Error&) {
    return 0;
  }
  Machine again;
  for (const Declaration& declaration : machine.catalogue().declarations()) {
    const std::string& key = declaration.key;
    if (machine.get(key) == again.get(key)) continue;
    again.set(key, machine.text(key));
    if (again.get(key) != machine.get(key)) std::abort();
  }
  return 0;
}
