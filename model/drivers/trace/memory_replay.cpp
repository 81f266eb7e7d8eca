// Replays traffic that was recorded at the memory, where caches and cores have had their effect.
#include <algorithm>
#include <set>

#include "drivers/trace/replay.h"
#include "drivers/trace/run.h"
#include "system/memory_system.h"

namespace xpsim::trace {
namespace {

class Injector final : public Client {
 public:
  Injector(const Machine& machine, Source& source, const Settings& settings)
      : memory_(machine, *this, settings.seed),
        events_(memory_.impl().context().events),
        run_(memory_, settings),
        source_(source),
        settings_(settings) {}

  Outcome replay() {
    take_record();
    send_what_is_due();
    Outcome outcome = run_.simulate(*this);
    outcome.finished = finished_;
    return outcome;
  }

  bool run_until(Time time) {
    events_.run(time);
    if (events_.next_time() == kNever) return false;
    events_.advance_to(time);
    return true;
  }

  [[nodiscard]] Time now() const { return events_.now(); }
  [[nodiscard]] std::vector<Statistic> statistics() const {
    Report waits(now());
    waits.average("trace.idle", "ratio", "Share of time in which the next request is not yet due",
                  idle_.integral(now()));
    waits.average("trace.credit_wait", "ratio", "Share of time in which it waits for a credit",
                  refused_.integral(now()));
    std::vector<Statistic> all = memory_.statistics();
    for (const Statistic& wait : waits.statistics()) all.push_back(wait);
    return all;
  }
  [[nodiscard]] static std::vector<Address> dirty_lines() { return {}; }
  [[nodiscard]] std::vector<Address> travelling_lines() const {
    return {travelling_.begin(), travelling_.end()};
  }

  void complete(const Request& request) override {
    finished_ = events_.now();
    if (request.tag == kBlocking) {
      if (--blocking_reads_ > 0 || record_ == nullptr) return;
      schedule();
      send_what_is_due();
    } else if (request.tag == kTracked) {
      travelling_.erase(travelling_.find(line_of(request)));
    }
  }

  void retry(std::uint32_t /*source*/) override { send_what_is_due(); }

 private:
  enum Tag : std::uint8_t { kPlain, kBlocking, kTracked };

  static Address line_of(const Request& request) {
    return address_of(request.memory, request.home, request.address);
  }

  void send_what_is_due() {
    for (Level* wait : {&idle_, &refused_}) {
      if (wait->value() > 0) wait->lower(now());
    }
    while (record_ != nullptr && blocking_reads_ == 0) {
      if (due_ > events_.now()) {
        if (!alarm_.scheduled()) events_.schedule(alarm_, due_);
        return idle_.raise(now());
      }
      if (!memory_.impl().send(request_)) return refused_.raise(now());
      if (request_.tag == kBlocking) ++blocking_reads_;
      if (request_.tag == kTracked) travelling_.insert(line_of(request_));
      if (--lines_left_ == 0) {
        take_record();
      } else {
        aim_at(line_ + kLineBytes);
      }
    }
  }

  void take_record() {
    do {  // A flush reaches the memory only as the write-back that it causes.
      if (index_ == batch_.size()) {
        run_.read(source_, batch_);
        index_ = 0;
      }
      record_ = batch_.empty() ? nullptr : &batch_[index_++];
      if (record_ == nullptr) return;
    } while (record_->op == Operation::kClwb || record_->op == Operation::kClflushopt);

    const Operation op = record_->op;
    request_.command = op == Operation::kNtStore ? Command::kWrite : Command::kRead;
    if (op == Operation::kStore) request_.command = Command::kWriteBack;
    const bool tracked = settings_.crash_at != kNever && events_.now() <= settings_.crash_at &&
                         request_.command != Command::kRead;
    request_.tag = op == Operation::kBlockingLoad ? kBlocking : (tracked ? kTracked : kPlain);
    lines_left_ = (record_->address % kLineBytes + record_->size + kLineBytes - 1) / kLineBytes;
    run_.work(lines_left_);
    aim_at(record_->address - record_->address % kLineBytes);
    schedule();
  }

  void schedule() {
    due_ = std::max(record_->earliest, events_.now() + record_->delay);
    if (due_ > kMaxTime) throw too_long();
  }

  void aim_at(std::uint64_t line) {
    line_ = line;
    const Address address = run_.map().translate(line).address;
    request_.address = offset_of(address);
    request_.memory = memory_of(address);
    request_.home = home_of(address);
    const std::uint64_t region = settings_.source_bytes;
    request_.source = (region != 0 ? line / region : record_->thread) % kMaxSources;
  }

  MemorySystem memory_;
  EventQueue& events_;
  Run run_;
  Source& source_;
  const Settings& settings_;
  std::vector<Record> batch_;
  std::size_t index_ = 0;

  const Record* record_ = nullptr;  ///< Null once everything is sent.
  Request request_;                 ///< For the record's next line.
  std::uint64_t line_ = 0;
  std::uint64_t lines_left_ = 0;
  Time due_ = 0;
  Alarm<Injector, &Injector::send_what_is_due> alarm_{*this};
  unsigned blocking_reads_ = 0;
  Level idle_;
  Level refused_;

  Time finished_ = 0;
  std::multiset<Address> travelling_;  ///< Kept only until a crash.
};

}  // namespace

Outcome replay_at_memory(const Machine& machine, Source& source, const Settings& settings) {
  return Injector(machine, source, settings).replay();
}

}  // namespace xpsim::trace
