#include "cpu/store_buffer.h"

#include <algorithm>
#include <utility>

namespace xpsim {

[[gnu::flatten, gnu::noinline]] Time StoreBuffer::commit() {
  Time resume_at = kNever;
  while (!entries_.empty()) {
    const Entry& entry = entries_.front();
    Time start = std::max(entry.ready_at, port_.free_at());
    if (follows_its_store(entry)) start = std::max(start, flush_slots_[flush_slot_]);
    if (start > context_.now() + kRunAhead) {
      resume_at = start;
      break;
    }
    if (!commit(entry)) break;
    last_stored_[next_stored_++ % last_stored_.size()] =
        entry.op == Op::kStore ? entry.line : kNoLine;
    just_streamed_ = entry.op == Op::kNtStore ? entry.line : kNoLine;
    committed_ = entries_.pop().last_position;
    prepared_ -= prepared_ > 0 ? 1 : 0;
  }
  look_ahead();
  return resume_at;
}

bool StoreBuffer::commit(const Entry& entry) {
  if (entry.op == Op::kSfence) return pass_fence();
  // Unlike the newer flushes, a clflush is over before any later store or flush begins.
  if (after_clflush_ && writes_ > 0) return false;
  if (entry.op == Op::kStore) return !is_leaving(entry.line) && core_.store(entry.line);
  return post(entry);
}

bool StoreBuffer::pass_fence() {
  if (writes_ > 0) {
    if (at_fence_.value() == 0) at_fence_.raise(context_.now());
    return false;
  }
  if (at_fence_.value() > 0) at_fence_.lower(context_.now());
  port_.book(context_.now() + std::exchange(posted_early_, 0), 0);
  std::fill(flush_slots_.begin(), flush_slots_.end(), 0);
  --fences_;
  return true;
}

bool StoreBuffer::post(const Entry& entry) {
  // The line is still in its fill buffer and about to leave, so the flush has nothing to add.
  if (is_flush(entry.op) && entry.line == just_streamed_) return true;
  const bool keep = entry.op == Op::kClwb && parameters_.clwb_keeps_line;
  const Core::Posted posted = entry.op == Op::kNtStore
                                  ? core_.store_non_temporal(entry.line, thread_)
                                  : core_.flush(entry.line, keep, thread_);
  if (posted == Core::Posted::kMustWait) return false;
  after_clflush_ = entry.op == Op::kClflush;
  ++writes_;
  last_evicted_ = keep ? kNoLine : entry.line;
  const Time start =
      port_.book(context_.now(), posted == Core::Posted::kWrite ? parameters_.stream_issue
                                                                : parameters_.flush_issue);
  posted_early_ = start - context_.now();
  if (follows_its_store(entry)) {
    Time& slot = flush_slots_[flush_slot_];
    slot = std::max(slot, start) + parameters_.flush_hold;
    if (++flush_slot_ == flush_slots_.size()) flush_slot_ = 0;
  }
  return true;
}

void StoreBuffer::look_ahead() {
  for (; prepared_ < entries_.size(); ++prepared_) {
    const Entry& entry = entries_[prepared_];
    if (entry.position - entries_.front().position >
            static_cast<std::uint64_t>(parameters_.store_lookahead) ||
        (entry.op == Op::kSfence && parameters_.fence_stops_lookahead) ||
        (entry.op == Op::kStore && (is_leaving(entry.line) || !core_.prepare_store(entry.line)))) {
      return;
    }
  }
}

}  // namespace xpsim
