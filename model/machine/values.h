// Parameter values as people write them: 15W, 1.4us, 16 KiB, true.
#pragma once

#include <string>

#include "machine/declaration.h"

namespace xpsim {

/// The value that makes a key follow the one that it inherits from.
constexpr const char* kInherit = "inherit";

/// Throws Error, with the expected form, for text that is not a value in the declared range.
double parse_value(const Declaration& declaration, const std::string& text);

/// The shortest text that parse_value() reads back exactly.
std::string format_value(const Declaration& declaration, double value);

std::string trimmed(const std::string& text);
std::string lower_case(std::string text);
/// Users' text for a message: in quotes, cut short, and without control characters.
std::string quoted(const std::string& text);

}  // namespace xpsim
