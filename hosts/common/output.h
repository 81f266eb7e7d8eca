// Writes a file so that it is either whole or as it was before.
#pragma once

#include <string>

namespace xpsim::hosts {

/// Throws the Error that write_output() would, as far as it can be known before a long run.
void check_output(const std::string& path);
void write_output(const std::string& path, const std::string& text);

}  // namespace xpsim::hosts
