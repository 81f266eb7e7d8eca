// Makes the threads of a replay wait for each other. A signal comes before the waits that name it.
// A lock goes to the threads in the order in which they ask for it in the simulation, since the
// order in which they got it while they were recorded says nothing about another machine.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "drivers/trace/record.h"

namespace xpsim::trace {

/// Threads are counted from 0, in the order of their numbers in the trace.
class Ordering {
 public:
  /// `wake` hears of each thread that may go on.
  Ordering(const std::map<std::uint32_t, Source*>& threads, std::function<void(int)> wake);

  /// Does what the record asks for. Returns false if the thread must wait until it is woken.
  bool pass(int thread, const Record& record);
  /// Frees the locks that the thread still holds.
  void end(int thread);

  // These are for when no thread can go on. Each returns whether it woke one.

  /// Wakes the threads that have come to the end of their warm-up.
  bool start();
  /// Gives a thread its lock although it is taken. Another order of locks than the recorded one can
  /// end in a deadlock that the program itself would have avoided, by trying a lock for instance.
  bool break_lock();
  /// Throws Error if a thread still waits.
  void require_no_waits() const;

 private:
  static constexpr Record kRunning{};

  struct Thread {
    std::uint32_t number = 0;
    std::uint64_t signals = 0;
    Record blocked_at = kRunning;
    std::vector<int> listeners;  ///< Those that wait for its signals.
  };

  struct Lock {
    bool shared = false;
    std::vector<int> holders;  ///< One that took it twice is listed twice.
    std::vector<int> queue;
  };

  bool wait(int thread, const Record& record);
  void signal(Thread& thread);
  static bool take(Lock& lock, int thread, Operation op);
  void unlock(int thread, std::uint64_t name);
  void wake(int thread);

  std::vector<Thread> threads_;
  std::function<void(int)> wake_;
  std::unordered_map<std::uint64_t, Lock> locks_;  ///< Only those that are held.
};

}  // namespace xpsim::trace
