#include "common/output.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "xpsim.h"

namespace xpsim::hosts {
namespace {

std::string draft_of(const std::string& path) { return path + ".unfinished"; }

[[noreturn]] void give_up(const std::string& path) {
  const std::string cause = std::strerror(errno);
  std::remove(draft_of(path).c_str());
  throw Error(path + ": cannot write it: " + cause);
}

void write_draft(const std::string& path, const std::string& text) {
  std::ofstream file(draft_of(path), std::ios::binary);
  file << text;
  file.close();
  if (!file) give_up(path);
}

}  // namespace

void check_output(const std::string& path) {
  std::error_code unknown;
  const auto status = std::filesystem::status(path, unknown);
  if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
    throw Error(path + ": is no regular file; expected the name of a file to write");
  }
  write_draft(path, "\n");
  std::remove(draft_of(path).c_str());
}

void write_output(const std::string& path, const std::string& text) {
  write_draft(path, text);
  if (std::rename(draft_of(path).c_str(), path.c_str()) != 0) give_up(path);
}

}  // namespace xpsim::hosts
