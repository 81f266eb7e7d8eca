#include "call.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "log.h"
#include "mappings.h"
#include "session.h"

namespace recorder {
namespace {

constexpr std::uintptr_t kLineBytes = 64;
/// libpmem flushes as it copies. A trace line for each page comes close, and keeps traces short.
constexpr std::uintptr_t kFlushEvery = 4096;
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

/// Copies of at least this size are non-temporal, unless their flags say otherwise.
std::size_t non_temporal_threshold() {
  static const std::size_t kThreshold = []() -> std::size_t {
    const char* never = std::getenv("PMEM_NO_MOVNT");
    if (never != nullptr && std::strcmp(never, "1") == 0) return SIZE_MAX;
    const char* threshold = std::getenv("PMEM_MOVNT_THRESHOLD");
    const long long value = threshold != nullptr ? std::strtoll(threshold, nullptr, 10) : -1;
    return value >= 0 ? value : 256;
  }();
  return kThreshold;
}

bool is_non_temporal(std::size_t size, unsigned flags) {
  if (non_temporal_threshold() == SIZE_MAX) return false;
  if ((flags & (kNonTemporal | kWriteCombining)) != 0) return true;
  return (flags & (kTemporal | kWriteBack)) == 0 && size >= non_temporal_threshold();
}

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

void store_and_flush(Range range) {
  while (range.start < range.end) {
    const Range piece = {range.start, std::min(range.end, (range.start | (kFlushEvery - 1)) + 1)};
    write("store", piece);
    write("clwb", piece);
    range.start = piece.end;
  }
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

Call::Call() : outermost_(self.depth++ == 0), errno_(errno) {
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
  if ((flags & kNoFlush) != 0) {
    write("store", all);
    self.unflushed[self.next_unflushed++ % self.unflushed.size()] = all;
  } else if (is_non_temporal(size, flags)) {
    // Only whole lines bypass the caches.
    const std::uintptr_t first = std::min(all.end, (all.start + kLineBytes - 1) & -kLineBytes);
    const std::uintptr_t last = std::max(first, all.end & -kLineBytes);
    store_and_flush({all.start, first});
    write("ntstore", {first, last});
    store_and_flush({last, all.end});
  } else {
    store_and_flush(all);
  }
  if ((flags & (kNoDrain | kNoFlush)) == 0) self.log.write("sfence");
  errno = errno_;
}

void Call::flush(const void* start, std::size_t size) const {
  if (!outermost_) return;
  infer_stores(range_of(start, size));
  write("clwb", range_of(start, size));
  errno = errno_;
}

void Call::fence() const {
  if (!outermost_) return;
  self.log.write("sfence");
  errno = errno_;
}

}  // namespace recorder
