// Writes down one call of libpmem or libpmem2 as the instructions that it runs on persistent
// memory.
#pragma once

#include <cstddef>

namespace recorder {

/// Lasts as long as the call. A library's calls to itself, inside it, record nothing.
class Call {
 public:
  /// A call that flushes unless PMEM_NO_FLUSH=1, as most of libpmem's do.
  Call();
  explicit Call(bool flushes);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// `source` is null for a memset.
  void copy(const void* destination, const void* source, std::size_t size, unsigned flags) const;
  void flush(const void* start, std::size_t size) const;
  void fence() const;

  /// Whether this thread is inside a call, where the only mappings made are the recorder's own.
  static bool active();

 private:
  bool outermost_;
  bool flushes_;
  int errno_;
};

}  // namespace recorder
