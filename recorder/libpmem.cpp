// Stands in front of libpmem: each function records itself and then calls the real one.
// libpmemobj, libpmemblk and libpmemlog make their data durable through these too.
#include "drivers/libpmem.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>

#include "call.h"
#include "interposing.h"
#include "mappings.h"

using recorder::Call;
using std::size_t;
using xpsim::libpmem::kNoDrain;

namespace {

constexpr bool kAlwaysFlushes = true;

void* pointer(long result) {
  return reinterpret_cast<void*>(result);  // NOLINT(performance-no-int-to-ptr)
}

template <typename Result>
Result remapped(Result result) {
  if (!Call::active()) recorder::mappings_changed();
  return result;
}

}  // namespace

#define REAL(function) recorder::real<function>("libpmem.so.1", #function)

#pragma GCC visibility push(default)
extern "C" {

void pmem_flush(const void* start, size_t size) {
  const Call call;
  call.flush(start, size);
  REAL(pmem_flush)(start, size);
}

void pmem_deep_flush(const void* start, size_t size) {
  const Call call(kAlwaysFlushes);
  call.flush(start, size);
  REAL(pmem_deep_flush)(start, size);
}

void pmem_drain() {
  const Call call;
  call.fence();
  REAL(pmem_drain)();
}

int pmem_deep_drain(const void* start, size_t size) {
  const Call call;
  call.fence();
  return REAL(pmem_deep_drain)(start, size);
}

void pmem_persist(const void* start, size_t size) {
  const Call call;
  call.flush(start, size);
  call.fence();
  REAL(pmem_persist)(start, size);
}

int pmem_deep_persist(const void* start, size_t size) {
  const Call call(kAlwaysFlushes);
  call.flush(start, size);
  call.fence();
  return REAL(pmem_deep_persist)(start, size);
}

int pmem_msync(const void* start, size_t size) {
  const Call call(kAlwaysFlushes);
  call.flush(start, size);
  call.fence();
  return REAL(pmem_msync)(start, size);
}

void* pmem_memcpy(void* to, const void* from, size_t size, unsigned flags) {
  const Call call;
  call.copy(to, from, size, flags);
  return REAL(pmem_memcpy)(to, from, size, flags);
}

void* pmem_memcpy_persist(void* to, const void* from, size_t size) {
  const Call call;
  call.copy(to, from, size, 0);
  return REAL(pmem_memcpy_persist)(to, from, size);
}

void* pmem_memcpy_nodrain(void* to, const void* from, size_t size) {
  const Call call;
  call.copy(to, from, size, kNoDrain);
  return REAL(pmem_memcpy_nodrain)(to, from, size);
}

void* pmem_memmove(void* to, const void* from, size_t size, unsigned flags) {
  const Call call;
  call.copy(to, from, size, flags);
  return REAL(pmem_memmove)(to, from, size, flags);
}

void* pmem_memmove_persist(void* to, const void* from, size_t size) {
  const Call call;
  call.copy(to, from, size, 0);
  return REAL(pmem_memmove_persist)(to, from, size);
}

void* pmem_memmove_nodrain(void* to, const void* from, size_t size) {
  const Call call;
  call.copy(to, from, size, kNoDrain);
  return REAL(pmem_memmove_nodrain)(to, from, size);
}

void* pmem_memset(void* to, int value, size_t size, unsigned flags) {
  const Call call;
  call.copy(to, nullptr, size, flags);
  return REAL(pmem_memset)(to, value, size, flags);
}

void* pmem_memset_persist(void* to, int value, size_t size) {
  const Call call;
  call.copy(to, nullptr, size, 0);
  return REAL(pmem_memset_persist)(to, value, size);
}

void* pmem_memset_nodrain(void* to, int value, size_t size) {
  const Call call;
  call.copy(to, nullptr, size, kNoDrain);
  return REAL(pmem_memset_nodrain)(to, value, size);
}

// These only tell locate() to look again. They go straight to the kernel: allocators call them
// before dlsym() can run.

void* mmap(void* start, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  void* const mapping = pointer(syscall(SYS_mmap, start, size, protection, flags, file, offset));
  return (flags & (MAP_SHARED | MAP_FIXED)) != 0 ? remapped(mapping) : mapping;
}

void* mmap64(void* start, size_t size, int protection, int flags, int file,
             off64_t offset) noexcept {
  return mmap(start, size, protection, flags, file, offset);
}

void* mremap(void* start, size_t size, size_t new_size, int flags, ...) noexcept {
  std::va_list rest;
  va_start(rest, flags);
  void* const new_start = (flags & MREMAP_FIXED) != 0 ? va_arg(rest, void*) : nullptr;
  va_end(rest);
  return remapped(pointer(syscall(SYS_mremap, start, size, new_size, flags, new_start)));
}

int munmap(void* start, size_t size) noexcept { return remapped(syscall(SYS_munmap, start, size)); }

}  // extern "C"
#pragma GCC visibility pop
