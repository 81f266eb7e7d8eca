#include "machine/machine_file.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <utility>

#include "kernel/sizes.h"
#include "machine/catalogue.h"
#include "machine/values.h"

#ifndef XPSIM_MACHINE_DIR
#define XPSIM_MACHINE_DIR "calibration/machines"
#endif

namespace xpsim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormat = "1";
constexpr std::size_t kMaxBytes = kMiB;
constexpr int kMaxBases = 16;
constexpr std::size_t kMaxFiles = 64;

/// The two kinds of file. They have the same form.
struct FileKind {
  const char* noun;
  const char* suffix;
};
constexpr FileKind kMachine{"machine", ".machine"};
constexpr FileKind kPart{"part", ".part"};

/// A shipped name wins over a file of that name; `./name` means the file.
fs::path locate(const FileKind& kind, const std::string& name, const fs::path& shipped,
                const fs::path& beside) {
  std::error_code error;
  if (name.find('/') == std::string::npos) {
    fs::path path = shipped / (lower_case(name) + kind.suffix);
    if (fs::is_regular_file(path, error)) return path;
  }
  for (const fs::path& path : {beside / name, beside / (name + kind.suffix)}) {
    if (fs::is_regular_file(path, error)) return path;
  }
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(shipped, error)) {
    if (entry.path().extension() == kind.suffix) names.insert(entry.path().stem().string());
  }
  std::string listed;
  for (const std::string& known : names) listed += (listed.empty() ? "" : ", ") + known;
  if (names.empty()) listed = "(none in " + shipped.string() + "; set XPSIM_MACHINES)";
  const std::string noun = kind.noun;
  throw Error("no " + noun + " " + quoted(name) + "; expected a " + noun +
              " file or one of: " + listed);
}

/// The text without a byte-order mark, with plain newlines and spaces.
std::string read_text(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (!file || error) throw Error(path.string() + ": cannot read it");
  if (size > kMaxBytes) throw Error(path.string() + ": larger than 1 MiB; expected a machine file");
  std::string text;
  for (char byte = 0; file.get(byte);) {
    if (byte == '\0') throw Error(path.string() + ": UTF-16 or binary data; expected UTF-8 text");
    if (byte != '\r' || file.peek() != '\n') text += byte == '\r' ? '\n' : byte;
  }
  // Text that was pasted from a web page has no-break spaces.
  for (std::size_t at = 0; (at = text.find("\xC2\xA0", at)) != std::string::npos;) {
    text.replace(at, 2, " ");
  }
  return text.rfind("\xEF\xBB\xBF", 0) == 0 ? text.substr(3) : text;
}

/// Applies one file, and those that it names, to what has been read so far.
class Reader {
 public:
  Reader(fs::path path, fs::path shipped, MachineFile& whole, int depth)
      : path_(std::move(path)), shipped_(std::move(shipped)), depth_(depth), whole_(whole) {}

  void read() {
    std::istringstream text(read_text(path_));
    std::string line;
    for (int number = 1; std::getline(text, line); ++number) {
      line = trimmed(line);
      if (line.empty() || line[0] == '#') continue;
      std::vector<fs::path> named;
      try {
        named = apply(line, number);
      } catch (const Error& error) {
        throw Error(path_.string() + ":" + std::to_string(number) + ": " + error.what());
      }
      for (const fs::path& path : named) Reader(path, shipped_, whole_, depth_ + 1).read();
    }
    if (lines_.empty()) throw Error(path_.string() + ":1: empty; expected `format = 1`");
    for (const std::string& key : host_only(whole_.machine, keys_)) whole_.host_only.push_back(key);
    whole_.layers.push_back({path_.string(), keys_, notes_});
    // A part's description and data are not those of the machine.
    const bool is_part = path_.extension() == kPart.suffix;
    for (const auto& [key, note] : notes_) {
      if (!is_part || key.rfind("fitted.", 0) == 0) whole_.notes[key] = note;
    }
  }

 private:
  /// Returns the files that the line names.
  std::vector<fs::path> apply(const std::string& line, int number) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) throw Error(quoted(line) + "; expected `key = value`");
    const std::string key = lower_case(trimmed(line.substr(0, equals)));
    const std::string rest = trimmed(line.substr(equals + 1));
    const std::string value = trimmed(rest.substr(0, rest.find('#')));
    if (lines_.empty() && key != "format") throw Error("expected `format = 1` first");
    if (const auto [first, fresh] = lines_.emplace(key, number); !fresh) {
      throw Error(quoted(key) + " is already set in line " + std::to_string(first->second));
    }

    if (key == "format") {
      if (value != kFormat) throw Error("format " + quoted(value) + "; this xpsim reads format 1");
    } else if (key == "base" || key == "parts") {
      if (!keys_.empty()) throw Error("expected `" + key + "` before the first parameter");
      if (depth_ == kMaxBases) throw Error("more than 16 bases deep; do they form a circle?");
      if (key == "parts") return parts(value);
      if (lines_.count("parts") > 0) throw Error("expected `base` before `parts`");
      return {locate(kMachine, value, shipped_, path_.parent_path())};
    } else if (key.rfind("note.", 0) == 0) {
      notes_[key.substr(5)] = rest;
    } else {
      whole_.machine.set(key, value);
      keys_.push_back(key);
    }
    return {};
  }

  [[nodiscard]] std::vector<fs::path> parts(const std::string& names) const {
    std::vector<fs::path> paths;
    std::istringstream list(names);
    for (std::string name; std::getline(list, name, ',');) {
      paths.push_back(locate(kPart, trimmed(name), shipped_ / ".." / "parts", path_.parent_path()));
    }
    if (paths.empty()) throw Error("expected the names of parts, with commas between them");
    if (whole_.layers.size() + paths.size() > kMaxFiles)
      throw Error("more than 64 parts and bases");
    return paths;
  }

  fs::path path_;
  fs::path shipped_;
  int depth_;
  MachineFile& whole_;
  std::map<std::string, int> lines_;
  std::vector<std::string> keys_;  ///< The parameters that this file sets.
  std::map<std::string, std::string> notes_;
};

}  // namespace

std::vector<std::string> host_only(const Machine& machine, const std::vector<std::string>& keys) {
  std::vector<std::string> found;
  const auto given = [&](const std::string& key) {
    return std::count(keys.begin(), keys.end(), key) > 0;
  };
  for (const Declaration& own : machine.catalogue().declarations()) {
    if (own.inherits.empty() || machine.inherits(own.key)) continue;
    if (own.key == kInDevice + own.inherits && given(own.inherits) && !given(own.key)) {
      found.push_back(own.inherits);
    }
  }
  return found;
}

MachineFile read_machine(const std::string& name_or_path, const std::string& directory,
                         const Machine& defaults) {
  const char* configured = std::getenv("XPSIM_MACHINES");
  fs::path shipped = directory;
  if (directory.empty()) shipped = configured != nullptr ? configured : XPSIM_MACHINE_DIR;
  const fs::path path = locate(kMachine, name_or_path, shipped, {});
  MachineFile file{defaults, {}, {}, {}};
  Reader(path, shipped, file, 0).read();
  try {
    file.machine.check();
  } catch (const Error& error) {
    throw Error(path.string() + ": " + error.what());
  }
  return file;
}

Machine Machine::load(const std::string& name_or_path, const std::string& directory) {
  return read_machine(name_or_path, directory).machine;
}

}  // namespace xpsim
