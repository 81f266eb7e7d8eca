// Takes the time of faults, and copies the pages that change places.
//
// A fault holds up all accesses to its page. A promotion then waits for one of the few frames that
// DRAM keeps free, and copies its page there. The program goes on while the victim is copied to the
// slow tier, which frees a frame again. A copy is what a core would do: it reads each line from one
// tier and writes it to the other, a few lines at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "kernel/part.h"
#include "kernel/pool.h"
#include "kernel/ring.h"
#include "machine/parameters.h"
#include "tiering/pager.h"

namespace xpsim {

class Mover {
 public:
  /// `resume` gets each packet that was held, when its page is free.
  Mover(Context& context, const TieringParameters& parameters, Tier& dram, Tier& slow,
        std::function<void(Packet&)> resume);

  /// The packet, whose address is one of the tiered memory, has caused the fault.
  void start(const Packet& packet, const Fault& fault);
  /// Keeps the packet if its page is not free, and says so.
  bool holds(Packet& packet);
  void report(Report& report) const;

 private:
  struct Move final : Event, Responder {
    void fire() override { (mover->*next)(*this); }
    void respond(Packet& packet) override { mover->go_on(*this, packet); }

    Mover* mover = nullptr;
    void (Mover::*next)(Move&) = nullptr;
    Request request;
    std::uint64_t page = 0;
    std::optional<Swap> swap;
    bool demoting = false;
    std::uint64_t begun = 0;  ///< Lines of the present copy.
    std::uint64_t ended = 0;
  };

  struct Hold {
    int moves = 0;  ///< A victim may be a page whose promotion has not ended.
    std::vector<Packet*> packets;
  };

  void end_fault(Move& move);
  void remap(Move& move);
  void copy(Move& move);
  void send(Move& move, Command command, std::uint64_t line);
  void go_on(Move& move, Packet& packet);
  void end_copy(Move& move);
  void release(std::uint64_t page);

  Context& context_;
  const TieringParameters& parameters_;
  Tier& dram_;
  Tier& slow_;
  std::function<void(Packet&)> resume_;
  Pool<Move> moves_;
  Ring<Move*> queued_;
  int free_frames_;
  std::unordered_map<std::uint64_t, Hold> holds_;

  Level held_;
  std::uint64_t faults_ = 0;
  std::uint64_t promotions_ = 0;
  std::uint64_t lines_copied_ = 0;
};

}  // namespace xpsim
