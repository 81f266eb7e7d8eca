// The trace formats. To add a text format, write a function that reads one of its lines and give
// it a row in formats(); detection, errors and the command line follow from that row.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/trace/readers.h"

namespace xpsim::trace {

/// Who sends a format's accesses. All but kCores record traffic at the memory.
enum class Senders : std::uint8_t {
  kCores,    ///< xpsim's cores execute them.
  kRegions,  ///< The format does not say, so each region of addresses counts as a sender.
  kThreads,  ///< Each request names its thread.
  kFiles,    ///< Each core has a file, with what missed its caches.
};

struct Format {
  std::string_view name;
  std::string_view shape;
  Senders senders;
  double cycle_ns;  ///< What a cycle lasts unless the user says; 0 if the format counts none.
  /// Appends records until there is a batch or the text ends. Throws BadField, with `text` at the
  /// bad line. Null for a binary format.
  Parser* parse;
  /// The format that is meant when both fit a file equally well.
  std::string_view yields_to{};
  /// A format that reads every line of this one with the same meaning, and more.
  std::string_view superset{};
};

const std::vector<Format>& formats();

/// Throws Error for an unknown name.
const Format& format_named(std::string_view name);

/// The variant that a file's name calls for. DRAMSys tells relative time stamps only by `.rstl`.
const Format& format_in_file(const Format& format, const std::string& file);

}  // namespace xpsim::trace
