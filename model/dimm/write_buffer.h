// The write-combining buffer. An XPLine collects its lines here, and goes to the media as soon as
// it has them all. A new XPLine takes the entry that the policy chooses. If that holds a partial
// XPLine, the XPLine is evicted, at the cost of a whole read-modify-write, and the policy chooses
// again. Many such evictions are the write collapse.
#pragma once

#include <cstdint>
#include <vector>

#include "dimm/xpline_buffer.h"
#include "kernel/ring.h"
#include "media/xpoint.h"

namespace xpsim {

class WriteBuffer {
 public:
  WriteBuffer(Context& context, const DimmParameters& parameters, XPoint& media,
              const Geometry& geometry, Seed seed);

  /// Takes the line, or refuses it and fires `retry` when a media write has ended.
  bool write(XpLinePart part, Event& retry);

  /// Whether a read of the line is answered from here.
  bool forwards(XpLinePart part) {
    if (!forwarding_) return false;
    const int entry = buffer_.find(part.xpline);
    const bool present = entry != XpLineBuffer::kAbsent && (buffer_[entry].lines & part.bit()) != 0;
    forwarded_ += present ? 1 : 0;
    return present;
  }

  void report(Report& report) const;

 private:
  /// An entry's write to the media. It fires when it has ended.
  struct MediaWrite final : MediaAccess, Event {
    void ends_at(Time time) override { owner->context_.events.schedule(*this, time); }
    void fire() override { owner->release(entry); }

    WriteBuffer* owner = nullptr;
    int entry = 0;
  };

  /// An entry that holds nothing unwritten, or kAbsent if the write has to wait.
  int free_entry();
  void write_back(int entry);
  void start_media_writes();
  void release(int entry);

  Context& context_;
  XPoint& media_;
  double line_energy_;
  bool forwarding_;
  int most_leaving_;
  XpLineBuffer buffer_;
  std::vector<MediaWrite> media_writes_;  ///< One for each entry.
  Ring<MediaWrite*> queue_;
  Event* retry_ = nullptr;

  Level open_;  ///< Entries with a partial XPLine that are not leaving.
  Level leaving_;
  Level writing_;
  Level full_;
  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
  std::uint64_t evictions_ = 0;
  std::uint64_t forwarded_ = 0;
};

}  // namespace xpsim
