#include "cpu/thread.h"

#include <algorithm>

namespace xpsim {

Thread::Thread(Context& context, Core& core, Program& program, Seed seed)
    : context_(context),
      parameters_(core.parameters()),
      random_(seed.stream()),
      core_(core),
      program_(program),
      slot_mask_(power_of_two_above(parameters_.load_buffer + 2) - 1),
      window_(slot_mask_ + 1),
      loads_(slot_mask_ + 1),
      stores_(context, core, core.thread_count()) {
  for (Slot& slot : window_) slot.thread = this;
  core.attach(*this);
  wake_at(context.now());
}

void Thread::share_core() {
  const int threads = sharers_ = core_.sharers();
  window_instructions_ = static_cast<double>(parameters_.window) / threads;
  window_slots_ = parameters_.load_buffer / threads;
  store_entries_ = parameters_.store_buffer / threads;
  instruction_time_ = threads * kNanosecond / core_.rate();
}

// An event cannot be moved, so an earlier wake-up takes another; a needless run() does no harm.
void Thread::wake_at(Time time) {
  if (time >= next_wakeup_) return;
  next_wakeup_ = time;
  const auto idle = std::find_if(wakeups_.begin(), wakeups_.end(),
                                 [](const Wakeup& wakeup) { return !wakeup.scheduled(); });
  Wakeup& wakeup = idle != wakeups_.end() ? *idle : wakeups_.emplace_back();
  wakeup.thread = this;
  context_.events.schedule(wakeup, time);
}

void Thread::Wakeup::fire() {
  if (thread->next_wakeup_ <= thread->context_.now()) thread->next_wakeup_ = kNever;
  thread->run();
}

// All that it calls is inlined, except for two large functions that have several callers.
[[gnu::flatten]] void Thread::run() {
  if (sharers_ != core_.sharers()) share_core();
  do {
    commit_stores();
    start_loads();
    const std::uint64_t retired = retired_;
    retire();
    if (retired != retired_) commit_stores();
  } while (dispatch());
  if (ended_ && finished_at_ == kNever && retired_ == dispatched_ && stores_.drained()) {
    finished_at_ = std::max({context_.now(), retired_at_, front_});
  }
}

// Returns whether there is a new instruction to start, retire or commit.
bool Thread::dispatch() {
  const std::uint64_t before = dispatched_;
  while (lines_left_ > 0 || fetch()) {
    const bool serialises = access_.op >= Op::kMfence;
    blame(context_.now());
    if (serialises ? !serialise() : !make_room()) {
      if (access_.site != 0) obstacle_ = obstacle(!serialises);
      break;
    }
    if (front_ > context_.now() + kRunAhead) {
      wake_at(front_);
      break;
    }
    front_ = std::max(front_, context_.now());
    blame(front_);
    if (!serialises) {
      enter_window();
    } else if (access_.op == Op::kClock) {
      stores_dispatched_ += parameters_.clock_stores;
      stores_.push_spills(parameters_.clock_stores);
      program_.clock(front_);
    }
    ++line_;
    if (--lines_left_ > 0) next_line(access_.line_instructions);
  }
  const bool idle = retired_ == dispatched_ || slot(retired_).done_at == kNever;
  return dispatched_ != before && (!idle || (!ready_.empty() && core_.can_load()));
}

bool Thread::fetch() {
  if (ended_) return false;
  const Program::Fetch fetched = program_.next(access_);
  ended_ = fetched == Program::Fetch::kEnd;
  if (fetched != Program::Fetch::kReady) return false;

  front_ += access_.idle;
  line_ = access_.address / kLineBytes;
  lines_left_ =
      access_.op >= Op::kSfence ? 1 : (access_.address + access_.size - 1) / kLineBytes - line_ + 1;
  if (access_.delay > 0) {
    front_ += access_.delay;
    busy_ += access_.delay;
    explained_ += access_.delay;
  }
  if (access_.op < Op::kSfence) core_.tlb().expect(line_);
  obstacle_ = access_.site;
  spills_ += access_.spills;
  next_line(access_.instructions + access_.line_instructions);
  if (access_.op == Op::kLoad) {
    if (!access_.continues) {
      address_time_ = static_cast<Time>(access_.instructions * instruction_time_);
      load(++last_load_) = {};
    }
    load(last_load_).pending += lines_left_;
  }
  return true;
}

void Thread::next_line(float instructions) {
  const auto time = static_cast<Time>((instructions + 1) * instruction_time_);
  position_ += instructions + 1;
  spills_ += access_.line_spills;
  front_ += time;
  busy_ += time;
  explained_ += time;
}

bool Thread::make_room() {
  while (oldest_ < dispatched_) {
    const Slot& oldest = slot(oldest_);
    const double excess = position_ - oldest.position - window_instructions_;
    if (excess < 0 && dispatched_ - oldest_ < window_slots_) break;
    if (oldest_ == retired_) return false;
    // The instructions that did not fit are still to be dispatched.
    const Time room = oldest.done_at + static_cast<Time>(std::max(0.0, excess) * instruction_time_);
    if (room > front_) obstacle_ = oldest.site;
    front_ = std::max(front_, room);
    ++oldest_;
  }
  if (access_.op == Op::kSfence && window_fences_ + stores_.fences() >= parameters_.fences)
    return false;
  return has_store_entries(static_cast<std::uint64_t>(spills_) + (access_.op == Op::kLoad ? 0 : 1));
}

bool Thread::has_store_entries(std::uint64_t needed) const {
  const std::uint64_t stores = stores_dispatched_ - stores_.committed();
  return needed == 0 || stores == 0 || stores + needed <= store_entries_;
}

// Returns whether an mfence or a clock read may go ahead. Both wait until all earlier instructions
// have retired, and an mfence also until all earlier writes are durable. An sfence retires while it
// still waits for its writes, so a clock read waits for those only if the store buffer is full.
bool Thread::serialise() {
  if (retired_ != dispatched_) return false;
  if (access_.op == Op::kClock ? !has_store_entries(parameters_.clock_stores)
                               : !stores_.drained()) {
    return false;
  }
  front_ = std::max(front_, retired_at_);
  return true;
}

void Thread::blame(Time until) {
  if (until <= explained_) return;
  if (access_.site != 0) program_.waited(obstacle_, until - explained_);
  explained_ = until;
}

// What the next instruction waits for: the oldest load, or else the oldest store, flush or fence.
std::uint32_t Thread::obstacle(bool stores_first) {
  const bool full = !has_store_entries(1) || stores_.fences() >= parameters_.fences;
  if (retired_ != dispatched_ && !(stores_first && full && !stores_.empty())) {
    return slot(retired_).site;
  }
  return stores_.empty() ? access_.site : stores_.oldest_site();
}

void Thread::enter_window() {
  Slot& entered = slot(dispatched_++);
  // The windows of many threads do not fit the fastest caches of the computer that simulates them.
  __builtin_prefetch(&slot(dispatched_ + 1));
  __builtin_prefetch(&slot(oldest_ + 2));
  entered.line = line_;
  entered.position = position_;
  entered.op = access_.op;
  entered.site = access_.site;
  entered.spills = static_cast<std::uint16_t>(spills_);
  spills_ -= entered.spills;
  stores_dispatched_ += entered.spills;
  if (access_.op != Op::kLoad) {
    window_fences_ += access_.op == Op::kSfence ? 1 : 0;
    entered.done_at =
        front_ + (access_.op < Op::kSfence ? core_.tlb().translate(line_, front_) : 0);
    ++stores_dispatched_;
    if (access_.op <= Op::kNtStore) core_.expect(line_);
    return;
  }
  core_.expect(line_);
  entered.load = last_load_;
  entered.ready_at = front_;
  entered.done_at = kNever;
  // A load further back has left the window.
  if (access_.dependent && access_.distance <= slot_mask_) {
    Load& earlier = load(last_load_ - access_.distance);
    if (earlier.pending > 0) {
      entered.address_time = address_time_;
      entered.next = nullptr;
      if (earlier.first_dependent == nullptr) {
        earlier.first_dependent = &entered;
      } else {
        earlier.last_dependent->next = &entered;
      }
      earlier.last_dependent = &entered;
      return;
    }
    entered.ready_at = std::max(front_, earlier.done_at + address_time_);
  }
  ready_.push(&entered);
}

void Thread::start_loads() {
  while (!ready_.empty() && core_.can_load()) {
    std::size_t chosen = 0;
    if (blocked_ > 1 && random_.uniform() < parameters_.replay_run) {
      chosen = std::min(replayed_, blocked_ - 1);
    } else if (blocked_ > 1) {
      const double span = ready_[blocked_ - 1]->position - ready_.front()->position;
      const double share = std::min(1.0, parameters_.replay_window / std::max(1.0, span));
      chosen = static_cast<std::size_t>(random_.uniform() * share * static_cast<double>(blocked_));
    }
    replayed_ = chosen;
    blocked_ -= blocked_ > 0 ? 1 : 0;
    start(*ready_.take(chosen));
  }
  blocked_ = ready_.size();
}

void Thread::start(Slot& slot) {
  slot.ready_at = std::max(slot.ready_at, context_.now());
  slot.ready_at += core_.tlb().translate(slot.line, slot.ready_at) - context_.now();
  const Time time = core_.load(slot.line, slot, slot.ready_at);
  if (time != Core::kPending) finish(slot, time);
}

void Thread::finish(Slot& slot, Time time) {
  slot.done_at = time + slot.ready_at;
  Load& whole = load(slot.load);
  whole.done_at = std::max(whole.done_at, slot.done_at);
  if (--whole.pending > 0) return;
  while (whole.first_dependent != nullptr) {
    Slot& dependent = *whole.first_dependent;
    whole.first_dependent = static_cast<Slot*>(dependent.next);
    dependent.ready_at = std::max(dependent.ready_at, whole.done_at + dependent.address_time);
    ready_.push(&dependent);
  }
}

void Thread::retire() {
  for (; retired_ < dispatched_ && slot(retired_).done_at != kNever; ++retired_) {
    Slot& oldest = slot(retired_);
    retired_at_ = oldest.done_at = std::max(retired_at_, oldest.done_at);
    if (oldest.op != Op::kLoad) {
      window_fences_ -= oldest.op == Op::kSfence ? 1 : 0;
      stores_.push(oldest.op, oldest.line, retired_at_, oldest.spills, oldest.site);
    } else if (oldest.spills > 0) {
      stores_.push_spills(oldest.spills);
    }
  }
}

void Thread::report(Report& report) const {
  const Time now = report.now();
  report.average("thread.busy", "ratio", "Share of time in which a thread computes",
                 busy_ - std::min(busy_, std::max<Time>(0, front_ - now)));
  report.average("thread.fence_wait", "ratio", "Share of time in which a thread's sfence waits",
                 stores_.fence_wait(now));
  report.average("thread.flush_busy", "ratio", "Share of time in which a thread issues flushes",
                 stores_.port_busy(now));
  report.backlog("the cores' store buffers",
                 static_cast<std::int64_t>(stores_dispatched_ - stores_.committed()),
                 stores_dispatched_);
}

}  // namespace xpsim
