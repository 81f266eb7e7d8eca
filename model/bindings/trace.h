// What the bindings of replays and of profiles share.
#pragma once

#include <pybind11/pybind11.h>

#include "drivers/trace/replay.h"

namespace xpsim {

trace::Settings to_settings(const pybind11::dict& given);
pybind11::dict from_totals(const trace::Totals& totals);
pybind11::dict from_outcome(const trace::Outcome& outcome);

/// Other Python threads run meanwhile.
template <typename Work>
auto unlocked(Work work) {
  const pybind11::gil_scoped_release unlock;
  return work();
}

}  // namespace xpsim
