// The cores and caches of every socket, in front of a MemorySystem.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "cpu/cache.h"
#include "cpu/core.h"
#include "cpu/program.h"
#include "cpu/thread.h"
#include "kernel/period.h"
#include "xpsim.h"

namespace xpsim {

class Processor final : private Client {
 public:
  Processor(const Machine& machine, std::uint64_t seed);

  /// Gives the program the next hardware thread of the socket, whole cores first, and returns the
  /// thread's number. Throws Error if there is none left. Add every thread before run_until().
  int add_thread(Program& program, int socket = 0);

  /// The thread's TLB starts as if the thread had long been using that many bytes.
  void assume_pages(int thread, double bytes);

  /// Has a thread whose program answered kWait ask again. May be called from Program::next().
  void wake(int thread);
  /// Gives the thread's share of its core to its siblings, or takes it back.
  void set_asleep(int thread, bool asleep) {
    threads_[thread].core().add_sleepers(asleep ? 1 : -1);
  }

  /// Simulates up to `time`. Returns false, with now() at the last event, if nothing is left to do.
  bool run_until(Time time);

  [[nodiscard]] Time now() const;
  /// When the thread's last instruction was over and its flushes durable; kNever until then.
  [[nodiscard]] Time finished_at(int thread) const;

  /// Lines that are written but not durable: dirty in a cache, or on their way to the WPQ.
  [[nodiscard]] std::vector<Address> dirty_lines() const;
  [[nodiscard]] std::vector<Address> travelling_lines() const;
  /// Whether that socket's caches hold the line dirty.
  [[nodiscard]] bool is_dirty_in(int socket, Address address) const;

  Core& core_of(int thread) { return threads_[thread].core(); }
  MemorySystem& memory() { return memory_; }
  [[nodiscard]] const CpuParameters& parameters() const { return parameters_; }
  /// Of the memory system and the cores, since the statistics were reset.
  [[nodiscard]] Period period() const;
  [[nodiscard]] std::vector<Statistic> statistics() const { return period().statistics(); }
  void reset_statistics();

 private:
  struct Socket {
    Socket(const CacheParameters& parameters, Seed seed) : cache(parameters, seed) {}

    Cache cache;
    std::vector<Core*> cores;
    std::deque<Cluster> clusters;  ///< Those that have a thread.
    int threads = 0;
  };

  void join_cluster(Socket& socket);
  void complete(const Request& request) override;
  /// Cores ask for credit before they send, so none is ever refused.
  void retry(std::uint32_t /*source*/) override {}
  [[nodiscard]] Report report() const;

  Machine machine_;
  CpuParameters parameters_;
  MemorySystem memory_;
  Seed seed_;
  const MemorySystem::Impl& entrance_;
  Context& context_;
  std::map<int, Socket> sockets_;
  std::vector<std::unique_ptr<Core>> cores_;
  std::deque<Thread> threads_;
  Report at_reset_;
};

}  // namespace xpsim
