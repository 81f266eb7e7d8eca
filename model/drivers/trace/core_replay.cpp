// Replays the instructions of threads on the cores.
#include <algorithm>
#include <array>
#include <deque>
#include <string>
#include <utility>

#include "cpu/processor.h"
#include "drivers/trace/ordering.h"
#include "drivers/trace/replay.h"
#include "drivers/trace/run.h"

namespace xpsim::trace {
namespace {

/// In GHz: the clock for which cpu.instruction_rate is given.
constexpr double kRatedClock = 4;

/// Copying this is several times as fast as what GCC makes of `access = {}`.
constexpr Access kBlank;

/// What a record executes first.
Op first_op(Operation op) {
  constexpr std::array<Op, 11> kOps = {Op::kLoad,  Op::kLoad,       Op::kStore,  Op::kNtStore,
                                       Op::kClwb,  Op::kClflushopt, Op::kSfence, Op::kMfence,
                                       Op::kClock, Op::kClflush,    Op::kLoad};
  return op >= Operation::kWork ? Op::kMfence : kOps[static_cast<std::size_t>(op)];
}

class TraceProgram final : public Program {
 public:
  TraceProgram(int thread, Source& source, Run& run, Processor& processor, Ordering& ordering)
      : thread_(thread), source_(source), run_(run), processor_(processor), ordering_(ordering) {}

  Fetch next(Access& access) override {
    access = kBlank;
    if (left_ != 0) {
      access.continues = op_ == Op::kLoad;
    } else if (state_ == State::kReady || (state_ == State::kOrdering && passes())) {
      if (!begin(access)) return Fetch::kEnd;
    } else if (state_ == State::kAsleep) {
      return Fetch::kWait;
    } else if (state_ == State::kWoken) {
      // The core would otherwise do the work that comes next during the time that has passed.
      state_ = State::kReady;
      access.op = Op::kMfence;
      return Fetch::kReady;
    } else {
      go_on_with_atomic();
    }
    describe(access);
    run_.work(1 + access.size / kLineBytes);
    return Fetch::kReady;
  }

  void clock(Time time) override { clocks.push_back(time); }
  void waited(std::uint32_t site, Time time) override { run_.blame().waited(site, time); }

  void wake() {
    slept += processor_.now() - asleep_since_;
    if (record().op >= Operation::kLock) lock_wait += processor_.now() - asleep_since_;
    state_ = State::kWoken;
    processor_.set_asleep(thread_, false);
    processor_.wake(thread_);
  }

  /// What was done so far was a warm-up.
  void restart() {
    clocks.clear();
    slept = lock_wait = 0;
    asleep_since_ = processor_.now();
    run_.count({batch_.begin() + static_cast<std::ptrdiff_t>(index_), batch_.end()});
  }

  std::vector<Time> clocks;
  Time slept = 0;
  Time lock_wait = 0;  ///< A part of that.
  /// It stands for a thread of an operating system, which frees its share of the core at its end.
  bool ordered = false;

 private:
  /// What follows once the core has taken the last access.
  enum class State : std::uint8_t { kReady, kAtomic, kOrdering, kAsleep, kWoken };

  [[nodiscard]] const Record& record() const { return batch_[index_ - 1]; }

  /// Returns false at the end.
  bool begin(Access& access) {
    if (index_ == batch_.size()) {
      run_.read(source_, batch_);
      index_ = 0;
      if (batch_.empty()) {
        ordering_.end(thread_);
        if (ordered) processor_.set_asleep(thread_, true);
        return false;
      }
    }
    const Record& record = batch_[index_++];
    op_ = first_op(record.op);
    state_ = record.op == Operation::kAtomic ? State::kAtomic
             : record.op > Operation::kWork  ? State::kOrdering
                                             : State::kReady;
    left_ = has_address(record.op) ? record.size : 0;
    access.instructions = record.instructions;
    access.delay = record.delay;
    if (record.earliest > busy_until_) {
      // The core may fetch ahead of the clock, by the delays that it has been given.
      access.delay += std::max<Time>(record.earliest - std::max(busy_until_, processor_.now()), 0);
      busy_until_ = record.earliest;
    } else {
      busy_until_ += record.delay;
    }
    if (busy_until_ > kMaxTime) throw too_long();
    slack_ += record.instructions + 1;
    if (record.chain > 0) access.delay += hold_up(record.chain);
    return true;
  }

  /// A chain runs beside the other instructions in the window, and delays them by what is left.
  Time hold_up(float cycles) {
    const CpuParameters& cpu = processor_.parameters();
    const Core& core = processor_.core_of(thread_);
    const double per_cycle = cpu.instruction_rate / kRatedClock / core.sharers();
    slack_ =
        std::min(slack_, static_cast<double>(cpu.window) / core.sharers()) - cycles * per_cycle;
    if (slack_ >= 0) return 0;
    return static_cast<Time>(-std::exchange(slack_, 0) * core.sharers() / core.rate() *
                             kNanosecond);
  }

  /// The core asks for more only once the record's mfence is over, so this is the time to act.
  bool passes() {
    ordered = true;
    if (ordering_.pass(thread_, record())) return true;
    state_ = State::kAsleep;
    asleep_since_ = processor_.now();
    processor_.set_asleep(thread_, true);
    return false;
  }

  void go_on_with_atomic() {
    op_ = op_ == Op::kLoad ? Op::kStore : Op::kMfence;
    left_ = op_ == Op::kStore ? record().size : 0;
    if (op_ == Op::kMfence) state_ = State::kReady;
  }

  /// Fills in the next piece of the record.
  void describe(Access& access) {
    const Record& record = this->record();
    access.op = op_;
    access.site = record.site;
    access.dependent = record.op == Operation::kDependentLoad || record.depends_on != 0;
    access.distance = std::max<std::uint16_t>(record.depends_on, 1);
    if (left_ == 0) return;
    const AddressMap::Piece piece = run_.map().translate(record.address + (record.size - left_));
    access.address = piece.address;
    access.size = static_cast<std::uint32_t>(std::min<std::uint64_t>(piece.size, left_));
    left_ -= access.size;
    if (record.site != 0 && (op_ == Op::kStore || op_ == Op::kNtStore) &&
        memory_of(piece.address) != Memory::kDram) {
      run_.blame().stored(record.site, piece.address);
    }
  }

  int thread_;
  Source& source_;
  Run& run_;
  Processor& processor_;
  Ordering& ordering_;
  std::vector<Record> batch_;
  std::size_t index_ = 0;
  State state_ = State::kReady;
  Op op_ = Op::kLoad;
  std::uint32_t left_ = 0;  ///< Bytes of the current record that lie in later pages.
  Time busy_until_ = 0;     ///< The thread cannot get past its records so far before this.
  double slack_ = 0;        ///< Instructions whose time no chain has used yet.
  Time asleep_since_ = 0;
};

/// Threads that sleep would make the cores look idle, and hide what limits those that work.
void leave_out_sleep(std::vector<Statistic>& statistics, double awake_share) {
  for (Statistic& statistic : statistics) {
    if (statistic.name.rfind("thread.", 0) == 0 || statistic.name.rfind("core.", 0) == 0) {
      statistic.value = std::min(1.0, statistic.value / awake_share);
    }
  }
}

/// The socket of each thread.
Pins seat(const std::map<std::uint32_t, Source*>& threads, const Pins& pins, int seats) {
  Pins sockets = pins;
  for (const auto& [number, socket] : pins) {
    if (threads.count(number) == 0) {
      throw Error("thread " + std::to_string(number) +
                  " is pinned; expected a thread of the trace");
    }
    seats -= socket == 0 ? 1 : 0;
  }
  for (const auto& [number, source] : threads) {
    if (pins.count(number) == 0) sockets[number] = seats-- > 0 ? 0 : 1;
  }
  return sockets;
}

}  // namespace

Outcome replay_on_cores(const Machine& machine, const std::map<std::uint32_t, Source*>& threads,
                        const Settings& settings) {
  Processor processor(machine, settings.seed);
  Run run(processor.memory(), settings);
  std::deque<TraceProgram> programs;
  Ordering ordering(threads, [&](int thread) { programs[thread].wake(); });
  std::vector<ThreadOutcome> outcomes;
  const CpuParameters& cpu = processor.parameters();
  for (const auto& [number, socket] :
       seat(threads, settings.pins, cpu.cores * cpu.threads_per_core)) {
    const auto thread = static_cast<int>(programs.size());
    const bool displaced = socket == 1 && settings.pins.count(number) == 0;
    try {
      processor.add_thread(
          programs.emplace_back(thread, *threads.at(number), run, processor, ordering), socket);
    } catch (const Error&) {
      if (!displaced) throw;
      throw Error("the trace has " + std::to_string(threads.size()) +
                  " threads, and the machine only " + std::to_string(thread) +
                  "; give it more with --set cpu.cores=N");
    }
    outcomes.push_back({number, displaced, 0, {}});
  }

  std::uint64_t broken_locks = 0;
  Outcome outcome = run.simulate(processor, [&] {
    // A thread may hold a lock at its start that another needs in order to get to its own. Starting
    // now would end the warm-up twice, and forget all that the first thread does in between.
    if (ordering.break_lock()) {
      ++broken_locks;
      return true;
    }
    if (!ordering.start()) return false;
    processor.reset_statistics();
    run.restart(processor.now());
    for (TraceProgram& program : programs) program.restart();
    broken_locks = 0;
    return true;
  });
  ordering.require_no_waits();

  outcome.broken_locks = broken_locks;
  double awake = 0;
  bool ordered = false;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const Time finished = processor.finished_at(static_cast<int>(i));
    outcomes[i].finished = std::max<Time>(0, finished - outcome.warm_up);
    for (const Time time : programs[i].clocks) outcomes[i].clocks.push_back(time - outcome.warm_up);
    outcome.finished = std::max(outcome.finished, outcomes[i].finished);
    outcome.lock_wait += programs[i].lock_wait;
    awake += static_cast<double>(outcomes[i].finished - programs[i].slept);
    ordered = ordered || programs[i].ordered;
  }
  if (ordered && awake > 0) {
    leave_out_sleep(outcome.statistics, awake / outcome.finished / outcomes.size());
  }
  outcome.threads = std::move(outcomes);
  return outcome;
}

}  // namespace xpsim::trace
