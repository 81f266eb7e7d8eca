// A request on its way through the parts of the memory system.
#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "kernel/event_queue.h"
#include "kernel/journey.h"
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
  Packet* next = nullptr;      ///< Among the reads that wait for one XPLine.
  Time arrives_at = 0;         ///< At its DIMM.
  Journey* journey = nullptr;  ///< Only while it is being recorded.
  bool relayed = false;        ///< Another tier sent it, and that one pays for the way to the core.

  [[nodiscard]] bool is_read() const { return request.command == Command::kRead; }

  /// Names what happens to the packet from that time on, for those who record its journey.
  void reach(const char* leg, Time time) const {
    if (journey != nullptr) journey->add({time, leg, nullptr});
  }

  void fire() override {
    if (queue != nullptr) std::exchange(queue, nullptr)->respond(*this);
    sender->respond(*this);
  }
};

class PacketPool {
 public:
  Packet& take(const Request& request, Responder& sender, Time now) {
    if (free_.empty()) grow();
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
    if (packet.journey != nullptr) std::exchange(packet.journey, nullptr)->leave(packet);
    packet.sender = nullptr;
    free_.push_back(&packet);
  }

  /// Those in flight have a sender.
  [[nodiscard]] const std::deque<Packet>& all() const { return packets_; }

 private:
  [[gnu::cold, gnu::noinline]] void grow() { free_.push_back(&packets_.emplace_back()); }

  std::deque<Packet> packets_;
  std::vector<Packet*> free_;
};

}  // namespace xpsim
