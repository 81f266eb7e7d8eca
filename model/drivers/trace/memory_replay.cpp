// Replays traffic that was recorded at the memory, where caches and cores have had their effect.
#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "drivers/trace/replay.h"
#include "drivers/trace/run.h"
#include "system/memory_system.h"

namespace xpsim::trace {
namespace {

/// A request's tag is its stream's number above these flags.
constexpr unsigned kBlocking = 1;
constexpr unsigned kTracked = 2;
constexpr unsigned kTagBits = 2;

/// What the streams share.
struct Target {
  Target(const Machine& machine, Client& client, const Settings& given)
      : memory(machine, client, given.seed),
        events(memory.impl().context().events),
        run(memory, given),
        settings(given) {}

  MemorySystem memory;
  EventQueue& events;
  Run run;
  const Settings& settings;
  std::multiset<Address> travelling;  ///< Kept only until a crash.
};

/// Sends one stream's requests, in order.
class Stream {
 public:
  Stream(Target& target, Source& source, std::uint32_t number)
      : target_(target), source_(source), number_(number) {
    take_record();
  }

  void send_what_is_due() {
    const Time now = target_.events.now();
    for (Level* wait : {&idle, &refused}) {
      if (wait->value() > 0) wait->lower(now);
    }
    while (record_ != nullptr && lines_left_ > 0) {
      if (due_ > now) {
        if (!alarm_.scheduled()) target_.events.schedule(alarm_, due_);
        return idle.raise(now);
      }
      if (!target_.memory.impl().send(request_)) return refused.raise(now);
      if ((request_.tag & kBlocking) != 0) ++blocking_lines_;
      if ((request_.tag & kTracked) != 0) target_.travelling.insert(line_of(request_));
      if (--lines_left_ > 0) {
        aim_at(line_ + kLineBytes);
      } else if (blocking_lines_ == 0) {
        take_record();
      }
    }
  }

  void complete(const Request& request) {
    finished_ = target_.events.now();
    auto& travelling = target_.travelling;
    if ((request.tag & kTracked) != 0) travelling.erase(travelling.find(line_of(request)));
    if ((request.tag & kBlocking) == 0 || --blocking_lines_ > 0 || lines_left_ > 0) return;
    take_record();
    send_what_is_due();
  }

  [[nodiscard]] bool waits_for(std::uint32_t source) const {
    return refused.value() > 0 && request_.source == source;
  }

  [[nodiscard]] ThreadOutcome outcome() const { return {number_, false, finished_, {}}; }

  Level idle;     ///< While the next request is not yet due.
  Level refused;  ///< While it waits for a credit.

 private:
  static Address line_of(const Request& request) {
    return address_of(request.memory, request.home, request.address);
  }

  void take_record() {
    do {  // Flushes and fences reach the memory only as the write-backs that they cause.
      if (index_ == batch_.size()) {
        target_.run.read(source_, batch_);
        index_ = 0;
      }
      record_ = batch_.empty() ? nullptr : &batch_[index_++];
      if (record_ == nullptr) return;
    } while (record_->op > Operation::kNtStore);

    const Time now = target_.events.now();
    const Time crash = target_.settings.crash_at;
    const Operation op = record_->op;
    request_.command = op == Operation::kNtStore ? Command::kWrite : Command::kRead;
    if (op == Operation::kStore) request_.command = Command::kWriteBack;
    const bool tracked = crash != kNever && now <= crash && request_.command != Command::kRead;
    request_.tag =
        number_ << kTagBits | (record_->blocks ? kBlocking : 0U) | (tracked ? kTracked : 0U);
    lines_left_ = (record_->address % kLineBytes + record_->size + kLineBytes - 1) / kLineBytes;
    target_.run.work(lines_left_);
    aim_at(record_->address - record_->address % kLineBytes);
    due_ = std::max(record_->earliest, now + record_->delay);
    if (due_ > kMaxTime) throw too_long();
  }

  void aim_at(std::uint64_t line) {
    line_ = line;
    const Address address = target_.run.map().translate(line).address;
    request_.address = offset_of(address);
    request_.memory = memory_of(address);
    request_.home = home_of(address);
    const std::uint64_t region = target_.settings.source_bytes;
    request_.source = (region != 0 ? line / region : record_->thread) % kMaxSources;
  }

  Target& target_;
  Source& source_;
  std::uint32_t number_;
  std::vector<Record> batch_;
  std::size_t index_ = 0;

  const Record* record_ = nullptr;  ///< Null once everything is sent.
  Request request_;                 ///< For the record's next line.
  std::uint64_t line_ = 0;
  std::uint64_t lines_left_ = 0;
  std::uint64_t blocking_lines_ =
      0;  ///< Sent and not yet complete; the next record waits for them.
  Time due_ = 0;
  Alarm<Stream, &Stream::send_what_is_due> alarm_{*this};
  Time finished_ = 0;
};

class Injector final : public Client {
 public:
  Injector(const Machine& machine, const Settings& settings) : target_(machine, *this, settings) {}

  Outcome replay(const std::vector<Source*>& sources) {
    for (Source* source : sources) {
      streams_.push_back(std::make_unique<Stream>(target_, *source, streams_.size()));
      streams_.back()->send_what_is_due();
    }
    Outcome outcome = target_.run.simulate(*this);
    for (const auto& stream : streams_) {
      outcome.threads.push_back(stream->outcome());
      outcome.finished = std::max(outcome.finished, outcome.threads.back().finished);
    }
    return outcome;
  }

  bool run_until(Time time) {
    target_.events.run(time);
    if (target_.events.next_time() == kNever) return false;
    target_.events.advance_to(time);
    return true;
  }

  [[nodiscard]] Time now() const { return target_.events.now(); }

  [[nodiscard]] std::vector<Statistic> statistics() const {
    const auto mean = [&](Level Stream::*wait) {
      double sum = 0;
      for (const auto& stream : streams_) sum += ((*stream).*wait).integral(now());
      return sum / static_cast<double>(streams_.size());
    };
    Report waits(now());
    waits.average("trace.idle", "ratio", "Share of time in which the next request is not yet due",
                  mean(&Stream::idle));
    waits.average("trace.credit_wait", "ratio", "Share of time in which it waits for a credit",
                  mean(&Stream::refused));
    std::vector<Statistic> all = target_.memory.statistics();
    for (const Statistic& wait : waits.statistics()) all.push_back(wait);
    return all;
  }

  [[nodiscard]] static std::vector<Address> dirty_lines() { return {}; }
  [[nodiscard]] std::vector<Address> travelling_lines() const {
    return {target_.travelling.begin(), target_.travelling.end()};
  }

  void complete(const Request& request) override {
    streams_[request.tag >> kTagBits]->complete(request);
  }

  /// Streams that share a source take turns at being first, or one of them would starve.
  void retry(std::uint32_t source) override {
    const std::size_t count = streams_.size();
    const std::size_t first = next_turn_;
    bool served = false;
    for (std::size_t i = first; i < first + count; ++i) {
      const std::size_t index = i < count ? i : i - count;
      if (!streams_[index]->waits_for(source)) continue;
      streams_[index]->send_what_is_due();
      if (!std::exchange(served, true)) next_turn_ = index + 1 < count ? index + 1 : 0;
    }
  }

 private:
  Target target_;
  std::vector<std::unique_ptr<Stream>> streams_;
  std::size_t next_turn_ = 0;
};

}  // namespace

Outcome replay_at_memory(const Machine& machine, const std::vector<Source*>& streams,
                         const Settings& settings) {
  return Injector(machine, settings).replay(streams);
}

}  // namespace xpsim::trace
