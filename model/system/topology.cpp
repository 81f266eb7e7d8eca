#include "system/topology.h"

namespace xpsim {
namespace {

enum Mode : std::uint8_t { kAppDirect, kMemoryMode, kMixed };  // Of pmem.mode.

}  // namespace

Topology::Socket::Socket(Context& context, int number)
    : buses(context.parameters.bus_channels), dimms(context, buses, number), dram(context, buses) {
  if (context.parameters.cxl_devices > 0) cxl.emplace(context, number);
}

Topology::Topology(Context& context)
    : upi_(context.parameters), socket_count_(context.parameters.cpu_sockets) {
  for (int number = 0; number < context.parameters.cpu_sockets; ++number) {
    agents_[number] = connect(context, sockets_.emplace_back(context, number));
  }
}

Topology::Agents Topology::connect(Context& context, Socket& socket) {
  const Parameters& parameters = context.parameters;
  const auto agent = [&](Tier& memory) {
    return &socket.agents.emplace_back(context, upi_, memory);
  };
  const bool replaced = socket.cxl && parameters.cxl_replaces_pmem;
  Tier& media = replaced ? static_cast<Tier&>(*socket.cxl) : socket.dimms;

  HomeAgent* pmem = nullptr;
  HomeAgent* dram = nullptr;
  if (parameters.pmem_mode == kAppDirect) {
    pmem = agent(media);
    dram = agent(socket.dram);
  } else if (parameters.pmem_mode == kMemoryMode) {
    pmem = dram = agent(socket.cache.emplace(context, socket.dram, media));
  } else {
    const std::uint64_t pages = media.capacity() / kPageBytes;
    const std::uint64_t size =
        static_cast<std::uint64_t>(double(pages) * parameters.pmem_volatile_share) * kPageBytes;
    const std::uint64_t rest = pages * kPageBytes - size;
    pmem = agent(socket.persistent_part.emplace(media, 0, rest));
    dram = agent(socket.cache.emplace(context, socket.dram,
                                      socket.volatile_part.emplace(media, rest, size)));
  }
  if (replaced) return {pmem, dram, pmem};
  return {pmem, dram, socket.cxl ? agent(*socket.cxl) : nullptr};
}

void Topology::assume(const History& history, bool shared) {
  for (Socket& socket : sockets_) {
    if (socket.cache) socket.cache->assume(history);
    for (HomeAgent& agent : socket.agents) {
      if (shared) agent.assume(history);
    }
  }
}

void Topology::report(Report& report) const {
  for (const Socket& socket : sockets_) {
    socket.dimms.report(report);
    socket.dram.report(report);
    for (const Bus& bus : socket.buses) {
      report.average("bus.utilisation", "ratio", "Share of time for which a channel is busy",
                     bus.busy(report.now()));
    }
    if (socket.cxl) socket.cxl->report(report);
    if (socket.cache) socket.cache->report(report);
    for (const HomeAgent& agent : socket.agents) agent.report(report);
  }
  upi_.report(report);
}

}  // namespace xpsim
