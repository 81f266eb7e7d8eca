// The parts of the Python module xpsim._core.
#pragma once

#include <pybind11/pybind11.h>

#include <optional>
#include <vector>

#include "kernel/journeys.h"
#include "kernel/perfetto.h"
#include "xpsim.h"

namespace xpsim {

void bind_machine(pybind11::module_& module);
void bind_workload(pybind11::module_& module);
void bind_trace(pybind11::module_& module);
void bind_profile(pybind11::module_& module);

/// The values by name.
pybind11::dict to_dict(const std::vector<Statistic>& statistics);

/// From None, or a start and a length in picoseconds.
std::optional<Interval> to_stretch(pybind11::handle given);
/// None, or the JSON, the number of requests, and None or the time after which the record was full.
pybind11::object from_journeys(const std::optional<PerfettoTrace>& trace);

}  // namespace xpsim
