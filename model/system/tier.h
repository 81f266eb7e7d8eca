// How the parts of the memory system fit together: a request travels as a Packet into a Tier.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "kernel/event_queue.h"
#include "kernel/random.h"
#include "kernel/report.h"
#include "machine/parameters.h"
#include "xpsim.h"

namespace xpsim {

struct Packet;

class Responder {
 public:
  virtual ~Responder() = default;
  virtual void respond(Packet& packet) = 0;
};

/// A request in flight. It is its own completion event.
struct Packet final : Event {
  Request request;
  std::uint64_t address = 0;  ///< Within the part that has the packet now.
  Time sent_at = 0;
  Responder* sender = nullptr;
  Responder* queue = nullptr;  ///< Holds an entry for the packet, and hears of its end first.
  bool relayed = false;        ///< Another tier sent it, and that one pays for the way to the core.

  [[nodiscard]] bool is_read() const { return request.command == Command::kRead; }

  void fire() override {
    if (queue != nullptr) std::exchange(queue, nullptr)->respond(*this);
    sender->respond(*this);
  }
};

class PacketPool {
 public:
  Packet& take(const Request& request, Responder& sender, Time now) {
    if (free_.empty()) free_.push_back(&packets_.emplace_back());
    Packet& packet = *free_.back();
    free_.pop_back();
    packet.request = request;
    packet.address = request.address;
    packet.sent_at = now;
    packet.sender = &sender;
    packet.relayed = false;
    return packet;
  }

  void give_back(Packet& packet) {
    packet.sender = nullptr;
    free_.push_back(&packet);
  }

  /// Those in flight have a sender.
  [[nodiscard]] const std::deque<Packet>& all() const { return packets_; }

 private:
  std::deque<Packet> packets_;
  std::vector<Packet*> free_;
};

/// What every part shares.
struct Context {
  Context(const Machine& machine, std::uint64_t seed) : parameters(machine), random(seed) {}

  [[nodiscard]] Time now() const { return events.now(); }

  /// The way from the core to the controller and back. A request acts on the controller when it is
  /// sent and pays for both directions on its way back, which saves an event.
  [[nodiscard]] Time round_trip(Command command) const {
    if (command == Command::kRead) return read_trip_;
    return command == Command::kWrite ? parameters.controller_write_latency
                                      : parameters.controller_write_back_latency;
  }

  [[nodiscard]] Time round_trip(const Packet& packet) const {
    return packet.relayed ? 0 : round_trip(packet.request.command);
  }

  /// The more cores run, the lower their clock, which instructions and cache look-ups follow.
  void slow_down(double factor) {
    slowdown_ = factor;
    read_trip_ =
        static_cast<Time>(factor * static_cast<double>(parameters.controller_read_latency));
  }
  [[nodiscard]] double slowdown() const { return slowdown_; }

  /// A WPQ has an entry that no write waits for.
  void announce_room() {
    if (awaits_room != nullptr) events.schedule(*std::exchange(awaits_room, nullptr), now());
  }

  const Parameters parameters;
  EventQueue events;
  Random random;
  PacketPool packets;
  Event* awaits_room = nullptr;
  /// Hears of each write to the media: its socket, its PMem address and its bytes.
  std::function<void(int, std::uint64_t, std::uint64_t)> media_watcher;
  /// Hears of each line that is sent to an Optane DIMM: its socket and its PMem address.
  std::function<void(int, std::uint64_t)> write_watcher;

 private:
  double slowdown_ = 1;
  Time read_trip_ = parameters.controller_read_latency;
};

/// A memory, or a link or cache in front of one.
class Tier {
 public:
  virtual ~Tier() = default;

  /// Takes the packet now, and schedules it once, for when its sender has the answer.
  virtual void access(Packet& packet) = 0;

  /// Whether a write would be durable at once. If not, Context::announce_room() follows.
  [[nodiscard]] virtual bool has_room(std::uint64_t address) const = 0;

  /// Leaves the long-lived state, such as the AIT cache, as if the request had been served.
  virtual void warm(const Request& request) = 0;

  [[nodiscard]] virtual Time idle_latency(const Request& request) const = 0;
  [[nodiscard]] virtual std::uint64_t capacity() const = 0;
  virtual void report(Report& report) const = 0;
};

}  // namespace xpsim
