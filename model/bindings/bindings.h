// The parts of the Python module xpsim._core.
#pragma once

#include <pybind11/pybind11.h>

#include <vector>

#include "xpsim.h"

namespace xpsim {

void bind_machine(pybind11::module_& module);
void bind_workload(pybind11::module_& module);
void bind_trace(pybind11::module_& module);
void bind_profile(pybind11::module_& module);

/// The values by name.
pybind11::dict to_dict(const std::vector<Statistic>& statistics);

}  // namespace xpsim
