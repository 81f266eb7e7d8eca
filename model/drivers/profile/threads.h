// Finds out how a program's threads wait for each other, and writes that into their streams.
//
// The C library's functions say so by name. What a program builds from atomic instructions shows
// in its accesses: a lock is a zero word that is exchanged and later written back, and a thread
// waits if it spins or sleeps on a word until another thread writes to it.
#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "drivers/profile/events.h"
#include "drivers/profile/stream.h"

namespace xpsim::profile {

/// All addresses are those of the trace.
struct Thread {
  Thread(Part& part, std::uint32_t number) : stream(part, number) {}

  Stream stream;
  bool ended = false;
  bool replaced = false;  ///< It has ended, and a later thread has its number in the trace.
  Signal end;
  std::uint64_t stack_start = 0;
  std::uint64_t stack_size = 0;
  std::uint32_t own_site = 0;  ///< The latest in the program's own code.

  // The function of the C library that it is in.
  TracerCall call = kCallNone;
  std::uint64_t object = 0;
  std::uint64_t mutex = 0;  ///< That of a condition variable.
  std::uint32_t call_accesses = 0;
  std::uint64_t condition_signals = 0;  ///< How many there had been when it began to wait.
  bool barrier_open = false;
  std::uint64_t refused = 0;        ///< The lock that it has just tried in vain.
  std::uint64_t since_refused = 0;  ///< Instructions.

  std::vector<std::uint64_t> locks;     ///< The words that it has taken.
  std::vector<std::uint64_t> counters;  ///< The last other words that it changed atomically.
  std::vector<trace::Record> watched;   ///< The loads whose words it may be waiting on.
  std::uint64_t woken_by = 0;           ///< The one of them that was written.
  std::uint64_t since_woken = 0;        ///< Instructions.
  std::vector<Signal> owed;             ///< What it must wait for before it goes on.
};

class Threads {
 public:
  /// No more than `seats` threads may be alive at once.
  Threads(Part& part, std::size_t seats) : part_(part), seats_(seats) {}

  /// The new thread starts after the signal. Throws Error if there is no seat for it.
  Thread& create(Signal after);
  /// Completes the thread's records so far, and gives a signal.
  Signal signal(Thread& thread);
  /// `name` is its pthread_t, or 0.
  void end(Thread& thread, std::uint64_t name);
  /// Frees a thread that has ended. `joiner`, if any, waits for it.
  void join(Thread* joiner, Thread& ended);
  void end_all();

  void work(Thread& thread, Work work);
  void access(Thread& thread, const trace::Record& record, TracerKind kind);
  void pause(Thread& thread);
  /// On a futex, or for a while if that is 0.
  void sleep(Thread& thread, std::uint64_t futex);
  void call(Thread& thread, TracerCall call, std::uint64_t first, std::uint64_t second);
  /// Returns the thread that the call has joined, if any.
  Thread* leave_call(Thread& thread, std::int32_t result);
  /// Completes the thread's records so far.
  void settle(Thread& thread);

 private:
  struct Condition {
    std::uint64_t signals = 0;
    Signal last;
  };

  struct Arrival {
    Thread* thread;
    Signal signal;
  };

  std::uint32_t free_seat();
  void watch(Thread& thread, const std::vector<trace::Record>& accesses);
  void stop_watching(Thread& thread);
  void write(Thread& thread, const trace::Record& record, TracerKind kind);
  void take(Thread& thread, std::uint64_t word);
  void release(std::uint64_t word);
  void post(Thread& thread, std::uint64_t semaphore);
  void pass(Thread& thread, std::uint64_t semaphore);
  void use_for_counting(std::uint64_t semaphore);
  void open_barrier(std::uint64_t barrier);

  Part& part_;
  std::size_t seats_;
  std::list<Thread> threads_;
  std::size_t alive_ = 0;
  std::uint32_t seats_used_ = 0;
  std::set<std::uint32_t> free_seats_;
  std::vector<Thread*> watchers_;
  std::unordered_map<std::uint64_t, Thread*> names_;
  std::unordered_map<std::uint64_t, Thread*> holders_;
  std::unordered_map<std::uint64_t, Condition> conditions_;
  std::unordered_map<std::uint64_t, std::deque<Signal>> posts_;
  std::unordered_set<std::uint64_t> counting_;  ///< The semaphores that are no locks.
  std::unordered_map<std::uint64_t, std::vector<Arrival>> barriers_;
};

}  // namespace xpsim::profile
