// The memory system is a tree of parts. Each has its own parameters, counters and random numbers,
// and knows only the parts right behind it. system/topology.cpp puts them together.
#pragma once

#include <cstdint>

#include "kernel/context.h"
#include "kernel/report.h"
#include "xpsim.h"

namespace xpsim {

class Part {
 public:
  Part() = default;
  Part(const Part&) = delete;  // Other parts and scheduled events refer to it.
  Part& operator=(const Part&) = delete;
  virtual ~Part() = default;

  /// Names the part's own counters, but not those of the parts behind it.
  virtual void report(Report& /*report*/) const {}
};

/// A part that serves an address range: a memory, or a link or cache in front of one.
class Tier : public Part {
 public:
  Tier(std::uint64_t capacity, bool persistent) : capacity_(capacity), persistent_(persistent) {}

  /// Takes the packet now, and schedules it once, for when its sender has the answer.
  virtual void access(Packet& packet) = 0;

  /// The bytes that a packet from a cache with longer lines stands for, at most.
  [[nodiscard]] virtual std::uint64_t grain() const { return kLineBytes; }

  /// Whether a write would be durable at once. If not, Context::announce_room() follows, unless it
  /// is behind_link().
  [[nodiscard]] virtual bool has_room(std::uint64_t address) const = 0;

  /// Whether a link lies before the memory, so that no write can be durable at once.
  [[nodiscard]] virtual bool behind_link() const { return false; }

  /// Leaves the long-lived state, such as the AIT cache, as if the request had been served.
  virtual void warm(const Request& request) = 0;

  [[nodiscard]] virtual Time idle_latency(const Request& request) const = 0;
  [[nodiscard]] std::uint64_t capacity() const { return capacity_; }
  /// Whether a completed write survives a loss of power.
  [[nodiscard]] bool persistent() const { return persistent_; }

 private:
  std::uint64_t capacity_;
  bool persistent_;
};

}  // namespace xpsim
