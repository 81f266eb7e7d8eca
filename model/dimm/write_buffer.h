// The write-combining buffer. An XPLine stays open while it collects its lines, and goes to the
// media as soon as it has them all. A full buffer evicts open XPLines at random, and each of those
// costs a whole read-modify-write: that is the write collapse.
//
// The real policy is unpublished. This one is a hypothesis that fits the measurements.
#pragma once

#include <cstdint>
#include <vector>

#include "dimm/media.h"
#include "kernel/ring.h"
#include "kernel/tag_index.h"
#include "system/tier.h"

namespace xpsim {

class WriteBuffer {
 public:
  WriteBuffer(Context& context, Media& media);

  /// Takes the line, or refuses it and schedules `retry` when an entry is free.
  bool write(XpLinePart part, Event& retry);

  /// Whether a read of the line is answered from here.
  bool forwards(XpLinePart part) {
    const int entry = index_.find(part.xpline);
    const bool present = entry != TagIndex::kAbsent && (entries_[entry].lines & part.line) != 0;
    forwarded_ += present ? 1 : 0;
    return present;
  }

  void report(Report& report) const;

 private:
  /// Fires when its media write has ended.
  struct Entry final : Event {
    void fire() override { buffer->release(number); }

    WriteBuffer* buffer = nullptr;
    int number = 0;
    std::size_t place = 0;  ///< In open_.
    std::uint64_t lines = 0;
    Time written_at = 0;
  };

  [[nodiscard]] bool backlogged() const {
    return static_cast<int>(closed_.size()) + writing_ >= context_.parameters.dimm_write_queue;
  }
  void make_room();
  void evict(Entry& entry);
  void close(Entry& entry);
  void start_media_writes();
  void release(int entry);

  Context& context_;
  Media& media_;
  std::uint64_t all_lines_;
  std::vector<Entry> entries_;
  TagIndex index_;
  std::vector<int> free_;
  std::vector<int> open_;
  Ring<int> closed_;
  int writing_ = 0;
  Event* retry_ = nullptr;

  Level level_;
  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
  std::uint64_t evictions_ = 0;
  std::uint64_t forwarded_ = 0;
};

}  // namespace xpsim
