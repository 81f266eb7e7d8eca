#include "system/memory_system.h"

#include <algorithm>
#include <sstream>
#include <string>
#include <typeinfo>

#include "kernel/perfetto.h"

namespace xpsim {
namespace {

[[noreturn, gnu::cold, gnu::noinline]] void reject(const Request& request, const Tier* tier) {
  const char* memory = words_for(request.memory);
  std::ostringstream message;
  if (request.source >= kMaxSources) {
    message << "source " << request.source << "; expected less than " << kMaxSources;
  } else if (tier == nullptr) {
    message << "the machine has no " << memory << " on socket " << unsigned{request.home};
    if (request.socket != request.home) message << " for socket " << unsigned{request.socket};
  } else {
    message << std::hex << std::showbase << "address " << request.address << " is out of range; "
            << memory << " ends at " << tier->capacity();
  }
  throw Error(message.str());
}

Context context_of(const MeshParameters& mesh) {
  return Context({mesh.read_latency, mesh.write_latency, mesh.write_back_latency},
                 Mesh(kLineBytes / mesh.bandwidth * kNanosecond, mesh.wait));
}

/// A number that tells a request's line from those of every memory and socket.
std::uint64_t place_of(const Request& request) {
  return (request.address / kLineBytes * 4 + static_cast<unsigned>(request.memory)) * 2 +
         request.home;
}

/// In the order of Command.
std::array<int, 3> credits(const SourceParameters& source) {
  return {source.read_credits, source.write_credits, source.write_back_credits};
}

}  // namespace

MemorySystem::Impl::Impl(const Machine& machine, Client& client, std::uint64_t seed)
    : context_(context_of(MeshParameters({machine}))),
      topology_(context_, machine, Seed(seed).of("memory")),
      client_(client),
      credits_(credits(SourceParameters({machine}))) {}

Tier& MemorySystem::Impl::tier_of(const Request& request) {
  Tier* tier = topology_.entrance(request.memory, request.home, request.socket);
  if (tier == nullptr || request.address >= tier->capacity() || request.source >= kMaxSources) {
    reject(request, tier);
  }
  return *tier;
}

bool MemorySystem::Impl::send(const Request& request) {
  Tier& tier = tier_of(request);
  Source& source = sources_[request.source];
  const auto kind = static_cast<std::size_t>(request.command);
  const bool read = request.command == Command::kRead;
  if (!has_credit(request.source, request.command)) {
    source.lacked_credit |= 1U << kind;
    ++refusals_;
    return false;
  }
  if (request.durable_at_once && !read && (request.socket != request.home || tier.behind_link())) {
    return send_ahead(request, tier);
  }
  if (request.durable_at_once && !read && !tier.has_room(request.address)) {
    if (!std::exchange(source.lacked_room, true)) awaiting_room_.push(request.source);
    if (!room_.scheduled()) context_.awaits_room = &room_;
    ++refusals_;
    return false;
  }
  ++source.in_flight[kind];
  context_.meshes[request.socket].carry_line(context_.now());
  writes_sent_ += read ? 0 : 1;
  (read ? reads_ : writes_).raise(context_.now());
  enter(tier, request, *this);
  return true;
}

inline void MemorySystem::Impl::enter(Tier& tier, const Request& request, Responder& sender) {
  Packet& packet = context_.packets.take(request, sender, context_.now());
  if (context_.journeys != nullptr) context_.journeys->begin(packet, typeid(tier));
  tier.access(packet);
}

// The write is refused, but crosses the link meanwhile. When it is offered again it is durable.
bool MemorySystem::Impl::send_ahead(const Request& request, Tier& tier) {
  Source& source = sources_[request.source];
  const auto crossed = std::find(source.crossed.begin(), source.crossed.end(), place_of(request));
  if (crossed != source.crossed.end()) {
    source.crossed.erase(crossed);
    ++source.in_flight[static_cast<std::size_t>(request.command)];
    writes_.raise(context_.now());
    context_.events.schedule(context_.packets.take(request, *this, context_.now()), context_.now());
    return true;
  }
  if (!std::exchange(source.crossing, true)) {
    context_.meshes[request.socket].carry_line(context_.now());
    ++writes_sent_;
    enter(tier, request, crossings_);
  }
  ++refusals_;
  return false;
}

void MemorySystem::Impl::Crossings::respond(Packet& packet) {
  const Request request = packet.request;
  Source& source = owner.sources_[request.source];
  source.crossing = false;
  if (source.crossed.size() == kMostCrossed) source.crossed.erase(source.crossed.begin());
  source.crossed.push_back(place_of(request));
  owner.context_.packets.give_back(packet);
  owner.retry(request.source);
}

void MemorySystem::Impl::respond(Packet& packet) {
  const Request request = packet.request;
  Source& source = sources_[request.source];
  const auto kind = static_cast<std::size_t>(request.command);
  --source.in_flight[kind];
  source.credit_time[kind] += context_.now() - packet.sent_at;
  (packet.is_read() ? reads_ : writes_).lower(context_.now());
  (packet.is_read() ? read_latency_ : write_latency_).add(context_.now() - packet.sent_at);
  context_.packets.give_back(packet);
  const bool awaited = (source.lacked_credit & (1U << kind)) != 0;
  client_.complete(request);
  if (awaited) retry(request.source);
}

void MemorySystem::Impl::offer_room() {
  // Whoever is refused again queues up behind the others.
  for (std::size_t left = awaiting_room_.size(); left > 0; --left) {
    const std::uint32_t source = awaiting_room_.pop();
    if (sources_[source].lacked_room) retry(source);
  }
}

void MemorySystem::Impl::retry(std::uint32_t source) {
  sources_[source].lacked_credit = 0;
  sources_[source].lacked_room = false;
  client_.retry(source);
}

Report MemorySystem::Impl::report() const {
  Report report(context_.now());
  report.average("read.in_flight", "count", "Reads in flight", reads_.integral(report.now()));
  report.average("write.in_flight", "count", "Writes in flight", writes_.integral(report.now()));
  report.total("memory.elapsed_ps", "ps", "Time that these counters cover", report.now());
  report.total("source.refusals", "count", "Requests that were refused", refusals_);
  report.backlog("the queues for writes", writes_.value(), writes_sent_);
  topology_.report(report);
  return report;
}

Period MemorySystem::Impl::period() const {
  return {report().since(at_reset_), read_latency_, write_latency_};
}

void MemorySystem::Impl::reset_statistics() {
  at_reset_ = report();
  read_latency_ = {};
  write_latency_ = {};
}

const Journeys& MemorySystem::Impl::record_journeys(Interval stretch) {
  if (journeys_) throw Error("the journeys are recorded already; expected one stretch for a run");
  journeys_ = std::make_unique<Journeys>(context_.events, stretch, [this] { return report(); });
  context_.journeys = journeys_.get();
  return *journeys_;
}

MemorySystem::MemorySystem(const Machine& machine, Client& client, std::uint64_t seed) {
  machine.check();
  impl_ = std::make_unique<Impl>(machine, client, seed);
}

MemorySystem::~MemorySystem() = default;

bool MemorySystem::send(const Request& request) { return impl_->send(request); }

void MemorySystem::advance_to(Time time) {
  if (time < now()) {
    throw Error("time cannot go back from " + std::to_string(now()) + " ps to " +
                std::to_string(time) + " ps");
  }
  if (time == kNever) {
    impl_->context().events.run(time);
  } else {
    impl_->context().events.advance_to(time);
  }
}

Time MemorySystem::now() const { return impl_->context().now(); }
Time MemorySystem::next_event() const { return impl_->context().events.next_time(); }
std::uint64_t MemorySystem::in_flight() const { return impl_->in_flight(); }

std::uint64_t MemorySystem::capacity(Memory memory) const {
  const Tier* tier = impl_->topology().entrance(memory, 0, 0);
  return tier != nullptr ? tier->capacity() : 0;
}

Time MemorySystem::idle_latency(const Request& request) const {
  return impl_->tier_of(request).idle_latency(request);
}

std::vector<Statistic> MemorySystem::statistics() const { return impl_->period().statistics(); }
void MemorySystem::reset_statistics() { impl_->reset_statistics(); }

void MemorySystem::record_journeys(Time start, Time length) {
  impl_->record_journeys({start, length});
}

std::string MemorySystem::perfetto_trace() const {
  const Journeys* journeys = impl_->context().journeys;
  return journeys != nullptr ? to_perfetto(*journeys).json : "";
}

}  // namespace xpsim
