#include "cpu/processor.h"

#include <algorithm>
#include <string>

namespace xpsim {
namespace {

/// The clock falls as a larger share of the socket's other cores is busy.
double instruction_rate(const CpuParameters& cpu, double busy) {
  const double alone = cpu.instruction_rate * cpu.turbo_clock / 4;
  if (cpu.turbo > 0) return alone / (1 + cpu.turbo * busy);
  const double lost = std::max(0.0, 1 - cpu.base_clock / cpu.turbo_clock) * (1 - cpu.turbo_left);
  return alone * (1 - lost * busy);
}

}  // namespace

Processor::Processor(const Machine& machine, std::uint64_t seed)
    : machine_(machine),
      parameters_({machine}),
      memory_(machine, *this, seed),
      seed_(Seed(seed).of("cpu")),
      entrance_(memory_.impl()),
      context_(memory_.impl().context()) {}

int Processor::add_thread(Program& program, int socket_number) {
  if (socket_number < 0 ||
      memory_.impl().topology().entrance(Memory::kDram, socket_number, socket_number) == nullptr) {
    throw Error("the machine has no socket " + std::to_string(socket_number));
  }
  const Scope scope{machine_};
  const Seed seed = seed_.of("socket", socket_number);
  Socket& socket =
      sockets_.try_emplace(socket_number, CacheParameters(scope), seed.of("cache")).first->second;
  for (const Memory memory : kMemories) {
    if (memory_.capacity(memory) > socket.cache.reach()) {
      throw Error("cache.size is too small for so much memory; expected 1/2^24 of it or more");
    }
  }
  const int most = parameters_.cores * parameters_.threads_per_core;
  if (socket.threads == most) {
    throw Error("too many threads; a socket has " + std::to_string(most) +
                " hardware threads (cpu.cores x cpu.threads_per_core)");
  }
  if (socket.threads < parameters_.cores) {
    cores_.push_back(std::make_unique<Core>(memory_.impl(), scope, socket.cache, cores_.size(),
                                            socket_number, seed.of("core", socket.threads)));
    socket.cores.push_back(cores_.back().get());
    join_cluster(socket);
    const double busy = socket.threads / std::max(1.0, parameters_.cores - 1.0);
    for (Core* core : socket.cores) core->set_rate(instruction_rate(parameters_, busy));
  }
  threads_.emplace_back(context_, *socket.cores[socket.threads % parameters_.cores], program,
                        seed.of("thread", socket.threads));
  ++socket.threads;
  return static_cast<int>(threads_.size()) - 1;
}

// For the socket's newest core.
void Processor::join_cluster(Socket& socket) {
  const ClusterParameters own({machine_});
  if (own.cores == 0) return;
  const std::size_t core = socket.cores.size() - 1;
  const std::size_t clusters = (parameters_.cores + own.cores - 1) / own.cores;
  const std::size_t number = own.packed ? core / own.cores : core % clusters;
  if (number == socket.clusters.size()) socket.clusters.emplace_back(memory_.impl(), own);
  socket.cores.back()->join(socket.clusters[number]);
}

void Processor::complete(const Request& request) {
  Core& core = *cores_[request.source];
  if (core.cluster() == nullptr || request.command != Command::kRead) return core.complete(request);
  core.cluster()->carry(request, core);
}

void Processor::assume_pages(int thread, double bytes) {
  threads_[thread].core().tlb().assume(bytes);
}

void Processor::wake(int thread) { threads_[thread].wake_at(now()); }

bool Processor::run_until(Time time) {
  context_.events.run(time);
  if (context_.events.next_time() == kNever) return false;
  context_.events.advance_to(time);
  return true;
}

Time Processor::now() const { return context_.now(); }

Time Processor::finished_at(int thread) const { return threads_[thread].finished_at(); }

bool Processor::is_dirty_in(int socket, Address address) const {
  const auto found = sockets_.find(socket);
  return found != sockets_.end() && found->second.cache.is_dirty(address / kLineBytes);
}

std::vector<Address> Processor::dirty_lines() const {
  std::vector<Address> lines;
  for (const auto& [number, socket] : sockets_) socket.cache.list_dirty(lines);
  std::sort(lines.begin(), lines.end());
  return lines;
}

std::vector<Address> Processor::travelling_lines() const {
  std::vector<Address> lines;
  for (const auto& core : cores_) core->list_travelling(lines);
  for (const Packet& packet : context_.packets.all()) {
    if (packet.sender == &entrance_ && !packet.is_read()) {
      const Request& request = packet.request;
      lines.push_back(address_of(request.memory, request.home, request.address));
    }
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

Report Processor::report() const {
  Report report(now());
  for (const auto& core : cores_) core->report(report);
  for (const Thread& thread : threads_) thread.report(report);
  for (const auto& [number, socket] : sockets_) {
    for (const Cluster& cluster : socket.clusters) cluster.report(report);
  }
  return report;
}

Period Processor::period() const {
  Period period = entrance_.period();
  period.counters.append(report().since(at_reset_));
  return period;
}

void Processor::reset_statistics() {
  memory_.reset_statistics();
  at_reset_ = report();
}

}  // namespace xpsim
