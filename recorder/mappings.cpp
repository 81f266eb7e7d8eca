#include "mappings.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include "session.h"

namespace recorder {
namespace {

constexpr unsigned kFileBits = 40;
constexpr std::uint64_t kNoFile = std::uint64_t{1} << 60U;

struct Mapping {
  std::uintptr_t start;
  std::uintptr_t end;
  std::uint64_t offset;
  std::string identity;
  std::string name;
  int number;  ///< -1 until the program hands libpmem a pointer into it.
};

struct Table {
  std::mutex mutex;
  std::vector<Mapping> mappings;  ///< The shared mappings of files, in ascending order.
  unsigned version = 0;
};

/// What a thread last looked up, so that most calls need no lock.
struct Recent {
  unsigned version = 0;
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
  std::uint64_t address = 0;
};

std::atomic<unsigned> current_version{1};

/// Never destroyed: a program may call libpmem from its own destructors.
Table& table() {
  static Table* const kTable = [] {
    const auto unlock = [] { table().mutex.unlock(); };
    pthread_atfork([] { table().mutex.lock(); }, unlock, unlock);
    return new Table;
  }();
  return *kTable;
}

std::vector<Mapping> read_mappings() {
  std::vector<Mapping> mappings;
  std::FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) {
    give_up("cannot read /proc/self/maps");
    return mappings;
  }
  char* line = nullptr;
  std::size_t capacity = 0;
  for (ssize_t size = 0; (size = getline(&line, &capacity, maps)) > 0;) {
    Mapping mapping{0, 0, 0, {}, {}, -1};
    int device = 0;
    int after_inode = 0;
    int name = 0;
    std::sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %*3[rwx-]s %" SCNx64 " %n%*s %*s%n %n",
                &mapping.start, &mapping.end, &mapping.offset, &device, &after_inode, &name);
    if (name == 0) continue;
    mapping.identity.assign(line + device, line + after_inode);
    mapping.name.assign(line + name, std::max<ssize_t>(size - 1 - name, 0));
    mappings.push_back(std::move(mapping));
  }
  std::free(line);
  std::fclose(maps);
  return mappings;
}

Recent look_up(std::uintptr_t pointer, unsigned version) {
  Table& shared = table();
  const std::lock_guard lock(shared.mutex);
  if (shared.version != version) {
    shared.mappings = read_mappings();
    shared.version = version;
  }
  std::uintptr_t gap = 0;
  for (Mapping& mapping : shared.mappings) {
    if (pointer < mapping.start) return {version, gap, mapping.start, kNoFile | gap};
    gap = mapping.end;
    if (pointer >= mapping.end) continue;
    if (mapping.number < 0) mapping.number = file_number(mapping.identity, mapping.name);
    const std::uint64_t file = static_cast<std::uint64_t>(mapping.number) << kFileBits;
    return {version, mapping.start, mapping.end, file + mapping.offset};
  }
  return {version, gap, UINTPTR_MAX, kNoFile | gap};
}

}  // namespace

Location locate(std::uintptr_t pointer) {
  thread_local std::array<Recent, 2> recent;  // A copy's source and its destination.
  const unsigned version = current_version.load(std::memory_order_acquire);
  const auto holds = [&](const Recent& range) {
    return range.version == version && pointer >= range.start && pointer < range.end;
  };
  if (!holds(recent[0])) std::swap(recent[0], recent[1]);
  if (!holds(recent[0])) recent[0] = look_up(pointer, version);
  const Recent& range = recent[0];
  return {range.address + (pointer - range.start), range.end - pointer, range.address < kNoFile};
}

void mappings_changed() { current_version.fetch_add(1, std::memory_order_release); }

}  // namespace recorder
