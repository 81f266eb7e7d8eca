#include <exception>
#include <string>

#include "bindings/bindings.h"

namespace py = pybind11;

py::dict xpsim::to_dict(const std::vector<Statistic>& statistics) {
  py::dict values;
  for (const Statistic& statistic : statistics) values[statistic.name.c_str()] = statistic.value;
  return values;
}

std::optional<xpsim::Interval> xpsim::to_stretch(py::handle given) {
  if (given.is_none()) return std::nullopt;
  const auto times = given.cast<py::tuple>();
  return Interval{times[0].cast<Time>(), times[1].cast<Time>()};
}

py::object xpsim::from_journeys(const std::optional<PerfettoTrace>& trace) {
  if (!trace) return py::none();
  const py::object cut = trace->cut_after == kNever ? py::none() : py::cast(trace->cut_after);
  return py::make_tuple(trace->json, trace->requests, cut);
}

namespace xpsim {
const char* source_digest();  // SConstruct writes it.
}

PYBIND11_MODULE(_core, module) {
  module.attr("SOURCE_DIGEST") = xpsim::source_digest();
  py::register_exception_translator([](std::exception_ptr thrown) {  // NOLINT(*-value-param)
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const xpsim::Error& error) {
      // The message may quote bytes that are not UTF-8.
      py::set_error(py::module_::import("xpsim.formats.errors").attr("InputError"),
                    py::bytes(error.what()).attr("decode")("utf-8", "replace"));
    }
  });
  xpsim::bind_machine(module);
  xpsim::bind_workload(module);
  xpsim::bind_trace(module);
  xpsim::bind_profile(module);
}
