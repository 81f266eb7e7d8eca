// What a DIMM's read and write buffers have in common: entries that are found by their XPLine, and
// a replacement policy that chooses among them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "kernel/chosen.h"
#include "kernel/index_set.h"
#include "kernel/tag_index.h"
#include "xpsim_policy.h"

namespace xpsim {

/// One line of an XPLine.
struct XpLinePart {
  std::uint64_t xpline;
  int line;

  [[nodiscard]] std::uint64_t bit() const { return std::uint64_t{1} << line; }
};

class XpLineBuffer {
 public:
  static constexpr int kAbsent = TagIndex::kAbsent;

  XpLineBuffer(int entries, const PolicyChoice& policy, Geometry geometry, Seed seed)
      : all_lines_(~std::uint64_t{0} >> (64 - geometry.xpline_lines)),
        bytes_(std::uint64_t{kLineBytes} * geometry.xpline_lines * entries),
        entries_(entries),
        index_(entries),
        candidates_(entries),
        unused_(entries),
        recent_(std::max(kFewestRecent, kRecentPerEntry * entries)),
        policy_(policy, {geometry.dimms, geometry.xplines, geometry.xpline_lines, entries}, seed) {}

  /// A bit for each line of an XPLine.
  [[nodiscard]] std::uint64_t all_lines() const { return all_lines_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  [[nodiscard]] int find(std::uint64_t xpline) const { return index_.find(xpline); }
  const BufferEntry& operator[](int entry) const { return entries_[entry]; }
  [[nodiscard]] int in_use() const {
    return static_cast<int>(entries_.size() - unused_.members().size());
  }
  [[nodiscard]] bool has_candidate() const { return !candidates_.members().empty(); }
  /// How many XPLines came back so soon that a buffer several times as large would have had them.
  [[nodiscard]] std::uint64_t returns() const { return returns_; }

  /// The entry that the policy gives up. There must be a candidate.
  int victim(Time now) {
    const int entry = policy_.ask(&Replacement::victim,
                                  Buffer{entries_, candidates_.members(), unused_.members(), now});
    if (static_cast<std::size_t>(entry) >= entries_.size() || entries_[entry].leaving) {
      reject(entry);
    }
    return entry;
  }

  /// Lets the entry hold these lines of an XPLine, in place of whatever it held.
  void insert(int entry, std::uint64_t xpline, std::uint64_t lines, Time now, Time ready_at) {
    const std::uint64_t hash = scramble(xpline + 1);
    const auto tag = static_cast<std::uint16_t>(hash);
    returns_ += std::exchange(recent_[scale(hash, recent_.size())], tag) == tag ? 1 : 0;
    index_.erase(entry);
    index_.insert(entry, xpline);
    set_lines(entry, lines);
    entries_[entry] = {xpline, lines, ready_at, now, entries_[entry].leaving};
    policy_.ask(&Replacement::insert, entry);
  }

  /// A read or write has left the entry with these lines.
  void touch(int entry, std::uint64_t lines, Time now) {
    set_lines(entry, lines);
    entries_[entry].used_at = now;
    policy_.ask(&Replacement::touch, entry);
  }

  void set_ready_at(int entry, Time time) { entries_[entry].ready_at = time; }

  /// From now on find() does not know the entry's XPLine.
  void forget(int entry) { index_.erase(entry); }

  void set_lines(int entry, std::uint64_t lines) {
    BufferEntry& changed = entries_[entry];
    if (!changed.leaving && changed.lines == 0 && lines != 0) unused_.remove(entry);
    if (!changed.leaving && changed.lines != 0 && lines == 0) unused_.add(entry);
    changed.lines = lines;
  }

  /// Hands the entry's lines to the media. It must have some, and is no candidate until it is back.
  void leave(int entry) {
    candidates_.remove(entry);
    entries_[entry].leaving = true;
    entries_[entry].lines = 0;
  }

  void come_back(int entry) {
    candidates_.add(entry);
    entries_[entry].leaving = false;
    if (entries_[entry].lines == 0) unused_.add(entry);
  }

 private:
  static constexpr int kFewestRecent = 1024;
  static constexpr int kRecentPerEntry = 8;

  [[noreturn]] void reject(int entry) const {
    const bool exists = static_cast<std::size_t>(entry) < entries_.size();
    policy_.reject("chose entry " + std::to_string(entry) +
                   (exists ? ", which is leaving" : " of " + std::to_string(entries_.size())) +
                   "; expected one of buffer.candidates");
  }

  std::uint64_t all_lines_;
  std::uint64_t bytes_;
  std::vector<BufferEntry> entries_;
  TagIndex index_;
  IndexSet candidates_;
  IndexSet unused_;
  std::vector<std::uint16_t> recent_;  ///< Hashes of XPLines that entered; only for returns().
  std::uint64_t returns_ = 0;
  Chosen<Replacement> policy_;
};

}  // namespace xpsim
