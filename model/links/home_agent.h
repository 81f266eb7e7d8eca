// Keeps one memory coherent between the sockets, and serves the requests that come over UPI.
//
// Its directory is stored with the data, so to learn a line's state is to read the line, and to
// change the state is to write it. That is cheap in DRAM and ruinous in Optane:
//   - A far read marks its line, unless it is marked. So only a first pass writes to the media.
//   - A near read of a marked line asks the other socket, and clears the mark with another write.
//   - A far non-temporal write first gains ownership, which reads and marks the line. Its data
//     follows a round trip later, and clears the mark. One store is thus a read and two writes,
//     unless a small directory cache has room to hold the mark meanwhile.
//
// The data of far writes waits in a few buffers until a WPQ takes it. When those overflow, writes
// are turned away and called back one at a time. The writers then always keep some waiting, so far
// writes that have once saturated the memory stay many times slower.
//
// Where the directory lives is published. The protocol is a hypothesis that fits the measurements.
#pragma once

#include <cstdint>

#include "kernel/part.h"
#include "kernel/relay.h"
#include "links/directory.h"
#include "links/upi.h"

namespace xpsim {

class HomeAgent final : public Tier {
 public:
  HomeAgent(Context& context, const UpiParameters& parameters, Upi& upi, Tier& memory)
      : Tier(memory.capacity(), memory.persistent()),
        context_(context),
        parameters_(parameters),
        upi_(upi),
        memory_(memory) {}

  /// Near requests go straight to the memory for as long as no line can be marked.
  Tier& entrance(bool far) { return far ? *this : *near_entrance_; }
  void assume(const History& history);

  void access(Packet& packet) override;
  [[nodiscard]] bool has_room(std::uint64_t address) const override {
    return upi_.trackers().available() && memory_.has_room(address);
  }
  [[nodiscard]] bool behind_link() const override { return memory_.behind_link(); }
  void warm(const Request& request) override { memory_.warm(request); }
  [[nodiscard]] Time idle_latency(const Request& request) const override;
  void report(Report& report) const override;

 private:
  // A far request.
  void send(Job& job);
  void arrive(Job& job);
  void mark(Job& job);
  void grant(Job& job);
  void send_data(Job& job);
  void take_data(Job& job);
  void recall();
  void write(Job& job);
  void free_buffer(Job& job);
  void reply(Job& job);

  // A near read of a marked line.
  void look_up(Job& job);
  void snoop(Job& job);
  void answer_snoop(Job& job);
  void clear(Job& job);

  void update(Job& job);

  Context& context_;
  UpiParameters parameters_;
  Upi& upi_;
  Tier& memory_;
  Tier* near_entrance_ = &memory_;
  Directory directory_;
  Credits directory_cache_{parameters_.directory_cache};
  Relay<HomeAgent> relay_{context_, *this};
  int buffered_writes_ = 0;
  Ring<Event*> turned_away_;
  Alarm<HomeAgent, &HomeAgent::recall> recall_{*this};

  std::uint64_t far_reads_ = 0;
  std::uint64_t far_writes_ = 0;
  std::uint64_t retries_ = 0;
  std::uint64_t look_ups_ = 0;
  std::uint64_t updates_ = 0;
  std::uint64_t snoops_ = 0;
};

}  // namespace xpsim
