// One address range whose pages lie in DRAM or in a slow tier, which is CXL memory or PMem.
//
// A program cannot tell which of its pages are in DRAM, and the table that says so is in DRAM too.
// So all of this memory is volatile, even where the slow tier is not.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "kernel/part.h"
#include "kernel/pool.h"
#include "machine/parameters.h"
#include "tiering/live_pager.h"
#include "tiering/mover.h"
#include "tiering/settled_pager.h"

namespace xpsim {

class TieredMemory final : public Tier {
 public:
  TieredMemory(Context& context, TieringParameters parameters, Tier& dram, Tier& slow, Seed seed);

  [[nodiscard]] bool moves_pages() const { return live_.moves_pages(); }
  /// From now on the pages are where that demand would leave them. It needs moves_pages().
  const Settlement& settle(Demand demand);

  void access(Packet& packet) override;
  /// Nothing here is durable, so no write is refused for that.
  [[nodiscard]] bool has_room(std::uint64_t /*address*/) const override { return true; }
  void warm(const Request& request) override;
  /// Of the tier in which the page is now.
  [[nodiscard]] Time idle_latency(const Request& request) const override;
  void report(Report& report) const override;

 private:
  struct Side {
    Tier& tier;
    Level in_flight = {};
    std::uint64_t lines = 0;
  };

  /// Stands in for a packet's sender, to see its end without an event of its own.
  struct Passage final : Responder {
    void respond(Packet& packet) override;

    TieredMemory* owner = nullptr;
    Side* side = nullptr;
    Responder* sender = nullptr;
  };

  void serve(Packet& packet);
  /// Turns an address of this memory into one of a tier, and returns that tier's place in sides_.
  std::size_t translate(std::uint64_t& address) const;

  Context& context_;
  TieringParameters parameters_;
  Seed seed_;
  std::array<Side, 2> sides_;  ///< DRAM, and then the slow tier.
  LivePager live_;
  std::optional<SettledPager> settled_;
  Pager* pager_ = &live_;
  Mover mover_;
  Pool<Passage> passages_;
};

}  // namespace xpsim
