// Finds the format of a text trace, or the one that a faulty line was most likely meant to have.
#pragma once

#include <string>
#include <vector>

#include "drivers/trace/formats.h"

namespace xpsim::trace {

/// The formats that read the most lines of the sample. Empty if no format reads any.
std::vector<const Format*> formats_that_fit(const Text& sample);

/// The same for the text's next line alone.
std::vector<const Format*> formats_that_fit_line(const Text& text);

/// For a next line that fits no format: the likeliest one and what is wrong, or else all formats.
std::string near_miss(const Text& text);

/// The format's name and shape.
std::string describe(const Format& format);

}  // namespace xpsim::trace
