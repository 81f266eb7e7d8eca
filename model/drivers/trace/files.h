// Replays trace files, choosing the entrance that their format calls for.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "drivers/trace/reader.h"
#include "drivers/trace/replay.h"

namespace xpsim::trace {

struct Files {
  /// One trace; or one file for each core, in a format that has such files.
  std::vector<Input> inputs;
  std::string format;   ///< Empty: detect it.
  double cycle_ns = 0;  ///< 0: the format's usual cycle.
  std::string spool_path;
};

struct FileOutcome : Outcome {
  const Format* format = nullptr;
  double cycle_ns = 0;
  std::uint64_t skipped_packets = 0;
  std::uint64_t unnamed_packets = 0;
};

FileOutcome replay_files(const Machine& machine, Files files, const Settings& settings);

/// Reads a trace without simulating it.
Totals count(Reader& reader);

}  // namespace xpsim::trace
