// The trace formats. To add a text format, write a function that reads one of its lines and give
// it a row in formats(); detection, errors and the command line follow from that row.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/trace/record.h"
#include "drivers/trace/text.h"

namespace xpsim::trace {

struct Format {
  std::string_view name;
  std::string_view shape;
  bool on_cores;    ///< False if it records traffic at the memory.
  double cycle_ns;  ///< What a cycle lasts unless the user says; 0 if the format counts none.
  /// Appends records until there is a batch or the text ends. Throws BadField, with `text` at the
  /// bad line. Null for the binary format.
  void (*parse)(Text& text, std::vector<Record>& batch);
  /// A format that reads every line of this one with the same meaning, and more.
  std::string_view superset{};
  bool names_senders = false;  ///< At the memory: whether each request has a thread.
};

const std::vector<Format>& formats();

/// Throws Error for an unknown name.
const Format& format_named(std::string_view name);

/// The formats that read the most lines of the sample. Empty if no format reads any.
std::vector<const Format*> formats_that_fit(const Text& sample);

}  // namespace xpsim::trace
