// The write-combining buffer. An XPLine collects its lines here, and goes to the media as soon as
// it has them all. A new XPLine takes a random entry; if that holds a partial XPLine which was not
// written just now, the XPLine is evicted, at the cost of a whole read-modify-write, and another
// entry is drawn. The more XPLines are open and the further apart their lines arrive, the more of
// them that hits: this is the write collapse.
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

  /// Takes the line, or refuses it and fires `retry` when a media write has ended.
  bool write(XpLinePart part, Event& retry);

  /// Whether a read of the line is answered from here.
  bool forwards(XpLinePart part) {
    if (!context_.parameters.dimm_forwarding) return false;
    const int entry = index_.find(part.xpline);
    const bool present = entry != TagIndex::kAbsent && (entries_[entry].lines & part.line) != 0;
    forwarded_ += present ? 1 : 0;
    return present;
  }

  void report(Report& report) const;

 private:
  /// Fires when its media write has ended.
  struct Entry final : Event {
    void fire() override { buffer->release(*this); }

    WriteBuffer* buffer = nullptr;
    int number = 0;
    std::size_t place = 0;    ///< In resting_.
    std::uint64_t lines = 0;  ///< Written, and not yet given to the media.
    Time written_at = 0;
    bool leaving = false;
    bool partial = false;
  };

  /// An entry that holds nothing unwritten, or null if the write has to wait.
  Entry* draw_entry();
  void write_back(Entry& entry);
  void start_media_writes();
  void release(Entry& entry);
  void rest(Entry& entry);

  Context& context_;
  Media& media_;
  std::uint64_t all_lines_;
  std::vector<Entry> entries_;
  TagIndex index_;
  std::vector<Entry*> resting_;  ///< Those that are not on their way to the media.
  Ring<Entry*> queue_;
  Event* retry_ = nullptr;

  Level open_;  ///< Resting entries with a partial XPLine.
  Level leaving_;
  Level writing_;
  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
  std::uint64_t evictions_ = 0;
  std::uint64_t forwarded_ = 0;
};

}  // namespace xpsim
