// A thread's retired stores, flushes and fences. They commit in order: a store once its line is in
// the cache, a non-temporal store or flush once it has a fill buffer, and a fence once all of those
// are durable. Lines are fetched early for the next few stores.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "cpu/core.h"
#include "cpu/program.h"
#include "kernel/report.h"
#include "kernel/ring.h"

namespace xpsim {

/// A thread acts up to this long before the simulation's clock gets there, which saves events. It
/// keeps its own exact time, so the error does not add up.
constexpr Time kRunAhead = 10 * kNanosecond;

class StoreBuffer {
 public:
  StoreBuffer(Context& context, Core& core, int thread)
      : context_(context),
        parameters_(core.parameters()),
        core_(core),
        thread_(thread),
        flush_slots_(parameters_.flush_slots) {}

  /// `spills` stores to the stack come before it. They always hit, and only take up entries.
  void push(Op op, Line line, Time retired_at, int spills, std::uint32_t site) {
    position_ += spills + 1;
    fences_ += op == Op::kSfence ? 1 : 0;
    entries_.push({line, retired_at, position_, position_, op, site});
  }

  /// Stores to the stack that no other store follows yet. They leave with the entry before them.
  void push_spills(int spills) {
    position_ += spills;
    (entries_.empty() ? committed_ : entries_[entries_.size() - 1].last_position) = position_;
  }

  /// Commits what it can. Returns when to call again, or kNever if only the memory can help.
  Time commit();
  void write_is_durable() { --writes_; }

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] bool drained() const { return entries_.empty() && writes_ == 0; }
  [[nodiscard]] int fences() const { return fences_; }
  [[nodiscard]] std::uint32_t oldest_site() const { return entries_[0].site; }
  /// How many entries have ever been committed.
  [[nodiscard]] std::uint64_t committed() const { return committed_; }
  [[nodiscard]] Time fence_wait(Time now) const { return at_fence_.integral(now); }
  [[nodiscard]] Time port_busy(Time now) const { return port_.busy(now); }

 private:
  struct Entry {
    Line line;
    Time ready_at;
    std::uint64_t position;       ///< Entries ever pushed, up to and including this one.
    std::uint64_t last_position;  ///< The same with the stores to the stack that follow it.
    Op op;
    std::uint32_t site;
  };

  bool commit(const Entry& entry);
  bool pass_fence();
  /// Commits a non-temporal store or a flush.
  bool post(const Entry& entry);
  [[nodiscard]] bool follows_its_store(const Entry& entry) const {
    return is_flush(entry.op) &&
           std::count(last_stored_.begin(), last_stored_.end(), entry.line) > 0;
  }
  /// A line cannot be fetched again while the write that evicts it is under way.
  [[nodiscard]] bool is_leaving(Line line) const { return line == last_evicted_ && writes_ > 0; }
  void look_ahead();

  Context& context_;
  const CpuParameters& parameters_;
  Core& core_;
  int thread_;
  Ring<Entry> entries_;
  std::uint64_t position_ = 0;
  std::uint64_t committed_ = 0;
  std::size_t prepared_ = 0;  ///< Entries from the oldest whose lines have been asked for.
  int writes_ = 0;
  int fences_ = 0;
  bool after_clflush_ = false;  ///< The last write was one.
  Resource port_;
  Time posted_early_ = 0;  ///< How far the last write ran ahead; the next fence makes up for it.
  /// For each of the last few entries, its line if it was a store.
  std::array<Line, 4> last_stored_{kNoLine, kNoLine, kNoLine, kNoLine};
  std::size_t next_stored_ = 0;
  Line just_streamed_ = kNoLine;  ///< The line of the last entry, if that was a non-temporal store.
  Line last_evicted_ = kNoLine;
  std::vector<Time> flush_slots_;  ///< When each is free; they are used in turn.
  std::size_t flush_slot_ = 0;
  Level at_fence_;
};

}  // namespace xpsim
