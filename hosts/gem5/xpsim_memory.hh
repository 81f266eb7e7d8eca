// An xpsim memory as a gem5 memory. AbstractMemory keeps the data; the model gives the timing.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/statistics.hh"
#include "mem/abstract_mem.hh"
#include "mem/qport.hh"
#include "params/XpsimMemory.hh"

// gem5 compiles this header without xpsim's include paths, too.
namespace xpsim::hosts {
class Bridge;
struct Access;
}  // namespace xpsim::hosts

namespace gem5::memory {

class XpsimMemory : public AbstractMemory {
 public:
  explicit XpsimMemory(const XpsimMemoryParams& params);
  ~XpsimMemory() override;

  Port& getPort(const std::string& if_name, PortID idx = InvalidPortID) override;
  void init() override;
  void startup() override;
  void resetStats() override;
  DrainState drain() override;

 private:
  class MemoryPort : public QueuedResponsePort {
   public:
    explicit MemoryPort(XpsimMemory& memory);

   private:
    AddrRangeList getAddrRanges() const override { return {memory.getAddrRange()}; }
    bool recvTimingReq(PacketPtr pkt) override { return memory.recvTimingReq(pkt); }
    Tick recvAtomic(PacketPtr pkt) override { return memory.recvAtomic(pkt); }
    void recvFunctional(PacketPtr pkt) override { memory.recvFunctional(pkt); }
    Tick recvAtomicBackdoor(PacketPtr pkt, MemBackdoorPtr& backdoor) override {
      memory.getBackdoor(backdoor);
      return memory.recvAtomic(pkt);
    }
    void recvMemBackdoorReq(const MemBackdoorReq&, MemBackdoorPtr& backdoor) override {
      memory.getBackdoor(backdoor);
    }

    XpsimMemory& memory;
    RespPacketQueue responses;
  };

  bool recvTimingReq(PacketPtr pkt);
  Tick recvAtomic(PacketPtr pkt);
  void recvFunctional(PacketPtr pkt);

  xpsim::hosts::Access describe(PacketPtr pkt) const;
  statistics::Group* groupOf(const std::string& path);
  void addCounters();
  void retry();
  void wake();
  void scheduleWake();
  void writePerfetto();

  MemoryPort port;
  /// This memory, or the one whose machine it shares. Only the owner wakes the bridge.
  XpsimMemory* owner = this;
  /// In the owner: all memories of its machine.
  std::vector<XpsimMemory*> memories;
  std::shared_ptr<xpsim::hosts::Bridge> bridge;
  std::size_t bridgePort = 0;
  EventFunctionWrapper wakeEvent;
  bool owesRetry = false;
  /// Responses, with their data, whose time has not come.
  std::list<PacketPtr> held;
  /// The sender still uses a packet that takes no response until its call returns.
  std::unique_ptr<Packet> pendingDelete;

  /// By path, such as "xpsim.media".
  std::map<std::string, statistics::Group> groups;
  std::list<statistics::Value> counters;
};

}  // namespace gem5::memory
