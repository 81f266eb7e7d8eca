// The records of one thread, as a core would execute them. Non-temporal stores are combined into
// lines, and a loop that repeats itself exactly is held back until it is clear whether it spins.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "drivers/profile/part.h"

namespace xpsim::profile {

/// What comes between two accesses.
struct Work {
  std::uint64_t instructions = 0;
  std::uint64_t cycles = 0;  ///< See Record::chain.

  void add(Work more) {
    instructions += more.instructions;
    cycles += more.cycles;
  }
};

class Stream {
 public:
  Stream(Part& part, std::uint32_t number) : part_(part), number_(number) {}

  [[nodiscard]] std::uint32_t number() const { return number_; }
  [[nodiscard]] std::uint64_t work() const { return work_.instructions; }

  /// It comes before the next record.
  void add_work(Work work) { work_.add(work); }
  Work take_work() { return std::exchange(work_, {}); }
  void access(trace::Record record);
  /// Leaves out an access, and the instructions before it.
  void drop();

  /// Takes the access if it is the next of the loop that is held back.
  bool repeats(const trace::Record& record);
  /// Looks for a loop that ends with this access. An idle one changes nothing that another thread
  /// could see. Returns whether a loop is held back from now on.
  bool finds_loop(const trace::Record& record, bool idle);
  [[nodiscard]] bool holds_loop() const { return !loop_.empty(); }
  /// The loop, or else the latest accesses.
  [[nodiscard]] std::vector<trace::Record> recent() const;
  /// The loop is waiting, and not work.
  void spins() { spinning_ = holds_loop(); }
  void end_loop();

  /// These come before the loop that is held back.
  void order(trace::Operation op, std::uint64_t operand = 0, std::uint32_t size = kLineBytes);
  Signal signal();
  void wait(Signal signal);

 private:
  static constexpr std::size_t kLongestLoop = 32;
  /// A core combines writes in its fill buffers, of which it has about so many.
  static constexpr std::size_t kOpenLines = 10;

  struct Step {
    trace::Record record;
    Work work;  ///< Before it, in all its repetitions.
  };

  struct Seen {
    std::uint32_t site = 0;
    std::uint64_t at = 0;
  };

  void put(trace::Record record);
  void combine(const trace::Record& store);
  void close_lines();
  [[nodiscard]] const trace::Record& back(std::uint64_t steps) const {
    return history_[(steps_ - steps) % kLongestLoop];
  }

  Part& part_;
  std::uint32_t number_;
  Work work_;
  std::uint64_t loads_in_a_row_ = 0;  ///< Since one was left out.
  std::vector<trace::Record> open_lines_;

  std::array<trace::Record, kLongestLoop> history_{};
  std::array<Seen, 2 * kLongestLoop> seen_{};
  std::uint64_t steps_ = 0;
  std::uint64_t idle_steps_ = 0;
  std::uint64_t period_ = 0;
  std::uint64_t matches_ = 0;  ///< Steps in a row that equal the one a period earlier.

  std::vector<Step> loop_;
  std::uint64_t held_ = 0;
  bool spinning_ = false;
};

}  // namespace xpsim::profile
