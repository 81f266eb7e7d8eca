// The entrance of the memory system: it checks requests, keeps each source's credits, and measures
// latencies. Hosts reach it through MemorySystem, and xpsim's cores directly.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "kernel/histogram.h"
#include "kernel/part.h"
#include "kernel/period.h"
#include "system/topology.h"
#include "xpsim.h"

namespace xpsim {

class MemorySystem::Impl final : public Responder {
 public:
  Impl(const Machine& machine, Client& client, std::uint64_t seed);

  bool send(const Request& request);

  [[nodiscard]] bool has_credit(std::uint32_t source, Command command) const {
    const auto kind = static_cast<std::size_t>(command);
    return sources_[source].in_flight[kind] < credits_[kind];
  }

  /// The integral over time of the share of those credits in use, by the requests that have ended.
  [[nodiscard]] Time credit_use(std::uint32_t source, Command command) const {
    const auto kind = static_cast<std::size_t>(command);
    return sources_[source].credit_time[kind] / credits_[kind];
  }

  /// Throws Error if the machine has no such place.
  Tier& tier_of(const Request& request);

  Context& context() { return context_; }
  Topology& topology() { return topology_; }
  [[nodiscard]] std::uint64_t in_flight() const { return reads_.value() + writes_.value(); }

  /// Since the statistics were reset.
  [[nodiscard]] Period period() const;
  void reset_statistics();

  const Journeys& record_journeys(Interval stretch);

 private:
  static constexpr std::size_t kCommands = 3;
  /// Of a source. It bounds the memory if a client never offers its refused writes again.
  static constexpr std::size_t kMostCrossed = 256;

  struct Source {
    std::array<int, kCommands> in_flight{};
    std::array<Time, kCommands> credit_time{};
    std::uint8_t lacked_credit = 0;  ///< A bit for each command.
    bool lacked_room = false;
    bool crossing = false;  ///< A write that it was refused is on its way over a link.
    /// The lines of such writes that have become durable. Several senders may share a source.
    std::vector<std::uint64_t> crossed;
  };

  struct Crossings final : Responder {
    explicit Crossings(Impl& owner) : owner(owner) {}
    void respond(Packet& packet) override;

    Impl& owner;
  };

  void enter(Tier& tier, const Request& request, Responder& sender);
  bool send_ahead(const Request& request, Tier& tier);
  void respond(Packet& packet) override;
  void offer_room();
  void retry(std::uint32_t source);
  [[nodiscard]] Report report() const;

  Context context_;
  Topology topology_;
  Client& client_;
  std::array<int, kCommands> credits_;
  std::vector<Source> sources_ = std::vector<Source>(kMaxSources);
  Ring<std::uint32_t> awaiting_room_;
  Alarm<Impl, &Impl::offer_room> room_{*this};
  Crossings crossings_{*this};

  Level reads_;
  Level writes_;
  std::uint64_t writes_sent_ = 0;
  std::uint64_t refusals_ = 0;
  Histogram read_latency_;
  Histogram write_latency_;
  Report at_reset_;
  std::unique_ptr<Journeys> journeys_;
};

}  // namespace xpsim
