#include "session.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace recorder {
namespace {

/// Read at start-up, before the program can clear its environment.
const Path& directory() {
  static const Path kDirectory = [] {
    Path path{};
    const char* value = std::getenv("XPSIM_RECORDING");
    std::snprintf(path.data(), path.size(), "%s", value != nullptr ? value : "");
    return path;
  }();
  return kDirectory;
}

[[gnu::constructor]] void read_environment() { directory(); }

/// Offers `text` as an entry's content, and replaces it with that of whoever came first.
/// A symbolic link is the one file that is created and filled in a single step.
bool agree(const char* kind, unsigned number, Path& text) {
  Path path;
  if (!entry_path(path, kind, number)) return false;
  if (symlink(text.data(), path.data()) == 0) return true;
  const ssize_t size = errno == EEXIST ? readlink(path.data(), text.data(), text.size() - 1) : -1;
  if (size < 0) {
    give_up("cannot write to the recording's directory");
    return false;
  }
  text[size] = '\0';
  return true;
}

}  // namespace

bool entry_path(Path& path, const char* kind, unsigned number) {
  if (directory()[0] == '\0') return false;
  const int size =
      std::snprintf(path.data(), path.size(), "%s/%s-%u", directory().data(), kind, number);
  return size < static_cast<int>(path.size());
}

unsigned file_number(std::string_view identity, std::string_view name) {
  for (unsigned number = 0;; ++number) {
    Path text;
    std::snprintf(text.data(), text.size(), "%.*s|%.*s", static_cast<int>(identity.size()),
                  identity.data(), static_cast<int>(name.size()), name.data());
    if (!agree("file", number, text)) return number;
    const std::string_view owner = text.data();
    if (owner.substr(0, owner.find('|')) == identity) return number;
  }
}

std::int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

std::int64_t epoch(std::int64_t time) {
  Path text;
  std::snprintf(text.data(), text.size(), "%lld", static_cast<long long>(time));
  agree("epoch", 0, text);
  return std::strtoll(text.data(), nullptr, 10);
}

void give_up(const char* what) {
  const char* const cause = std::strerror(errno);
  // Removing a file works on a full disk, where creating one may not.
  Path path;
  if (entry_path(path, "intact", 0) && unlink(path.data()) == 0) {
    dprintf(STDERR_FILENO, "xpsim record: %s: %s\n", what, cause);
  }
}

}  // namespace recorder
