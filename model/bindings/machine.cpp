#include <pybind11/stl.h>

#include <algorithm>
#include <array>

#include "bindings/bindings.h"
#include "machine/catalogue.h"
#include "machine/machine_file.h"
#include "machine/units.h"

namespace py = pybind11;

namespace xpsim {
namespace {

py::object decode(const std::string& text) {
  return py::bytes(text).attr("decode")("utf-8", "replace");
}

using namespace py::literals;

py::list parameters(const Machine& machine) {
  constexpr std::array kKinds = {"count", "size", "time", "real", "flag", "choice", "weights"};
  py::list table;
  for (const Declaration& entry : machine.catalogue().declarations()) {
    table.append(py::dict(
        "key"_a = entry.key, "kind"_a = kKinds.at(static_cast<std::size_t>(entry.kind)),
        "unit"_a = entry.unit, "default"_a = entry.default_value, "minimum"_a = entry.minimum,
        "maximum"_a = entry.maximum, "choices"_a = py::tuple(py::cast(entry.choices)),
        "origin"_a = decode(entry.origin), "meaning"_a = decode(entry.meaning),
        "inherits"_a = entry.inherits));
  }
  return table;
}

py::list policies(const Machine& machine) {
  py::list table;
  for (const PolicyType* type : machine.catalogue().policies()) {
    std::vector<std::string> keys;
    for (const Declaration& entry : machine.catalogue().declarations()) {
      const bool chooses = std::count(entry.policies.begin(), entry.policies.end(), type) > 0;
      if (chooses && entry.inherits.empty()) keys.push_back(entry.key);
    }
    std::vector<std::string> own;
    for (const Parameter& parameter : type->parameters) own.push_back(parameter.key);
    table.append(py::dict("name"_a = type->name, "keys"_a = py::tuple(py::cast(keys)),
                          "meaning"_a = decode(type->meaning),
                          "parameters"_a = py::tuple(py::cast(own))));
  }
  return table;
}

py::dict decode(const std::map<std::string, std::string>& notes) {
  py::dict decoded;
  for (const auto& [key, text] : notes) decoded[decode(key)] = decode(text);
  return decoded;
}

py::tuple read(const std::string& name_or_path, const std::string& directory,
               const Machine& defaults) {
  const MachineFile file = read_machine(name_or_path, directory, defaults);
  py::list layers;
  for (const Layer& layer : file.layers) {
    layers.append(py::make_tuple(decode(layer.path), layer.keys, decode(layer.notes)));
  }
  return py::make_tuple(file.machine, decode(file.notes), file.host_only, layers);
}

}  // namespace

void bind_machine(py::module_& module) {
  py::class_<Machine>(module, "Machine")
      .def(py::init<>())
      .def("copy", [](const Machine& machine) { return machine; })
      .def("set", &Machine::set)
      .def("get", &Machine::get)
      .def("text", &Machine::text)
      .def("inherits", &Machine::inherits)
      .def("host_only", &host_only)
      .def("check", &Machine::check)
      .def("add_plugin", &Machine::add_plugin)
      .def("parameters", &parameters)
      .def("policies", &policies);
  module.def("read_machine", &read);
  module.def("convert", &convert);
  module.def("unit_advice", &unit_advice);
}

}  // namespace xpsim
