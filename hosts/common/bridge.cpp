#include "common/bridge.h"

#include <algorithm>
#include <sstream>
#include <string>
#include <utility>

#include "common/output.h"

namespace xpsim::hosts {
namespace {

std::uint64_t lines_of(const Access& access) {
  return (access.address % kLineBytes + std::max(access.bytes, 1U) + kLineBytes - 1) / kLineBytes;
}

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

double value_of(const std::vector<Statistic>& statistics, const std::string& name) {
  for (const Statistic& statistic : statistics) {
    if (statistic.name == name) return statistic.value;
  }
  return 0;
}

}  // namespace

Bridge::Bridge(const Settings& settings, Clock clock, Callback retry)
    : Bridge(settings.load_machine(), settings, clock, std::move(retry)) {}

Bridge::Bridge(const Machine& machine, Settings settings, Clock clock, Callback retry)
    : settings_(std::move(settings)),
      clock_(clock),
      retry_host_(std::move(retry)),
      model_(machine, *this, settings_.seed),
      capacity_(model_.capacity(settings_.memory)) {
  if (capacity_ == 0) {
    throw Error(settings_.describe_memory() + " does not exist; set another memory or machine");
  }
  // The model checks the sockets. Asking now reports them before the simulation starts.
  static_cast<void>(idle_latency({}));
  if (!settings_.perfetto.empty()) {
    check_output(settings_.perfetto);
    model_.record_journeys(settings_.perfetto_from, settings_.perfetto_for);
  }
}

std::vector<Statistic> Bridge::common_statistics() {
  return Bridge(Machine(), Settings(), Clock(1, 1), {}).statistics(0);
}

void Bridge::require_size(std::uint64_t bytes) const {
  if (bytes > capacity_ && !settings_.wrap) {
    throw Error("the memory's size is " + std::to_string(bytes) + " bytes, but " +
                settings_.describe_memory() + " holds " + std::to_string(capacity_) +
                "; make it smaller, or set wrap");
  }
}

Request Bridge::request_for(const Access& access, std::uint64_t line) const {
  const bool inside = access.address < capacity_ && access.bytes <= capacity_ - access.address;
  if (!inside && !settings_.wrap) {
    std::ostringstream message;
    message << std::hex << std::showbase << "address " << access.address
            << " is out of range: " << settings_.describe_memory() << " ends at " << capacity_
            << "; set wrap to fold addresses";
    throw Error(message.str());
  }
  Request request;
  request.address = (access.address / kLineBytes + line) * kLineBytes % capacity_;
  request.command = access.command;
  request.memory = settings_.memory;
  request.home = settings_.home;
  request.socket = settings_.socket;
  return request;
}

// Sources are numbered as they first appear. Beyond kMaxSources they share credits.
std::uint32_t Bridge::source_of(const Access& access) {
  const std::uint64_t key = access.sender && !settings_.sources_by_region
                                ? *access.sender * 2 + 1
                                : access.address / settings_.source_region * 2;
  const auto next = static_cast<std::uint32_t>(source_numbers_.size() % kMaxSources);
  const std::uint32_t source = source_numbers_.try_emplace(key, next).first->second;
  if (source == sources_.size()) {
    sources_.emplace_back();
  }
  return source;
}

bool Bridge::offer(Tick now, const Access& access, Callback done) {
  catch_up(now);
  const std::uint32_t number = source_of(access);
  Source& source = sources_[number];
  const std::uint64_t lines = lines_of(access);
  std::shared_ptr<Transfer> transfer;

  // The first line decides; the others follow it, into the backlog if need be.
  for (std::uint64_t line = 0; line < lines; ++line) {
    Request request = request_for(access, line);
    request.source = number;
    request.tag = next_tag_++;
    request.durable_at_once = access.durable_at_once && line == 0;
    const bool sent = (request.durable_at_once || source.backlog.empty()) && model_.send(request);
    if (line == 0) {
      if (!sent && (request.durable_at_once || source.backlog.size() >= settings_.backlog)) {
        retries_owed_ += std::exchange(source.owed_retry, true) ? 0 : 1;
        ++counters_.refusals;
        return false;
      }
      transfer = std::make_shared<Transfer>(Transfer{{}, model_.now(), lines});
    }
    if (!sent) {
      source.backlog.push_back(request);
    }
    open_lines_[request.address].push_back(
        {request.tag, transfer, access.command != Command::kRead});
  }
  transfer->done = std::move(done);
  ++counters_.accepted;
  counters_.flushes += access.durable_at_once ? 1 : 0;
  return true;
}

void Bridge::complete(const Request& request) {
  const auto entry = open_lines_.find(request.address);
  std::vector<Line>& lines = entry->second;
  std::find_if(lines.begin(), lines.end(), [&](const Line& line) {
    return line.tag == request.tag;
  })->finished = true;

  auto oldest = lines.begin();
  for (; oldest != lines.end() && oldest->finished; ++oldest) {
    retire(*oldest);
  }
  lines.erase(lines.begin(), oldest);
  if (lines.empty()) {
    open_lines_.erase(entry);
  }
}

void Bridge::retire(const Line& line) {
  Transfer& transfer = *line.transfer;
  Traffic& traffic = line.write ? counters_.writes : counters_.reads;
  ++traffic.lines;
  counters_.last = model_.now();
  traffic.latency += static_cast<double>(model_.now() - transfer.accepted);
  if (--transfer.lines_left == 0) {
    ++counters_.completed;
    if (transfer.done) {
      due_.push_back(std::move(transfer.done));
    }
  }
}

void Bridge::retry(std::uint32_t source) {
  Source& eased = sources_[source];
  while (!eased.backlog.empty() && model_.send(eased.backlog.front())) {
    eased.backlog.pop_front();
  }
  if (std::exchange(eased.owed_retry, false)) {
    --retries_owed_;
    if (retry_host_) {
      due_.push_back(retry_host_);
    }
  }
}

void Bridge::catch_up(Tick now) {
  now_ = now;
  model_.advance_to(clock_.time_at(now));
}

void Bridge::run(Tick now) {
  catch_up(now);
  while (!due_.empty()) {
    const Callback callback = std::move(due_.front());
    due_.pop_front();
    callback();
  }
}

bool Bridge::busy() const { return !open_lines_.empty() || retries_owed_ > 0 || !due_.empty(); }

// What the DIMMs do after the last completion needs no wake-up: catch_up() runs it later.
Tick Bridge::next_wake() const {
  if (!due_.empty()) {
    return now_;
  }
  return busy() ? std::max(now_, clock_.tick_at(model_.next_event())) : kNoTick;
}

Tick Bridge::idle_latency(const Access& access) const {
  return clock_.tick_at(model_.idle_latency(request_for(access, 0)));
}

std::vector<Statistic> Bridge::statistics(Tick now) {
  catch_up(now);
  const Counters& c = counters_;
  const auto real = [](auto number) { return static_cast<double>(number); };
  const double elapsed_ns = real(c.last - c.since) / kNanosecond;
  const double bytes = real((c.reads.lines + c.writes.lines) * kLineBytes);
  std::vector<Statistic> all{
      {"port.accepted", "count", "Accesses taken from the host", real(c.accepted)},
      {"port.completed", "count", "Accesses that have their data or are durable",
       real(c.completed)},
      {"port.refusals", "count", "Offers that were refused", real(c.refusals)},
      {"port.flushes", "count", "Writes that were taken only once they were durable",
       real(c.flushes)},
      {"port.elapsed_ns", "ns", "Time from the last reset to the last completion", elapsed_ns},
      {"port.bandwidth_gb_s", "GB/s", "Completed lines over that time", ratio(bytes, elapsed_ns)},
      {"port.read_latency_ns", "ns", "Mean time from accepting a read to its data",
       ratio(c.reads.latency / kNanosecond, real(c.reads.lines))},
      {"port.write_latency_ns", "ns", "Mean time from accepting a write until it is durable",
       ratio(c.writes.latency / kNanosecond, real(c.writes.lines))},
  };
  const std::vector<Statistic> inner = model_.statistics();
  for (const std::string way : {"read", "write"}) {
    all.push_back({"amplification." + way, "ratio", "Media bytes over controller bytes",
                   ratio(value_of(inner, "media." + way + "_bytes"),
                         value_of(inner, "pmem." + way + "_bytes"))});
  }
  all.insert(all.end(), inner.begin(), inner.end());
  return all;
}

void Bridge::reset_statistics(Tick now) {
  catch_up(now);
  counters_ = {};
  counters_.since = counters_.last = model_.now();
  model_.reset_statistics();
}

void Bridge::write_perfetto(Tick now) {
  if (settings_.perfetto.empty()) return;
  catch_up(now);
  write_output(settings_.perfetto, model_.perfetto_trace());
}

}  // namespace xpsim::hosts
