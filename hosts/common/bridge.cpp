#include "common/bridge.h"

#include <algorithm>
#include <sstream>
#include <string>
#include <utility>

#include "common/output.h"
#include "system/memory_system.h"

namespace xpsim::hosts {
namespace {

std::uint64_t lines_of(const Access& access) {
  return (access.address % kLineBytes + std::max(access.bytes, 1U) + kLineBytes - 1) / kLineBytes;
}

Request first_line_of(const Settings& settings) {
  Request request;
  request.memory = settings.memory;
  request.home = settings.home;
  request.socket = settings.socket;
  return request;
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

Bridge::Bridge(const Machine& machine, const Settings& settings, Clock clock, Callback retry)
    : clock_(clock), model_(machine, *this, settings.seed) {
  add_port(settings, std::move(retry));
  if (!settings.perfetto.empty()) {
    check_output(settings.perfetto);
    model_.record_journeys(settings.perfetto_from, settings.perfetto_for);
  }
}

std::size_t Bridge::add_port(const Settings& settings, Callback retry) {
  if (ports_.size() == kMostPorts) {
    throw Error("a machine can have at most " + std::to_string(kMostPorts) + " ports");
  }
  Port port{settings, std::move(retry), model_.capacity(settings.memory)};
  for (const Port& other : ports_) {
    port.settings.machine = other.settings.machine;
    if (other.settings.home == settings.home &&
        model_.impl().topology().same(other.settings.memory, settings.memory)) {
      port.base += (other.size + kPageBytes - 1) / kPageBytes * kPageBytes;
    }
  }
  if (port.capacity == 0) {
    throw Error(port.settings.describe_memory() + " does not exist; set another memory or machine");
  }
  // The model checks the sockets. Asking now reports them before the simulation starts.
  static_cast<void>(model_.idle_latency(first_line_of(settings)));
  ports_.push_back(std::move(port));
  return ports_.size() - 1;
}

std::vector<Statistic> Bridge::common_statistics() {
  return Bridge(Machine(), Settings(), Clock(1, 1), {}).statistics(0);
}

void Bridge::require_size(std::uint64_t bytes, std::size_t number) {
  Port& port = ports_.at(number);
  if (bytes > port.room() && !port.settings.wrap) {
    throw Error("the memory's size is " + std::to_string(bytes) + " bytes, but " +
                port.settings.describe_memory() + " holds " + std::to_string(port.room()) +
                (port.base > 0 ? " beside its other ports" : "") +
                "; make it smaller, or set wrap");
  }
  port.size = bytes;
}

Request Bridge::request_for(const Access& access, std::uint64_t line) const {
  const Port& port = ports_.at(access.port);
  const bool inside = access.address < port.room() && access.bytes <= port.room() - access.address;
  if (!inside && !port.settings.wrap) {
    std::ostringstream message;
    message << std::hex << std::showbase << "address " << access.address
            << " is out of range: " << port.settings.describe_memory() << " ends at " << port.room()
            << "; set wrap to fold addresses";
    throw Error(message.str());
  }
  Request request = first_line_of(port.settings);
  request.address = (port.base + (access.address / kLineBytes + line) * kLineBytes) % port.capacity;
  request.command = access.command;
  return request;
}

// Sources are numbered as they first appear. Beyond kMaxSources they share credits. A sender has
// the same credits on every port, as a core has for every memory.
std::uint32_t Bridge::source_of(const Access& access) {
  const Settings& settings = ports_.at(access.port).settings;
  const std::uint64_t region = access.address / settings.source_region * kMostPorts + access.port;
  const std::uint64_t key =
      access.sender && !settings.sources_by_region ? *access.sender * 2 + 1 : region * 2;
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
  Port& port = ports_[access.port];
  const std::uint64_t lines = lines_of(access);
  Transfer* transfer = nullptr;

  // The first line decides; the others follow it, into the backlog if need be.
  for (std::uint64_t line = 0; line < lines; ++line) {
    Request request = request_for(access, line);
    request.source = number;
    request.tag = next_tag_++ * kMostPorts + access.port;
    request.durable_at_once = access.durable_at_once && line == 0;
    const bool sent = (request.durable_at_once || source.backlog.empty()) && model_.send(request);
    if (line == 0) {
      if (!sent && (request.durable_at_once || source.backlog.size() >= port.settings.backlog)) {
        retries_owed_ += source.owed_retry[access.port] ? 0 : 1;
        source.owed_retry[access.port] = true;
        ++port.counters.refusals;
        return false;
      }
      transfer = &transfers_.take();
      *transfer = {{}, model_.now(), lines};
    }
    if (!sent) {
      source.backlog.push_back(request);
    }
    lines_at(request.address + access.port)
        .push_back({request.tag, transfer, access.command != Command::kRead});
  }
  transfer->done = std::move(done);
  ++port.counters.accepted;
  port.counters.flushes += access.durable_at_once ? 1 : 0;
  return true;
}

std::vector<Bridge::Line>& Bridge::lines_at(std::uint64_t place) {
  if (spare_entries_.empty() || open_lines_.count(place) > 0) return open_lines_[place];
  OpenLines::node_type entry = std::move(spare_entries_.back());
  spare_entries_.pop_back();
  entry.key() = place;
  return open_lines_.insert(std::move(entry)).position->second;
}

void Bridge::complete(const Request& request) {
  const std::size_t port = request.tag % kMostPorts;
  const auto entry = open_lines_.find(request.address + port);
  std::vector<Line>& lines = entry->second;
  std::find_if(lines.begin(), lines.end(), [&](const Line& line) {
    return line.tag == request.tag;
  })->finished = true;

  auto oldest = lines.begin();
  for (; oldest != lines.end() && oldest->finished; ++oldest) {
    retire(*oldest, ports_[port].counters);
  }
  lines.erase(lines.begin(), oldest);
  if (lines.empty()) {
    spare_entries_.push_back(open_lines_.extract(entry));
  }
}

void Bridge::retire(const Line& line, Counters& counters) {
  Transfer& transfer = *line.transfer;
  Traffic& traffic = line.write ? counters.writes : counters.reads;
  ++traffic.lines;
  counters.last = model_.now();
  traffic.latency += static_cast<double>(model_.now() - transfer.accepted);
  if (--transfer.lines_left == 0) {
    ++counters.completed;
    if (transfer.done) {
      due_.push_back(std::move(transfer.done));
    }
    transfers_.give_back(transfer);
  }
}

void Bridge::retry(std::uint32_t source) {
  Source& eased = sources_[source];
  while (!eased.backlog.empty() && model_.send(eased.backlog.front())) {
    eased.backlog.pop_front();
  }
  for (std::size_t port = 0; port < ports_.size(); ++port) {
    if (!eased.owed_retry[port]) continue;
    --retries_owed_;
    if (ports_[port].retry) {
      due_.push_back(ports_[port].retry);
    }
  }
  eased.owed_retry.reset();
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

std::vector<Statistic> Bridge::statistics(Tick now, std::size_t port) {
  catch_up(now);
  const Counters& c = ports_.at(port).counters;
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
  for (Port& port : ports_) {
    port.counters = {};
    port.counters.since = port.counters.last = model_.now();
  }
  model_.reset_statistics();
}

void Bridge::write_perfetto(Tick now) {
  const std::string& path = ports_.front().settings.perfetto;
  if (path.empty()) return;
  catch_up(now);
  write_output(path, model_.perfetto_trace());
}

}  // namespace xpsim::hosts
