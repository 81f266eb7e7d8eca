#include "call.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

#include "drivers/libpmem.h"
#include "log.h"
#include "mappings.h"
#include "session.h"

namespace recorder {
namespace {

using xpsim::libpmem::Copy;
using xpsim::libpmem::kNoFlush;
using xpsim::libpmem::Library;

constexpr std::uintptr_t kLineBytes = 64;
constexpr std::uint64_t kMaxAccessBytes = std::uint64_t{1} << 30U;

struct Range {
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
};

Range range_of(const void* start, std::size_t size) {
  const auto first = reinterpret_cast<std::uintptr_t>(start);
  return {first, first + size};
}

struct Thread {
  Log log;
  unsigned depth = 0;
  std::array<Range, 64> unflushed{};  ///< The latest copies that were made without a flush.
  std::size_t next_unflushed = 0;
};

thread_local Thread self;

[[gnu::constructor]] void make_children_new_threads() {
  pthread_atfork(nullptr, nullptr, [] { self = {}; });
}

const Library& library() {
  static const Library kLibrary;
  return kLibrary;
}

/// The libraries read their variables at start-up too, so what the program sets later has no
/// effect.
[[gnu::constructor]] void read_variables() { library(); }

void write(std::string_view operation, Range range, std::string_view comment = {}) {
  while (range.start < range.end) {
    const Location place = locate(range.start);
    const auto size =
        std::min<std::uint64_t>({range.end - range.start, place.room, kMaxAccessBytes});
    if (place.in_file || operation != "load")
      self.log.write(operation, place.address, size, comment);
    range.start += size;
  }
}

/// Up to `size` bytes from the front of a range, which loses them. A size of 0 takes all.
Range take(Range& range, std::size_t size) {
  const std::uintptr_t start = range.start;
  range.start = size == 0 ? range.end : std::min(range.end, start + size);
  return {start, range.start};
}

void store(Range range, const Copy& copy) {
  while (range.start < range.end) {
    const Range piece = take(range, copy.flush_every);
    write("store", piece);
    if (copy.flush != nullptr) write(copy.flush, piece);
  }
}

void stream(Range range, const Copy& copy) {
  // A last partial line bypasses the caches only if one instruction can store it.
  const std::uintptr_t rest = (range.end - range.start) % kLineBytes;
  const bool at_once = rest >= 4 && (rest & (rest - 1)) == 0;
  const Range tail = {range.end - (at_once ? 0 : rest), range.end};
  for (range.end = tail.start; range.start < range.end;) {
    write("ntstore", take(range, copy.fence_every));
    if (range.start < range.end) self.log.write("sfence");
  }
  store(tail, copy);
}

/// A program flushes what it has stored to, but those stores are instructions that no library
/// sees. So every flushed byte counts as stored, except those that a recorded copy has written.
void infer_stores(Range flushed) {
  for (std::uintptr_t at = flushed.start; at < flushed.end;) {
    Range copied = {flushed.end, flushed.end};
    for (const Range& range : self.unflushed) {
      if (range.end > at && range.start < range.end && range.start < copied.start) copied = range;
    }
    write("store", {at, copied.start}, " # inferred");
    at = copied.end;
  }
  for (Range& range : self.unflushed) {
    if (range.start >= flushed.start) {
      range.start = std::max(range.start, std::min(range.end, flushed.end));
    } else if (range.end <= flushed.end) {
      range.end = std::min(range.end, flushed.start);
    }
  }
}

}  // namespace

Call::Call() : Call(library().flushes(false)) {}

Call::Call(bool flushes) : outermost_(self.depth++ == 0), flushes_(flushes), errno_(errno) {
  if (outermost_) self.log.begin_call(now());
}

Call::~Call() {
  if (outermost_) self.log.end_call(now());
  --self.depth;
}

bool Call::active() { return self.depth != 0; }

void Call::copy(const void* destination, const void* source, std::size_t size,
                unsigned flags) const {
  if (!outermost_) return;
  const Range all = range_of(destination, source != destination ? size : 0);
  if (source != nullptr && source != destination) write("load", range_of(source, size));
  const Copy copy = library().copy(size, flags, flushes_);
  Range rest = all;
  // A copy first stores what lies before the start of a line.
  if (const std::uintptr_t head = -all.start % kLineBytes) store(take(rest, head), copy);
  copy.non_temporal ? stream(rest, copy) : store(rest, copy);
  if ((flags & kNoFlush) != 0) self.unflushed[self.next_unflushed++ % self.unflushed.size()] = all;
  if (copy.fence) self.log.write("sfence");
  errno = errno_;
}

void Call::flush(const void* start, std::size_t size) const {
  if (!outermost_) return;
  infer_stores(range_of(start, size));
  if (flushes_) write(library().flush(), range_of(start, size));
  errno = errno_;
}

void Call::fence() const {
  if (!outermost_) return;
  self.log.write("sfence");
  errno = errno_;
}

}  // namespace recorder
