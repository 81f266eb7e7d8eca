#include "drivers/profile/threads.h"

#include <algorithm>
#include <string>
#include <utility>

#include "drivers/profile/address_space.h"

namespace xpsim::profile {
namespace {

using trace::Operation;
using trace::Record;

/// A function of the C library needs fewer accesses unless it waits, and waiting is not work.
constexpr std::uint32_t kCallAccesses = 24;
/// A word that is still taken after so many others was no lock.
constexpr std::size_t kMostLocks = 8;
/// The last thread to come to a barrier may change a few more words atomically as it opens it.
constexpr std::size_t kMostCounters = 4;
/// The instructions from seeing that a lock is free to trying for it.
constexpr std::uint64_t kLockAttempt = 32;
/// A thread that does more between two accesses is not waiting.
constexpr std::uint64_t kLongestPoll = 10'000;
/// Posts of a semaphore that nobody has waited for. A wait for a forgotten one takes a later one.
constexpr std::size_t kMostPosts = 1 << 20;

bool overlap(const Record& one, const Record& other) {
  return one.address < other.address + other.size && other.address < one.address + one.size;
}

template <typename Item>
void remove(std::vector<Item>& items, const Item& item) {
  items.erase(std::remove(items.begin(), items.end(), item), items.end());
}

void count_in(Thread& thread, std::uint64_t word) {
  remove(thread.counters, word);
  if (thread.counters.size() == kMostCounters) thread.counters.erase(thread.counters.begin());
  thread.counters.push_back(word);
}

/// Whether both counted themselves in at one word, as they do at a barrier.
bool meets(const Thread& writer, const Thread& watcher) {
  return !watcher.counters.empty() &&
         std::count(writer.counters.begin(), writer.counters.end(), watcher.counters.back()) != 0;
}

void owe(Thread& thread, Signal signal) {
  for (Signal& earlier : thread.owed) {
    if (earlier.thread != signal.thread) continue;
    earlier = signal;
    return;
  }
  thread.owed.push_back(signal);
}

void pay(Thread& thread) {
  if (thread.owed.empty()) return;
  // The instructions since the last access came after the waiting.
  const Work work = thread.stream.take_work();
  for (const Signal signal : thread.owed) thread.stream.wait(signal);
  thread.stream.add_work(work);
  thread.owed.clear();
  thread.counters.clear();
}

}  // namespace

Thread& Threads::create(Signal after) {
  Thread& thread = threads_.emplace_back(part_, free_seat());
  ++alive_;
  thread.stream.wait(after);
  return thread;
}

// Under Valgrind, a thread often ends before the next one starts although they would run side by
// side. So it passes on its seat only once it has been joined, or if there is no other.
std::uint32_t Threads::free_seat() {
  if (!free_seats_.empty()) return free_seats_.extract(free_seats_.begin()).value();
  if (seats_used_ < seats_) return seats_used_++;
  const auto idle = std::find_if(threads_.begin(), threads_.end(), [](const Thread& thread) {
    return thread.ended && !thread.replaced;
  });
  if (idle == threads_.end()) {
    throw Error("the program has more than " + std::to_string(seats_) + " threads at once" +
                (seats_ < trace::kMaxThreads
                     ? ", which is all that the machine has; give it more with --set cpu.cores=N"
                     : ", which is the limit"));
  }
  idle->replaced = true;
  return idle->stream.number();
}

Signal Threads::signal(Thread& thread) {
  settle(thread);
  return thread.stream.signal();
}

void Threads::end(Thread& thread, std::uint64_t name) {
  if (thread.ended) return;
  thread.stream.spins();  // Only the end of its process can take a thread out of a loop.
  settle(thread);
  while (!thread.locks.empty()) release(thread.locks.back());
  for (auto& [barrier, arrivals] : barriers_) {
    const auto own = [&](const Arrival& arrival) { return arrival.thread == &thread; };
    arrivals.erase(std::remove_if(arrivals.begin(), arrivals.end(), own), arrivals.end());
  }
  thread.end = thread.stream.signal();
  thread.ended = true;
  --alive_;
  if (name != 0) names_[name] = &thread;
}

void Threads::join(Thread* joiner, Thread& ended) {
  if (joiner != nullptr) {
    settle(*joiner);
    joiner->stream.wait(ended.end);
  }
  if (!ended.replaced) free_seats_.insert(ended.stream.number());
  for (auto name = names_.begin(); name != names_.end();) {
    name = name->second == &ended ? names_.erase(name) : std::next(name);
  }
  threads_.remove_if([&](const Thread& thread) { return &thread == &ended; });
}

void Threads::end_all() {
  for (Thread& thread : threads_) end(thread, 0);
}

void Threads::settle(Thread& thread) {
  stop_watching(thread);
  pay(thread);
}

void Threads::work(Thread& thread, Work work) {
  thread.stream.add_work(work);
  if (thread.stream.work() > kLongestPoll && thread.call == kCallNone) settle(thread);
}

void Threads::access(Thread& thread, const Record& record, TracerKind kind) {
  Stream& stream = thread.stream;
  if (thread.call != kCallNone) {
    return ++thread.call_accesses <= kCallAccesses ? stream.access(record) : stream.drop();
  }
  const bool on_stack = record.address - thread.stack_start < thread.stack_size;
  const bool reads = kind == kEventLoad || kind == kEventAtomicFails;
  const bool fences = kind == kEventSfence || kind == kEventMfence;
  const bool idle = reads || fences || (kind == kEventStore && on_stack);
  if (thread.refused != 0) {
    // It may be about to try again. What it reads of a file is work in any case.
    thread.since_refused += stream.work() + 1;
    if (thread.since_refused > kLockAttempt) {
      thread.refused = 0;
    } else if (idle && area_of(record.address) < kFirstFile) {
      return stream.drop();
    }
  }
  if (idle && stream.holds_loop() && stream.repeats(record)) return;
  stop_watching(thread);

  if (!thread.owed.empty()) {
    thread.since_woken += stream.work() + 1;
    const bool soon = thread.since_woken <= kLockAttempt;
    // Who waits for a lock does not wait for the thread that happened to hold it in this run.
    if (soon && kind >= kEventAtomic && record.address == thread.woken_by) thread.owed.clear();
    if (!soon || !on_stack) pay(thread);
  }
  const bool alone = alive_ == 1 && thread.locks.empty();
  if (alone || reads || fences || (kind >= kEventClwb && kind <= kEventClflush)) {
    stream.access(record);
  } else {
    write(thread, record, kind);
  }
  if (stream.finds_loop(record, idle && alive_ > 1)) watch(thread, stream.recent());
}

void Threads::write(Thread& thread, const Record& record, TracerKind kind) {
  const std::uint64_t word = record.address;
  if (kind == kEventAtomicTakes) take(thread, word);
  const bool is_lock = kind >= kEventAtomic
                           ? holders_.count(word) != 0
                           : std::count(thread.locks.begin(), thread.locks.end(), word) != 0;
  if (kind >= kEventAtomic && !is_lock) count_in(thread, word);

  std::vector<Thread*> woken;
  for (Thread* watcher : watchers_) {
    const auto hit = [&](const Record& load) { return overlap(load, record); };
    if (std::none_of(watcher->watched.begin(), watcher->watched.end(), hit)) continue;
    woken.push_back(watcher);
    // The last to come to a barrier in this run need not be the last in the replay.
    if (meets(thread, *watcher)) thread.stream.wait(watcher->stream.signal());
  }
  thread.stream.access(record);
  if (is_lock && (kind < kEventAtomic || kind == kEventAtomicClears)) release(word);
  if (woken.empty()) return;
  const Signal signal = thread.stream.signal();
  for (Thread* watcher : woken) {
    watcher->stream.spins();
    watcher->woken_by = word;
    watcher->since_woken = 0;
    owe(*watcher, signal);
  }
}

void Threads::take(Thread& thread, std::uint64_t word) {
  if (holders_.count(word) != 0) release(word);
  if (thread.locks.size() == kMostLocks) release(thread.locks.front());
  holders_[word] = &thread;
  thread.locks.push_back(word);
  thread.stream.order(Operation::kLock, word);
}

void Threads::release(std::uint64_t word) {
  Thread& holder = *holders_.extract(word).mapped();
  remove(holder.locks, word);
  holder.stream.order(Operation::kUnlock, word);
}

void Threads::watch(Thread& thread, const std::vector<Record>& accesses) {
  remove(watchers_, &thread);
  thread.watched.clear();
  for (const Record& access : accesses) {
    if (trace::is_load(access.op)) thread.watched.push_back(access);
  }
  if (!thread.watched.empty()) watchers_.push_back(&thread);
}

void Threads::stop_watching(Thread& thread) {
  if (!thread.watched.empty()) watch(thread, {});
  thread.stream.end_loop();
}

void Threads::pause(Thread& thread) {
  if (alive_ == 1) return;
  thread.stream.spins();
  if (thread.stream.work() <= kLockAttempt) thread.stream.drop();
}

void Threads::sleep(Thread& thread, std::uint64_t futex) {
  if (thread.call != kCallNone) return;
  thread.stream.spins();
  Record word;
  word.address = futex;
  word.size = sizeof(std::uint32_t);
  watch(thread, futex != 0 ? std::vector{word} : thread.stream.recent());
}

void Threads::call(Thread& thread, TracerCall call, std::uint64_t first, std::uint64_t second) {
  settle(thread);
  thread.call = call;
  thread.object = first;
  thread.mutex = second;
  // To try the same lock again at once is to spin, so all of this call is left out.
  const bool again = std::exchange(thread.refused, 0) == first &&
                     thread.since_refused + thread.stream.work() <= kLockAttempt;
  thread.call_accesses = again ? kCallAccesses + 1 : 0;
  if (alive_ == 1 && call != kCallSemaphorePost) return;
  if (call == kCallConditionWait) {
    thread.stream.order(Operation::kUnlock, second);
    thread.condition_signals = conditions_[first].signals;
  } else if (call == kCallConditionSignal && conditions_.count(first) != 0) {
    conditions_[first] = {conditions_[first].signals + 1, thread.stream.signal()};
  } else if (call == kCallSemaphorePost) {
    post(thread, first);
  } else if (call == kCallBarrier) {
    barriers_[first].push_back({&thread, thread.stream.signal()});
  }
}

Thread* Threads::leave_call(Thread& thread, std::int32_t result) {
  const TracerCall call = std::exchange(thread.call, kCallNone);
  Stream& stream = thread.stream;
  if (thread.call_accesses > kCallAccesses) stream.drop();
  if (call == kCallUnlock) stream.order(Operation::kUnlock, thread.object);
  if (call == kCallBarrier) {
    if (!thread.barrier_open) open_barrier(thread.object);
    thread.barrier_open = false;
    pay(thread);
  } else if (call == kCallConditionWait) {
    const Condition& condition = conditions_[thread.object];
    if (result == 0 && condition.signals != thread.condition_signals) stream.wait(condition.last);
    stream.order(Operation::kLock, thread.mutex);
  } else if (result != 0) {
    thread.refused = thread.object;
    thread.since_refused = 0;
  } else if (call == kCallLock || call == kCallReadLock) {
    stream.order(call == kCallLock ? Operation::kLock : Operation::kReadLock, thread.object);
  } else if (call == kCallSemaphoreWait) {
    pass(thread, thread.object);
  } else if (call == kCallJoin && names_.count(thread.object) != 0) {
    return names_[thread.object];
  }
  return nullptr;
}

// A semaphore is a lock for as long as each wait is followed by a post of the same thread. The
// order in which threads got a lock under Valgrind means nothing.
void Threads::post(Thread& thread, std::uint64_t semaphore) {
  const auto holder = holders_.find(semaphore);
  if (holder != holders_.end() && holder->second == &thread) return release(semaphore);
  use_for_counting(semaphore);
  std::deque<Signal>& posts = posts_[semaphore];
  if (posts.size() == kMostPosts) posts.pop_front();
  posts.push_back(thread.stream.signal());
}

void Threads::pass(Thread& thread, std::uint64_t semaphore) {
  if (counting_.count(semaphore) == 0 && holders_.count(semaphore) == 0) {
    return take(thread, semaphore);
  }
  use_for_counting(semaphore);
  const auto posts = posts_.find(semaphore);
  if (posts == posts_.end()) return;
  thread.stream.wait(posts->second.front());
  posts->second.pop_front();
  if (posts->second.empty()) posts_.erase(posts);
}

void Threads::use_for_counting(std::uint64_t semaphore) {
  if (holders_.count(semaphore) != 0) release(semaphore);
  counting_.insert(semaphore);
}

// When the first thread leaves a barrier, all have come, and none can have come again.
void Threads::open_barrier(std::uint64_t barrier) {
  const std::vector<Arrival> arrivals = std::move(barriers_[barrier]);
  barriers_.erase(barrier);
  for (const Arrival& leaving : arrivals) {
    leaving.thread->barrier_open = true;
    for (const Arrival& other : arrivals) leaving.thread->owed.push_back(other.signal);
  }
}

}  // namespace xpsim::profile
