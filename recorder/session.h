// What the processes and threads of one recording share: a directory that `xpsim record` makes and
// names in XPSIM_RECORDING. They agree on numbers by being the first to create an entry in it.
#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <string_view>

namespace recorder {

using Path = std::array<char, PATH_MAX>;

/// The path of an entry, such as "thread-3". False if nothing is being recorded.
bool entry_path(Path& path, const char* kind, unsigned number);

/// The file's number in this recording. `identity` is its device and inode.
unsigned file_number(std::string_view identity, std::string_view name);

/// Monotonic nanoseconds.
std::int64_t now();

/// When the recording's first call began, given a call that began at `time`.
std::int64_t epoch(std::int64_t time);

/// Tells the user, and `xpsim record`, that the trace is incomplete.
void give_up(const char* what);

}  // namespace recorder
