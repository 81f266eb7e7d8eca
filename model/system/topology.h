// The wiring of a machine: which parts it has, and where a request enters them. No other file knows
// the tree's shape.
//
//   near request ------------+                 +-> DRAM
//                            +-> home agent ---+-> (DRAM cache ->) Optane memory
//   far request ---> UPI ----+                 +-> (bridge ->) (switch ->) CXL link -> device
//                                              +-> tiered memory -> DRAM, and one of those two
//
//   device: DRAM, or (DRAM cache ->) Optane memory or flash
//   Optane memory: interleave -> controller -> channel -> DIMM -> XPoint, with its AIT and wear
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "controller/controller.h"
#include "dram_cache/dram_cache.h"
#include "kernel/history.h"
#include "kernel/memories.h"
#include "kernel/part.h"
#include "kernel/seed.h"
#include "links/home_agent.h"
#include "machine/parameters.h"
#include "media/bus.h"
#include "media/flash.h"
#include "media/wear.h"

namespace xpsim {

class TieredMemory;

class Topology {
 public:
  Topology(Context& context, const Machine& machine, Seed seed);
  Topology(const Topology&) = delete;  // The parts' locators refer to it.
  Topology& operator=(const Topology&) = delete;

  /// Null if the machine has no such memory or socket.
  Tier* entrance(Memory memory, unsigned home, unsigned socket) {
    const auto kind = static_cast<std::size_t>(memory);
    if (home >= socket_count_ || socket >= socket_count_ || kind >= kMemories.size())
      return nullptr;
    HomeAgent* agent = agents_[home][kind];
    return agent != nullptr ? &agent->entrance(home != socket) : nullptr;
  }

  /// Whether these are two names for one memory, as PMem and DRAM are in Memory Mode.
  [[nodiscard]] bool same(Memory one, Memory other) const { return agent(one) == agent(other); }

  /// Whether the machine has that memory, and it keeps its data without power.
  [[nodiscard]] bool persistent(Memory memory) const {
    return agent(memory) != nullptr && agent(memory)->persistent();
  }

  [[nodiscard]] TieredMemory& tiered(unsigned home) const { return *tiered_.at(home); }

  /// Starts the wear and the DRAM caches from that history, and the directories if `shared`; else
  /// they are cold.
  void assume(const History& history, bool shared);
  /// Starts the flash, and the DRAM caches that Memory Mode's history does not cover, from these.
  void assume(const Habits& habits);

  void report(Report& report) const;

 private:
  using Agents = std::array<HomeAgent*, kMemories.size()>;
  using Buses = std::vector<Bus*>;
  using Controllers = std::vector<Controller*>;

  /// Where in the tree a part is built, which decides its values, random numbers and addresses.
  struct Site {
    Scope scope;
    Seed seed;
    Locator locate;
  };

  struct Owned {
    std::unique_ptr<Part> part;
    bool in_device;  ///< Its counters then appear under `cxl.` as well.
  };

  struct PlacedFlash {
    Flash* flash;
    Locator locate;
    int devices;
  };

  template <typename Kind, typename... Arguments>
  Kind& add(const Site& site, Arguments&&... arguments);

  Agents build_socket(const Site& site, Upi& upi, int socket);
  Tier& build_tiered(const Site& site, Tier& dram, Tier& pmem, Tier* cxl);
  Controllers build_controllers(const Site& site);
  Tier& build_cxl(const Site& site, int socket);
  Tier& build_device(const Site& outside, const Site& site, int set);
  Tier& build_cache(const Site& site, Tier& dram, Tier& media, const DramCache::InDevice& place);
  /// `set` numbers the machine's sets of DIMMs: first the sockets' own, then the CXL devices'.
  Tier& build_optane(const Site& site, const Buses& buses, const Controllers& controllers, int set,
                     bool behind_cache = false);

  /// What requests call an offset into the media that stands for a socket's PMem.
  [[nodiscard]] Location locate_in_pmem(std::uint8_t home, std::uint64_t offset) const;
  [[nodiscard]] const HomeAgent* agent(Memory memory) const {
    return agents_[0][static_cast<std::size_t>(memory)];
  }

  Context& context_;
  unsigned socket_count_;
  std::vector<Owned> parts_;
  std::vector<DramCache*> caches_;
  std::vector<PlacedFlash> flashes_;
  std::vector<Wear*> wears_;
  std::vector<TieredMemory*> tiered_;
  std::array<Agents, 2> agents_{};
};

}  // namespace xpsim
