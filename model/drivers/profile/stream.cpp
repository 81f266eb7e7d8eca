#include "drivers/profile/stream.h"

#include <algorithm>
#include <utility>

namespace xpsim::profile {
namespace {

using trace::Operation;
using trace::Record;

bool same(const Record& one, const Record& other) {
  return one.site == other.site && one.address == other.address;
}

}  // namespace

void Stream::access(Record record) {
  if (record.depends_on > loads_in_a_row_) record.depends_on = 0;
  loads_in_a_row_ += trace::is_load(record.op) ? 1 : 0;
  if (record.op == Operation::kNtStore) return combine(record);
  if (record.op > Operation::kNtStore) close_lines();
  put(record);
}

void Stream::drop() {
  work_ = {};
  loads_in_a_row_ = 0;
}

void Stream::put(Record record) {
  record.thread = number_;
  const auto take = [](std::uint64_t& from) {
    const std::uint64_t taken = std::min(from, trace::kMaxInstructions);
    from -= taken;
    return static_cast<float>(taken);
  };
  while (true) {
    record.instructions = take(work_.instructions);
    record.chain = take(work_.cycles);
    if (work_.instructions == 0 && work_.cycles == 0) return part_.add(record);
    Record work = record;
    work.op = Operation::kWork;
    work.depends_on = 0;
    part_.add(work);
  }
}

void Stream::combine(const Record& store) {
  const std::uint64_t line = store.address / kLineBytes;
  const std::uint32_t within =
      std::min<std::uint64_t>(store.size, (line + 1) * kLineBytes - store.address);
  auto open = std::find_if(open_lines_.begin(), open_lines_.end(),
                           [&](const Record& each) { return each.address / kLineBytes == line; });
  if (open == open_lines_.end()) {
    if (open_lines_.size() == kOpenLines) {
      put(open_lines_.front());
      open_lines_.erase(open_lines_.begin());
    }
    open = open_lines_.insert(open_lines_.end(), store);
    open->size = within;
    open->depends_on = 0;  // Other loads may pass before the line is sent.
  } else {
    ++work_.instructions;
    open->size = std::min<std::uint32_t>(open->size + within, kLineBytes);
    open->address = std::min({open->address, store.address, (line + 1) * kLineBytes - open->size});
  }
  if (open->size == kLineBytes) {
    put(*open);
    open_lines_.erase(open);
  }
  if (within == store.size) return;
  Record rest = store;
  rest.address += within;
  rest.size -= within;
  combine(rest);
}

void Stream::close_lines() {
  for (const Record& line : open_lines_) put(line);
  open_lines_.clear();
}

bool Stream::repeats(const Record& record) {
  Step& step = loop_[held_ % loop_.size()];
  if (!same(record, step.record)) return false;
  step.work.add(take_work());
  ++held_;
  return true;
}

bool Stream::finds_loop(const Record& record, bool idle) {
  Seen& seen = seen_[record.site % seen_.size()];
  if (period_ == 0 || !same(record, back(period_))) {
    const std::uint64_t gap = steps_ - seen.at;
    const bool again = seen.site == record.site && gap <= kLongestLoop && same(record, back(gap));
    period_ = again ? gap : 0;
    matches_ = 0;
  }
  seen = {record.site, steps_};
  history_[steps_++ % kLongestLoop] = record;
  idle_steps_ = idle ? idle_steps_ + 1 : 0;
  if (period_ == 0 || ++matches_ < period_ || idle_steps_ < period_) return false;
  for (std::uint64_t steps = period_; steps > 0; --steps) loop_.push_back({back(steps), {}});
  return true;
}

std::vector<Record> Stream::recent() const {
  std::vector<Record> records;
  const std::uint64_t count = holds_loop() ? loop_.size() : std::min(steps_, kLongestLoop);
  for (std::uint64_t steps = 1; steps <= count; ++steps) records.push_back(back(steps));
  return records;
}

void Stream::end_loop() {
  if (!holds_loop()) return;
  const Work after = take_work();
  const std::uint64_t length = loop_.size();
  if (std::exchange(spinning_, false)) {
    drop();
  } else {
    for (std::uint64_t step = 0; step < held_; ++step) {
      auto& [record, work] = loop_[step % length];
      const std::uint64_t rounds_left = (held_ - step + length - 1) / length;
      const Work share{work.instructions / rounds_left, work.cycles / rounds_left};
      work = {work.instructions - share.instructions, work.cycles - share.cycles};
      add_work(share);
      access(record);
    }
  }
  add_work(after);
  loop_.clear();
  held_ = period_ = 0;
}

void Stream::order(Operation op, std::uint64_t operand, std::uint32_t size) {
  close_lines();
  Record record;
  record.op = op;
  record.address = operand;
  record.size = size;
  record.site = back(1).site;
  put(record);
}

Signal Stream::signal() {
  order(Operation::kSignal);
  return part_.last_signal(number_);
}

void Stream::wait(Signal signal) {
  if (signal.count == 0 || signal.thread == number_) return;
  order(Operation::kWait, signal.thread, signal.count);
}

}  // namespace xpsim::profile
