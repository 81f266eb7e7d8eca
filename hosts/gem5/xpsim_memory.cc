#include "xpsim_memory.hh"

#include "base/trace.hh"
#include "common/bridge.h"
#include "debug/Xpsim.hh"
#include "sim/core.hh"
#include "sim/system.hh"

namespace gem5::memory {
namespace {

xpsim::hosts::Settings settingsOf(const XpsimMemoryParams& params) {
  xpsim::hosts::Settings settings;
  settings.set("machine", params.machine);
  settings.set("plugin", params.plugin);
  settings.set("memory", params.memory);
  settings.set("home", std::to_string(params.home));
  settings.set("socket", std::to_string(params.socket));
  settings.set("seed", std::to_string(params.seed));
  settings.set("sources", params.sources);
  settings.set("source_region", params.source_region);
  settings.set("backlog", std::to_string(params.backlog));
  settings.set("wrap", std::to_string(params.wrap));
  if (!params.host_latency.empty()) {
    settings.set("host_latency", params.host_latency);
  }
  settings.set("perfetto", params.perfetto);
  settings.set("perfetto_from", params.perfetto_from);
  settings.set("perfetto_for", params.perfetto_for);
  for (const std::string& assignment : params.overrides) {
    settings.set(assignment);
  }
  return settings;
}

/// Whether the packet reads or changes the memory. Evicting a clean line does neither.
bool movesData(PacketPtr pkt) {
  return (pkt->isRead() || pkt->isWrite()) && pkt->cmd != MemCmd::WritebackClean;
}

std::string lastPart(const std::string& path) { return path.substr(path.rfind('.') + 1); }

const statistics::units::Base* unitOf(const std::string& unit) {
  if (unit == "count") return statistics::units::Count::get();
  if (unit == "B") return statistics::units::Byte::get();
  if (unit == "ratio") return statistics::units::Ratio::get();
  return statistics::units::Unspecified::get();
}

}  // namespace

XpsimMemory::MemoryPort::MemoryPort(XpsimMemory& memory)
    : QueuedResponsePort(memory.name() + ".port", responses),
      memory(memory),
      responses(memory, *this, /*force_order=*/true) {
  responses.disableSanityCheck();  // The sources' credits bound the queue, but not by 1024.
}

XpsimMemory::XpsimMemory(const XpsimMemoryParams& params)
    : AbstractMemory(params), port(*this), wakeEvent([this] { wake(); }, name() + ".wake") {
  try {
    if (params.shares == nullptr) {
      bridge = std::make_shared<xpsim::hosts::Bridge>(
          settingsOf(params), xpsim::hosts::Clock::of_frequency(sim_clock::Frequency),
          [this] { retry(); });
      registerExitCallback([this] { writePerfetto(); });
    } else {
      const auto* other = dynamic_cast<XpsimMemory*>(params.shares);
      fatal_if(other == nullptr, "%s: shares must name an XpsimMemory\n", name());
      owner = other->owner;
      bridge = owner->bridge;
      bridgePort = bridge->add_port(settingsOf(params), [this] { retry(); });
    }
    bridge->require_size(range.size(), bridgePort);
  } catch (const xpsim::Error& error) {
    fatal("%s: %s\n", name(), error.what());
  }
  owner->memories.push_back(this);
  addCounters();
}

XpsimMemory::~XpsimMemory() = default;

/// The group in which the statistic or group with this dotted path lives.
statistics::Group* XpsimMemory::groupOf(const std::string& path) {
  const std::size_t dot = path.rfind('.');
  if (dot == std::string::npos) {
    return this;
  }
  const std::string parent = path.substr(0, dot);
  return &groups.try_emplace(parent, groupOf(parent), lastPart(parent).c_str()).first->second;
}

void XpsimMemory::addCounters() {
  std::size_t index = 0;
  for (const xpsim::Statistic& statistic : bridge->statistics(0)) {
    const std::string path = "xpsim." + statistic.name;
    counters
        .emplace_back(groupOf(path), lastPart(path).c_str(), unitOf(statistic.unit),
                      (statistic.meaning + " [" + statistic.unit + "]").c_str())
        .functor(
            [this, at = index++] { return bridge->statistics(curTick(), bridgePort)[at].value; });
  }
}

Port& XpsimMemory::getPort(const std::string& if_name, PortID idx) {
  return if_name == "port" ? port : AbstractMemory::getPort(if_name, idx);
}

void XpsimMemory::init() {
  AbstractMemory::init();
  fatal_if(!port.isConnected(), "%s: the port is not connected\n", name());
  fatal_if(system()->cacheLineSize() != xpsim::kLineBytes,
           "%s: xpsim needs a cache_line_size of 64, not %d\n", name(), system()->cacheLineSize());
  port.sendRangeChange();
}

// After a restore, this moves the model's clock to the checkpoint's tick.
void XpsimMemory::startup() { bridge->reset_statistics(curTick()); }

void XpsimMemory::resetStats() {
  AbstractMemory::resetStats();
  bridge->reset_statistics(curTick());
}

DrainState XpsimMemory::drain() {
  return bridge->busy() ? DrainState::Draining : DrainState::Drained;
}

xpsim::hosts::Access XpsimMemory::describe(PacketPtr pkt) const {
  xpsim::hosts::Access access;
  access.address = range.getOffset(pkt->getAddr());
  access.bytes = pkt->getSize();
  access.port = bridgePort;
  // The crossbar ends a flush as soon as its WriteClean is accepted here.
  access.durable_at_once = pkt->cmd == MemCmd::WriteClean;
  if (pkt->isWriteback() || access.durable_at_once) {
    access.command = xpsim::Command::kWriteBack;
  } else if (pkt->isWrite()) {
    access.command = xpsim::Command::kWrite;
  }
  if (pkt->requestorId() != Request::wbRequestorId) {
    access.sender = pkt->requestorId();
  }
  return access;
}

bool XpsimMemory::recvTimingReq(PacketPtr pkt) {
  panic_if(pkt->cacheResponding(), "%s: got a packet that a cache answers", name());
  if (owesRetry) {
    return false;
  }
  const bool responds = pkt->needsResponse();
  const bool timed = movesData(pkt);
  const Tick delay = pkt->headerDelay + pkt->payloadDelay;
  const auto respond = [this, pkt, delay] {
    held.remove(pkt);
    port.schedTimingResp(pkt, curTick() + delay);
  };

  if (timed) {
    using Callback = xpsim::hosts::Bridge::Callback;
    try {
      owesRetry = !bridge->offer(curTick(), describe(pkt), responds ? respond : Callback{});
    } catch (const xpsim::Error& error) {
      fatal("%s: %s\n", name(), error.what());
    }
    owner->scheduleWake();
  }
  DPRINTF(Xpsim, "%s %s\n", owesRetry ? "Refused" : "Accepted", pkt->print());
  if (owesRetry) {
    return false;
  }

  pkt->headerDelay = pkt->payloadDelay = 0;
  access(pkt);
  if (!responds) {
    pendingDelete.reset(pkt);
  } else if (timed) {
    held.push_back(pkt);
  } else {
    respond();
  }
  return true;
}

Tick XpsimMemory::recvAtomic(PacketPtr pkt) {
  panic_if(pkt->cacheResponding(), "%s: got a packet that a cache answers", name());
  const Tick latency = movesData(pkt) ? bridge->idle_latency(describe(pkt)) : 0;
  access(pkt);
  return latency;
}

// The backing store is always current, so only a write concerns the responses on their way.
void XpsimMemory::recvFunctional(PacketPtr pkt) {
  if (pkt->isWrite()) {
    for (PacketPtr response : held) {
      pkt->trySatisfyFunctional(response);
    }
    port.trySatisfyFunctional(pkt);
  }
  functionalAccess(pkt);
}

void XpsimMemory::retry() {
  owesRetry = false;
  port.sendRetryReq();
}

void XpsimMemory::wake() {
  try {
    bridge->run(curTick());
  } catch (const xpsim::Error& error) {
    fatal("%s: %s\n", name(), error.what());
  }
  scheduleWake();
  for (XpsimMemory* memory : memories) {
    if (memory->drainState() == DrainState::Draining && !bridge->busy()) {
      memory->signalDrainDone();
    }
  }
}

void XpsimMemory::scheduleWake() {
  const Tick when = bridge->next_wake();
  if (when != xpsim::hosts::kNoTick && (!wakeEvent.scheduled() || when < wakeEvent.when())) {
    reschedule(wakeEvent, when, /*always=*/true);
  }
}

void XpsimMemory::writePerfetto() {
  try {
    bridge->write_perfetto(curTick());
  } catch (const xpsim::Error& error) {
    warn("%s: %s\n", name(), error.what());
  }
}

}  // namespace gem5::memory
