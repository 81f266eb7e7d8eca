// What the copies of libpmem and libpmem2 execute, as PMDK 1.12 has them on a CPU with AVX-512 and
// clwb. The recorder and the simulation of fio jobs both read this one description.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <string_view>

namespace xpsim::libpmem {

/// The PMEM_F_MEM_* flags of a copy. libpmem2's have the same values.
enum Flag : unsigned {
  kNoDrain = 1U << 0U,
  kNonTemporal = 1U << 1U,
  kTemporal = 1U << 2U,
  kWriteCombining = 1U << 3U,
  kWriteBack = 1U << 4U,
  kNoFlush = 1U << 5U,
};

/// One copy. Instructions have the names that they have in traces and workloads.
struct Copy {
  bool non_temporal = false;
  /// What follows ordinary stores, also those of the partial lines of a non-temporal copy.
  const char* flush = nullptr;
  /// Ordinary stores and their flushes alternate in pieces of this size. 0: the whole copy.
  std::size_t flush_every = 0;
  /// An sfence stands between non-temporal pieces of this size. 0: none does.
  std::size_t fence_every = 0;
  /// An sfence ends the copy.
  bool fence = false;
};

/// The choices that the library makes from its environment variables when it is loaded.
class Library {
 public:
  Library() {
    if (is("PMEM_NO_CLWB", "1")) flush_ = "clflushopt";
    if (const char* text = std::getenv("PMEM_MOVNT_THRESHOLD")) {
      if (const long long value = std::strtoll(text, nullptr, 10); value >= 0) threshold_ = value;
    }
    if (!vectors_) {
      flush_every_ = is("PMEM_NO_GENERIC_MEMCPY", "1") ? 0 : 64;
    } else if (is("PMEM_AVX512F", "0")) {
      flush_every_ = is("PMEM_AVX", "0") ? 256 : 512;
      fence_every_ = is("PMEM_WC_WORKAROUND", "0") ? 0 : 768;
    }
  }

  /// Whether libpmem flushes on a platform. libpmem2 goes by each mapping's granularity instead.
  [[nodiscard]] bool flushes(bool eadr) const { return !never_flush_ && (always_flush_ || !eadr); }

  /// The instruction with which it does.
  [[nodiscard]] const char* flush() const { return flush_; }

  [[nodiscard]] Copy copy(std::size_t size, unsigned flags, bool flushes) const {
    if ((flags & kNoFlush) != 0) return {};
    const bool asked = (flags & (flushes ? kNonTemporal | kWriteCombining : kNonTemporal)) != 0;
    const bool large = flushes && (flags & (kTemporal | kWriteBack)) == 0 && size >= threshold_;
    Copy copy;
    copy.non_temporal = vectors_ && (asked || large);
    copy.flush = flushes ? flush_ : nullptr;
    copy.flush_every = flushes ? flush_every_ : 0;
    copy.fence_every = copy.non_temporal && size > fence_every_ ? fence_every_ : 0;
    // Where nothing is flushed, a non-temporal copy has a fence of its own.
    copy.fence = (flags & kNoDrain) == 0 || (copy.non_temporal && !flushes);
    return copy;
  }

 private:
  static bool is(const char* variable, std::string_view value) {
    const char* text = std::getenv(variable);
    return text != nullptr && text == value;
  }

  bool never_flush_ = is("PMEM_NO_FLUSH", "1");
  bool always_flush_ = is("PMEM_NO_FLUSH", "0");
  bool vectors_ = !is("PMEM_NO_MOVNT", "1");  ///< Without them it copies with a plain loop.
  const char* flush_ = "clwb";
  std::size_t threshold_ = 256;
  std::size_t flush_every_ = 2048;
  std::size_t fence_every_ = 0;
};

}  // namespace xpsim::libpmem
