// The wiring of a machine: which parts it has, and where a request enters them.
//
//   near request ------------+                 +-> DRAM
//                            +-> home agent ---+-> (DRAM cache ->) Optane DIMMs
//   far request ---> UPI ----+                 +-> CXL link -> DRAM or Optane DIMMs
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "controller/interleave.h"
#include "dram/dram.h"
#include "kernel/resource.h"
#include "links/cxl.h"
#include "links/home_agent.h"
#include "links/upi.h"
#include "memory_mode/dram_cache.h"
#include "memory_mode/partition.h"
#include "system/history.h"
#include "system/tier.h"

namespace xpsim {

class Topology {
 public:
  explicit Topology(Context& context);

  /// Null if the machine has no such memory or socket.
  Tier* entrance(Memory memory, unsigned home, unsigned socket) {
    const auto kind = static_cast<std::size_t>(memory);
    if (home >= socket_count_ || socket >= socket_count_ || kind >= kMemories) return nullptr;
    HomeAgent* agent = agents_[home][kind];
    return agent != nullptr ? &agent->entrance(home != socket) : nullptr;
  }

  /// Whether these are two names for one memory, as PMem and DRAM are in Memory Mode.
  [[nodiscard]] bool same(Memory one, Memory other) const {
    return agents_[0][static_cast<std::size_t>(one)] == agents_[0][static_cast<std::size_t>(other)];
  }

  /// Starts the DRAM caches from that history, and the directories if `shared`; else they are cold.
  void assume(const History& history, bool shared);

  void report(Report& report) const;

 private:
  static constexpr std::size_t kMemories = 3;
  using Agents = std::array<HomeAgent*, kMemories>;

  struct Socket {
    Socket(Context& context, int number);

    std::vector<Bus> buses;
    Interleave dimms;
    Dram dram;
    std::optional<Cxl> cxl;
    std::optional<Partition> persistent_part;
    std::optional<Partition> volatile_part;
    std::optional<DramCache> cache;
    std::deque<HomeAgent> agents;
  };

  Agents connect(Context& context, Socket& socket);

  Upi upi_;
  unsigned socket_count_;
  std::deque<Socket> sockets_;
  std::array<Agents, 2> agents_{};
};

}  // namespace xpsim
