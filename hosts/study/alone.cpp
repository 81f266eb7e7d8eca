// Drives MemorySystem with sequential streams, without a host and without the bridge: the
// reference that each host is compared with. Arguments are KEY=VALUE, the keys of Load or the
// adapters' settings. It prints JSON.
#include <algorithm>
#include <deque>
#include <iostream>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/settings.h"
#include "xpsim.h"

namespace {

using xpsim::Time;

struct Load {
  Time streams = 1;
  Time stride = 0;                   ///< Bytes between the starts of two streams.
  Time writes = 0;                   ///< 1 for non-temporal stores, 0 for loads.
  Time lines = xpsim::kNever;        ///< Of each stream.
  Time duration_ps = xpsim::kNever;  ///< When to stop, if the lines have not ended.
  Time outstanding = xpsim::kNever;  ///< Lines of one stream in flight at most.
  Time period_ps = 0;                ///< Between two lines of a stream at least.
  Time turnaround_ps = 0;            ///< From a completion until its stream can use the slot.
  /// 1: like a trace, which issues a line of each stream in turn and ends with the last issue.
  Time in_order = 0;
};

class Driver : public xpsim::Client {
 public:
  Driver(const Load& load, const xpsim::hosts::Settings& settings)
      : load_(load),
        settings_(settings),
        memory_(settings.load_machine(), *this, settings.seed),
        streams_(load.streams) {}

  void run() {
    for (Time now = 0; now < load_.duration_ps; now = next_time()) {
      memory_.advance_to(now);
      for (; !returns_.empty() && returns_.begin()->first <= now;
           returns_.erase(returns_.begin())) {
        --streams_[returns_.begin()->second].in_flight;
      }
      for (std::uint32_t source = 0; source < streams_.size(); ++source) {
        if (ready_at(source) <= now) issue(source);
      }
    }
  }

  void print() const {
    const double lines = std::max(completed_, 1.0);
    std::cout.precision(12);
    std::cout << "{\"port.completed\": " << completed_ << ", \"port.bandwidth_gb_s\": "
              << completed_ * xpsim::kLineBytes * xpsim::kNanosecond / static_cast<double>(last_)
              << ", \"latency_ns\": " << latency_ / lines / xpsim::kNanosecond;
    for (const xpsim::Statistic& statistic : memory_.statistics()) {
      std::cout << ", \"" << statistic.name << "\": " << statistic.value;
    }
    std::cout << "}\n";
  }

 private:
  struct Stream {
    Time issued = 0;
    Time in_flight = 0;
    Time next = 0;
    std::deque<xpsim::Request> unsent;  ///< Issued, but not yet accepted.
    bool stalled = false;               ///< More are unsent than the setting `backlog` allows.
  };

  [[nodiscard]] Time ready_at(std::uint32_t source) const {
    const Stream& stream = streams_[source];
    const bool its_turn = load_.in_order == 0 || issued_ % load_.streams == source;
    const bool may_issue = its_turn && !stream.stalled && stream.issued < load_.lines &&
                           stream.in_flight < load_.outstanding;
    return may_issue ? stream.next : xpsim::kNever;
  }

  [[nodiscard]] Time next_time() const {
    const bool all_issued = issued_ / load_.streams >= load_.lines;
    if (all_issued && (load_.in_order != 0 || memory_.in_flight() == 0)) return xpsim::kNever;
    Time next = memory_.next_event();
    if (!returns_.empty()) next = std::min(next, returns_.begin()->first);
    for (std::uint32_t source = 0; source < streams_.size(); ++source) {
      next = std::min(next, std::max(ready_at(source), memory_.now()));
    }
    return next;
  }

  void issue(std::uint32_t source) {
    Stream& stream = streams_[source];
    xpsim::Request request;
    request.address = source * load_.stride + stream.issued * xpsim::kLineBytes;
    request.tag = memory_.now();
    request.source = source;
    request.command = load_.writes != 0 ? xpsim::Command::kWrite : xpsim::Command::kRead;
    request.memory = settings_.memory;
    request.home = settings_.home;
    request.socket = settings_.socket;
    if (!stream.unsent.empty() || !memory_.send(request)) {
      stream.stalled = stream.unsent.size() >= settings_.backlog;
      if (stream.stalled) return;
      stream.unsent.push_back(request);
    }
    ++stream.issued;
    ++stream.in_flight;
    ++issued_;
    Stream& follower = load_.in_order != 0 ? streams_[issued_ % load_.streams] : stream;
    follower.next = memory_.now() + load_.period_ps;
  }

  void complete(const xpsim::Request& request) override {
    ++completed_;
    last_ = memory_.now();
    latency_ += static_cast<double>(last_ - static_cast<Time>(request.tag));
    returns_.emplace(last_ + load_.turnaround_ps, request.source);
  }

  void retry(std::uint32_t source) override {
    Stream& stream = streams_[source];
    while (!stream.unsent.empty() && memory_.send(stream.unsent.front())) stream.unsent.pop_front();
    stream.stalled = false;
  }

  Load load_;
  xpsim::hosts::Settings settings_;
  xpsim::MemorySystem memory_;
  std::vector<Stream> streams_;
  std::multiset<std::pair<Time, std::uint32_t>> returns_;
  Time issued_ = 0;
  Time last_ = 1;
  double completed_ = 0;
  double latency_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, Time Load::*> fields{
      {"streams", &Load::streams},         {"stride", &Load::stride},
      {"writes", &Load::writes},           {"lines", &Load::lines},
      {"duration_ps", &Load::duration_ps}, {"outstanding", &Load::outstanding},
      {"period_ps", &Load::period_ps},     {"turnaround_ps", &Load::turnaround_ps},
      {"in_order", &Load::in_order}};
  Load load;
  xpsim::hosts::Settings settings;
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    const std::string key = argument.substr(0, argument.find('='));
    if (const auto field = fields.find(key); field != fields.end() && key != argument) {
      const std::string value = argument.substr(key.size() + 1);
      load.*field->second = xpsim::hosts::parse_count(key, value, 0, 1e15);
    } else {
      settings.set(argument);
    }
  }
  if (load.streams < 1 || load.streams > xpsim::kMaxSources ||
      std::min(load.lines, load.duration_ps) == xpsim::kNever) {
    throw xpsim::Error("expected 1 to 4096 streams, and lines or duration_ps");
  }
  Driver driver(load, settings);
  driver.run();
  driver.print();
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 2;
}
