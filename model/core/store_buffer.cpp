#include "core/store_buffer.h"

#include <algorithm>
#include <utility>

namespace xpsim {

Time StoreBuffer::commit() {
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
    last_stored_ = entry.op == Op::kStore ? entry.line : kNoLine;
    committed_ = entries_.pop().position;
    prepared_ -= prepared_ > 0 ? 1 : 0;
  }
  look_ahead();
  return resume_at;
}

bool StoreBuffer::commit(const Entry& entry) {
  if (entry.op == Op::kStore) return core_.store(entry.line);
  if (entry.op != Op::kSfence) return post(entry);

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
  const Parameters& parameters = context_.parameters;
  const bool keep = entry.op == Op::kClwb && parameters.cpu_clwb_keeps_line;
  const Core::Posted posted = entry.op == Op::kNtStore
                                  ? core_.store_non_temporal(entry.line, thread_)
                                  : core_.flush(entry.line, keep, thread_);
  if (posted == Core::Posted::kMustWait) return false;
  writes_ += posted == Core::Posted::kNothing ? 0 : 1;
  const Time start =
      port_.book(context_.now(), posted == Core::Posted::kWrite ? parameters.cpu_stream_issue
                                                                : parameters.cpu_flush_issue);
  posted_early_ = start - context_.now();
  if (follows_its_store(entry)) {
    Time& slot = flush_slots_[flush_slot_];
    slot = std::max(slot, start) + parameters.cpu_flush_hold;
    if (++flush_slot_ == flush_slots_.size()) flush_slot_ = 0;
  }
  return true;
}

void StoreBuffer::look_ahead() {
  const Parameters& parameters = context_.parameters;
  for (; prepared_ < entries_.size(); ++prepared_) {
    const Entry& entry = entries_[prepared_];
    if (entry.position - entries_.front().position >
            static_cast<std::uint64_t>(parameters.cpu_store_lookahead) ||
        (entry.op == Op::kSfence && parameters.cpu_fence_stops_lookahead) ||
        (entry.op == Op::kStore && !core_.prepare_store(entry.line))) {
      return;
    }
  }
}

}  // namespace xpsim
