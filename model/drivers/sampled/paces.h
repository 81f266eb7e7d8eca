// What a CXL device's cache holds, and how much its flash copies, depends on how fast each group of
// threads is beside the others. Their speeds depend on that in turn, so short samples find them.
#pragma once

#include <functional>

#include "drivers/sampled/sample.h"
#include "drivers/sampled/workload.h"

namespace xpsim {

/// The workload with each group's `pace`, if the machine has such a device.
Workload paced(Workload workload, const Machine& machine,
               const std::function<Sample(const Workload&)>& short_sample);

}  // namespace xpsim
