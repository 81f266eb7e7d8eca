// The cores and caches of every socket, in front of a MemorySystem.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/program.h"
#include "xpsim.h"

namespace xpsim {

class Processor {
 public:
  Processor(const Machine& machine, std::uint64_t seed);
  ~Processor();

  /// Gives the program the next hardware thread of the socket, whole cores first, and returns the
  /// thread's number. Throws Error if there is none left. Add every thread before run_until().
  int add_thread(Program& program, int socket = 0);

  /// Has a thread whose program answered kWait ask again. May be called from Program::next().
  void wake(int thread);

  /// Simulates up to `time`. Returns false, with now() at the last event, if nothing is left to do.
  bool run_until(Time time);

  [[nodiscard]] Time now() const;
  /// When the thread's last instruction was over and its flushes durable; kNever until then.
  [[nodiscard]] Time finished_at(int thread) const;

  /// Lines that are written but not durable: dirty in a cache, or on their way to the WPQ.
  [[nodiscard]] std::vector<Address> dirty_lines() const;
  [[nodiscard]] std::vector<Address> travelling_lines() const;

  MemorySystem& memory();
  /// The memory system's statistics, then those of the cores.
  [[nodiscard]] std::vector<Statistic> statistics() const;
  void reset_statistics();
};

}  // namespace xpsim
