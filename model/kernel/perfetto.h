// Writes a record of journeys as JSON in the Trace Event Format, which Perfetto opens.
#pragma once

#include <cstddef>
#include <string>

#include "xpsim.h"

namespace xpsim {

class Journeys;

struct PerfettoTrace {
  std::string json;
  std::size_t requests = 0;
  Time cut_after = kNever;  ///< From the start of the stretch, if the record filled up.
};

/// A journey that is still under way ends now, and is marked as unfinished.
PerfettoTrace to_perfetto(const Journeys& journeys);

}  // namespace xpsim
