#include <pybind11/stl.h>

#include <array>

#include "bindings/bindings.h"
#include "machine/machine_file.h"
#include "machine/parameters.h"
#include "machine/values.h"

namespace py = pybind11;

namespace xpsim {
namespace {

py::list parameters() {
  using py::literals::operator""_a;
  constexpr std::array kKinds = {"count", "size", "time", "real", "flag", "choice"};
  py::list table;
  for (const Declaration& entry : declarations()) {
    const auto choices = choices_of(entry);
    table.append(py::dict(
        "key"_a = entry.key, "kind"_a = kKinds.at(static_cast<std::size_t>(entry.kind)),
        "unit"_a = choices.empty() ? entry.unit : "", "default"_a = entry.default_value,
        "minimum"_a = entry.minimum,
        "maximum"_a = choices.empty() ? entry.maximum : static_cast<double>(choices.size() - 1),
        "choices"_a = py::tuple(py::cast(choices)), "origin"_a = entry.origin,
        "meaning"_a = entry.meaning));
  }
  return table;
}

py::tuple read(const std::string& name_or_path, const std::string& directory) {
  const MachineFile file = read_machine(name_or_path, directory);
  const auto decode = [](const std::string& text) {
    return py::bytes(text).attr("decode")("utf-8", "replace");
  };
  py::dict notes;
  for (const auto& [key, text] : file.notes) notes[decode(key)] = decode(text);
  return py::make_tuple(file.machine, notes);
}

}  // namespace

void bind_machine(py::module_& module) {
  py::class_<Machine>(module, "Machine")
      .def(py::init<>())
      .def("copy", [](const Machine& machine) { return machine; })
      .def("set", &Machine::set)
      .def("get", &Machine::get)
      .def("text", &Machine::text)
      .def("check", &Machine::check);
  module.def("parameters", &parameters);
  module.def("read_machine", &read);
}

}  // namespace xpsim
