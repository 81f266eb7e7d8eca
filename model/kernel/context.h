// The little that all parts share: the clock, the packets, and the way back to the cores.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <utility>

#include "kernel/event_queue.h"
#include "kernel/mesh.h"
#include "kernel/packet.h"
#include "xpsim.h"

namespace xpsim {

/// An address as requests name it.
struct Location {
  Memory memory;
  std::uint8_t home;
  std::uint64_t offset;
};

/// Tells a part, which does not know where in the tree it sits, what its own addresses are called.
using Locator = std::function<Location(std::uint64_t)>;

struct Context {
  /// The time from a core to a memory controller and back, for each command.
  struct RoundTrips {
    Time read;
    Time write;
    Time write_back;
  };

  explicit Context(const RoundTrips& trips, const Mesh& mesh = {0, 0})
      : meshes{mesh, mesh}, trips_(trips) {}

  [[nodiscard]] Time now() const { return events.now(); }

  /// A request acts on the controller when it is sent, and pays for both directions on its way
  /// back, which saves an event.
  [[nodiscard]] Time round_trip(Command command) const {
    if (command == Command::kRead) return trips_.read;
    return command == Command::kWrite ? trips_.write : trips_.write_back;
  }

  [[nodiscard]] Time round_trip(const Packet& packet) const {
    if (packet.relayed) return 0;
    return round_trip(packet.request.command) + meshes[packet.request.socket].wait();
  }

  /// A WPQ has an entry that no write waits for.
  void announce_room() {
    if (awaits_room != nullptr) events.schedule(*std::exchange(awaits_room, nullptr), now());
  }

  EventQueue events;
  PacketPool packets;
  std::array<Mesh, 2> meshes;  ///< Of each socket.
  Event* awaits_room = nullptr;
  /// If set, it hears of the bytes that are sent to an Optane DIMM, and of those that a DIMM
  /// writes to its media.
  std::function<void(Location, std::uint64_t sent, std::uint64_t stored)> write_watcher;
  /// The address by which the workload knows a place. A trace's pages may have been moved.
  std::function<std::uint64_t(Location)> workload_address = [](Location at) { return at.offset; };

 private:
  RoundTrips trips_;
};

}  // namespace xpsim
