// Replays the instructions of threads on the cores.
#include <algorithm>
#include <array>
#include <deque>
#include <string>

#include "cpu/processor.h"
#include "drivers/trace/replay.h"
#include "drivers/trace/run.h"

namespace xpsim::trace {
namespace {

/// By Operation.
constexpr std::array<Op, 9> kOps = {Op::kLoad,    Op::kLoad,   Op::kStore,
                                    Op::kNtStore, Op::kClwb,   Op::kClflushopt,
                                    Op::kSfence,  Op::kMfence, Op::kClock};

class TraceProgram final : public Program {
 public:
  TraceProgram(Source& source, Run& run, const Processor& processor)
      : source_(source), run_(run), processor_(processor) {}

  Fetch next(Access& access) override {
    access = {};
    if (left_ == 0) {
      if (index_ == batch_.size()) {
        run_.read(source_, batch_);
        index_ = 0;
        if (batch_.empty()) return Fetch::kEnd;
      }
      begin(batch_[index_++], access);
    } else {
      access.continues = true;
    }
    const Record& record = batch_[index_ - 1];
    access.op = kOps[static_cast<std::size_t>(record.op)];
    access.dependent = record.op == Operation::kDependentLoad;
    access.continues = access.continues && access.op == Op::kLoad;
    if (left_ != 0) {
      const AddressMap::Piece piece = run_.map().translate(record.address + (record.size - left_));
      access.address = piece.address;
      access.size = static_cast<std::uint32_t>(std::min<std::uint64_t>(piece.size, left_));
      left_ -= access.size;
    }
    run_.work(1 + access.size / kLineBytes);
    return Fetch::kReady;
  }

  void clock(Time time) override { clocks.push_back(time); }

  std::vector<Time> clocks;

 private:
  void begin(const Record& record, Access& access) {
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
  }

  Source& source_;
  Run& run_;
  const Processor& processor_;
  std::vector<Record> batch_;
  std::size_t index_ = 0;
  std::uint32_t left_ = 0;  ///< Bytes of the current record that lie in later pages.
  Time busy_until_ = 0;     ///< The thread cannot get past its records so far before this.
};

/// Returns the socket.
int add_thread(Processor& processor, Program& program, std::size_t added, std::size_t wanted) {
  const CpuParameters& parameters = processor.parameters();
  const int socket = added / (parameters.cores * parameters.threads_per_core) > 0 ? 1 : 0;
  try {
    processor.add_thread(program, socket);
  } catch (const Error&) {
    if (socket == 0) throw;
    throw Error("the trace has " + std::to_string(wanted) + " threads, and the machine only " +
                std::to_string(added) + "; give it more with --set cpu.cores=N");
  }
  return socket;
}

}  // namespace

Outcome replay_on_cores(const Machine& machine, const std::map<std::uint32_t, Source*>& threads,
                        const Settings& settings) {
  Processor processor(machine, settings.seed);
  Run run(processor.memory(), settings);
  std::deque<TraceProgram> programs;
  std::vector<ThreadOutcome> outcomes;
  for (const auto& [number, source] : threads) {
    Program& program = programs.emplace_back(*source, run, processor);
    outcomes.push_back(
        {number, add_thread(processor, program, outcomes.size(), threads.size()), 0, {}});
  }
  Outcome outcome = run.simulate(processor);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    outcomes[i].finished = processor.finished_at(static_cast<int>(i));
    outcomes[i].clocks = std::move(programs[i].clocks);
    outcome.finished = std::max(outcome.finished, outcomes[i].finished);
  }
  outcome.threads = std::move(outcomes);
  return outcome;
}

}  // namespace xpsim::trace
