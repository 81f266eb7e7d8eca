// Keeps the chosen part of a run, and what comes before it as a warm-up.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "drivers/trace/spool.h"

namespace xpsim::profile {

struct Choice {
  bool function = false;   ///< Only from the first call of a function to its last return.
  std::uint64_t skip = 0;  ///< Instructions, from the start of the program or of that call.
  std::uint64_t length = ~std::uint64_t{0};
  bool warm = true;
};

/// A thread's signal, by their numbers in the trace. A count of 0 stands for none.
struct Signal {
  std::uint32_t thread = 0;
  std::uint32_t count = 0;
};

class Part {
 public:
  Part(const Choice& choice, std::string spool_path);

  void add(const trace::Record& record) {
    if (phase_ == Phase::kAfter) return;
    if (phase_ == Phase::kTimed || choice_.warm) keep(record);
    if (phase_ == Phase::kBeforeCall) return;
    counted_ += static_cast<std::uint64_t>(record.instructions) + 1;
    if (counted_ >= (phase_ == Phase::kTimed ? choice_.length : choice_.skip)) next_phase();
  }

  /// The latest that the thread has given within what is kept.
  [[nodiscard]] Signal last_signal(std::uint32_t thread) const {
    return {thread, thread < threads_.size() ? threads_[thread].signals : 0};
  }

  void enter_function();
  void leave_function();
  /// Add nothing after this.
  void finish();

  [[nodiscard]] bool called() const { return phase_ != Phase::kBeforeCall; }
  [[nodiscard]] bool begun() const { return phase_ >= Phase::kTimed; }
  /// The instructions that were skipped, if the part never began.
  [[nodiscard]] std::uint64_t counted() const { return counted_; }
  /// Whether the thread's records begin with a warm-up.
  [[nodiscard]] bool warms(std::uint32_t thread) const { return threads_[thread].warms; }
  trace::Spool& spool() { return spool_; }

 private:
  enum class Phase : std::uint8_t { kBeforeCall, kSkipping, kTimed, kAfter };

  struct Thread {
    std::uint32_t signals = 0;
    bool warms = false;
  };

  void keep(const trace::Record& record);
  void next_phase();

  Choice choice_;
  trace::Spool spool_;
  Phase phase_ = Phase::kBeforeCall;
  std::uint64_t counted_ = 0;  ///< Instructions of this phase.
  int calls_ = 0;              ///< Threads that are within the function.
  std::vector<Thread> threads_;
};

}  // namespace xpsim::profile
