// Stands in front of libpmem2. A program asks it for the functions that suit a mapping, and gets
// ones that record themselves and then call those.
#include <atomic>

#include "call.h"
#include "interposing.h"

using recorder::Call;
using std::size_t;

struct pmem2_map;  // NOLINT(readability-identifier-naming)

namespace {

constexpr const char* kLibrary = "libpmem2.so.1";

/// The values of pmem2_granularity. Under eADR a mapping has kByte, and nothing is flushed.
enum Granularity : int { kByte, kCacheLine, kPage };  // NOLINT(performance-enum-size)

Granularity granularity_of(pmem2_map* map) {
  static const auto kReal = reinterpret_cast<Granularity (*)(pmem2_map*)>(
      recorder::next_definition(kLibrary, "pmem2_map_get_store_granularity"));
  return kReal(map);
}

void note_drain(const Call& call) { call.fence(); }

void note_flush(const Call& call, const void* start, size_t size) { call.flush(start, size); }

void note_persist(const Call& call, const void* start, size_t size) {
  call.flush(start, size);
  call.fence();
}

void note_copy(const Call& call, void* to, const void* from, size_t size, unsigned flags) {
  call.copy(to, from, size, flags);
}

void note_memset(const Call& call, void* to, int /*value*/, size_t size, unsigned flags) {
  call.copy(to, nullptr, size, flags);
}

/// What `kGetter` hands out. libpmem2 has one such function for each granularity.
template <auto kGetter, auto kNote, Granularity kGranularity, typename Result, typename... Given>
struct StandIn {
  static inline std::atomic<Result (*)(Given...)> real;

  static Result run(Given... given) {
    const Call call(kGranularity != kByte);
    kNote(call, given...);
    return real.load()(given...);
  }

  static auto before(Result (*function)(Given...)) {
    real = function;
    return &run;
  }
};

template <auto kGetter, auto kNote, typename Result, typename... Given>
auto stand_in(pmem2_map* map, Result (*function)(Given...)) {
  switch (granularity_of(map)) {
    case kByte:
      return StandIn<kGetter, kNote, kByte, Result, Given...>::before(function);
    case kCacheLine:
      return StandIn<kGetter, kNote, kCacheLine, Result, Given...>::before(function);
    default:
      return StandIn<kGetter, kNote, kPage, Result, Given...>::before(function);
  }
}

using Drain = void (*)();
using Flush = void (*)(const void*, size_t);
using Copy = void* (*)(void*, const void*, size_t, unsigned);
using Memset = void* (*)(void*, int, size_t, unsigned);

}  // namespace

#define REAL(function) recorder::real<function>(kLibrary, #function)
#define STAND_IN(getter, note) stand_in<getter, note>(map, REAL(getter)(map))

#pragma GCC visibility push(default)
extern "C" {

Drain pmem2_get_drain_fn(pmem2_map* map) { return STAND_IN(pmem2_get_drain_fn, note_drain); }

Flush pmem2_get_flush_fn(pmem2_map* map) { return STAND_IN(pmem2_get_flush_fn, note_flush); }

Flush pmem2_get_persist_fn(pmem2_map* map) { return STAND_IN(pmem2_get_persist_fn, note_persist); }

Copy pmem2_get_memcpy_fn(pmem2_map* map) { return STAND_IN(pmem2_get_memcpy_fn, note_copy); }

Copy pmem2_get_memmove_fn(pmem2_map* map) { return STAND_IN(pmem2_get_memmove_fn, note_copy); }

Memset pmem2_get_memset_fn(pmem2_map* map) { return STAND_IN(pmem2_get_memset_fn, note_memset); }

}  // extern "C"
#pragma GCC visibility pop
