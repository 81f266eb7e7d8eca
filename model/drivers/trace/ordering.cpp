#include "drivers/trace/ordering.h"

#include <algorithm>
#include <string>
#include <utility>

namespace xpsim::trace {

Ordering::Ordering(const std::map<std::uint32_t, Source*>& threads, std::function<void(int)> wake)
    : wake_(std::move(wake)) {
  for (const auto& [number, source] : threads) threads_.emplace_back().number = number;
}

bool Ordering::pass(int thread, const Record& record) {
  bool passes = record.op != Operation::kStart;
  if (record.op == Operation::kSignal) signal(threads_[thread]);
  if (record.op == Operation::kWait) passes = wait(thread, record);
  if (record.op == Operation::kUnlock) unlock(thread, record.address);
  if (record.op == Operation::kLock || record.op == Operation::kReadLock) {
    Lock& lock = locks_[record.address];
    passes = take(lock, thread, record.op);
    if (!passes) lock.queue.push_back(thread);
  }
  if (!passes) threads_[thread].blocked_at = record;
  return passes;
}

bool Ordering::wait(int thread, const Record& record) {
  const auto other =
      std::partition_point(threads_.begin(), threads_.end(),
                           [&](const Thread& each) { return each.number < record.address; });
  if (other == threads_.end() || other->number != record.address) {
    throw Error("thread " + std::to_string(threads_[thread].number) + " waits for thread " +
                std::to_string(record.address) + "; expected a thread of the trace");
  }
  if (other->signals >= record.size) return true;
  other->listeners.push_back(thread);
  return false;
}

void Ordering::signal(Thread& thread) {
  ++thread.signals;
  for (const int listener : std::exchange(thread.listeners, {})) {
    if (threads_[listener].blocked_at.size <= thread.signals) {
      wake(listener);
    } else {
      thread.listeners.push_back(listener);
    }
  }
}

bool Ordering::take(Lock& lock, int thread, Operation op) {
  const bool shares = op == Operation::kReadLock;
  if (lock.holders.empty()) {
    lock.shared = shares;
  } else if (lock.shared ? !shares : lock.holders.front() != thread) {
    return false;
  }
  lock.holders.push_back(thread);
  return true;
}

// A trace may begin while a lock is held, so a thread may give up one that it never took.
void Ordering::unlock(int thread, std::uint64_t name) {
  const auto found = locks_.find(name);
  if (found == locks_.end()) return;
  Lock& lock = found->second;
  const auto holder = std::find(lock.holders.begin(), lock.holders.end(), thread);
  if (holder != lock.holders.end()) lock.holders.erase(holder);
  for (const int waiter : std::exchange(lock.queue, {})) {
    if (take(lock, waiter, threads_[waiter].blocked_at.op)) {
      wake(waiter);
    } else {
      lock.queue.push_back(waiter);
    }
  }
  if (lock.holders.empty()) locks_.erase(found);
}

void Ordering::end(int thread) {
  std::vector<std::uint64_t> held;
  for (const auto& [name, lock] : locks_) {
    held.insert(held.end(), std::count(lock.holders.begin(), lock.holders.end(), thread), name);
  }
  std::sort(held.begin(), held.end());
  for (const std::uint64_t name : held) unlock(thread, name);
}

bool Ordering::start() {
  bool any = false;
  for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
    if (threads_[thread].blocked_at.op != Operation::kStart) continue;
    wake(static_cast<int>(thread));
    any = true;
  }
  return any;
}

bool Ordering::break_lock() {
  const auto stuck = std::find_if(threads_.begin(), threads_.end(), [](const Thread& thread) {
    return thread.blocked_at.op >= Operation::kLock;
  });
  if (stuck == threads_.end()) return false;
  const auto thread = static_cast<int>(stuck - threads_.begin());
  Lock& lock = locks_[stuck->blocked_at.address];
  lock.queue.erase(std::find(lock.queue.begin(), lock.queue.end(), thread));
  lock.holders.push_back(thread);
  wake(thread);
  return true;
}

void Ordering::require_no_waits() const {
  for (const Thread& thread : threads_) {
    if (thread.blocked_at.op != Operation::kWait) continue;
    throw Error("thread " + std::to_string(thread.number) + " waits for ever for signal " +
                std::to_string(thread.blocked_at.size) + " of thread " +
                std::to_string(thread.blocked_at.address) +
                "; expected that thread to get to so many signals");
  }
}

void Ordering::wake(int thread) {
  threads_[thread].blocked_at = kRunning;
  wake_(thread);
}

}  // namespace xpsim::trace
