// Writes down one call of libpmem as the instructions that it runs on persistent memory.
#pragma once

#include <cstddef>

namespace recorder {

/// libpmem's PMEM_F_MEM_* flags.
enum Flag : unsigned {
  kNoDrain = 1U << 0U,
  kNonTemporal = 1U << 1U,
  kTemporal = 1U << 2U,
  kWriteCombining = 1U << 3U,
  kWriteBack = 1U << 4U,
  kNoFlush = 1U << 5U,
};

/// Lasts as long as the call. libpmem's calls to itself, inside it, record nothing.
class Call {
 public:
  Call();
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
  int errno_;
};

}  // namespace recorder
