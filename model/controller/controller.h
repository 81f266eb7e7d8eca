// A memory controller, with the requests that wait in the mesh for its channels' queues.
//
// Reads wait in one line, so a read for a full RPQ holds up those for the other DIMMs. Writes wait
// in a pool, from which the scheduler picks. Room for both is limited: whatever finds none stands
// in the way of later requests, also of those for DRAM.
#pragma once

#include <vector>

#include "controller/channel.h"
#include "kernel/chosen.h"
#include "kernel/part.h"
#include "kernel/ring.h"

namespace xpsim {

class Controller final : public Part, public Channel::Feeder, private WriteQueue {
 public:
  Controller(Context& context, const ControllerParameters& parameters, const Geometry& geometry,
             Seed seed)
      : context_(context),
        pool_size_(parameters.pool),
        read_pool_(parameters.read_pool),
        read_disorder_(parameters.read_disorder),
        random_(seed.of("reads").stream()),
        scheduler_(parameters.scheduler, geometry, seed) {}

  void attach(const Channel& channel) { channels_.push_back(&channel); }

  void access(Packet& packet, Channel& channel);
  /// A request for DRAM, which waits here only if others wait before it.
  void pass(Packet& packet, Tier& dram);
  /// Whether a write would enter the channel's WPQ at once.
  [[nodiscard]] bool has_room(const Channel& channel) const {
    return pool_.empty() && !channel.wpq_full();
  }

  void admit_reads() override;
  void admit_writes() override;
  void report(Report& report) const override;

 private:
  struct Waiting {
    Packet* packet;
    Channel* channel;  ///< Null for DRAM.
  };

  struct DramRead {
    Packet* packet;
    std::uint64_t turn;  ///< It goes on once so many reads have been admitted.
  };

  [[nodiscard]] bool fits(const Waiting& waiting) const {
    return waiting.packet->is_read() || waiting.channel == nullptr || pool_.size() < pool_size_;
  }
  void hold_up(const Waiting& waiting);
  void accept(const Waiting& waiting);
  [[nodiscard]] bool may_read(const Waiting& read);
  void drain_reads();
  /// The place in the pool that the scheduler picks, or kWait.
  std::size_t pick();

  // The pool as the scheduler sees it.
  [[nodiscard]] std::size_t size() const override { return pool_.size(); }
  WaitingWrite operator[](std::size_t place) const override;
  [[nodiscard]] bool has_room(std::size_t place) const override;
  void swap(std::size_t one, std::size_t other) override;
  [[nodiscard]] Time now() const override { return context_.now(); }
  [[nodiscard]] std::size_t reads() const override { return reads_.size(); }
  [[nodiscard]] std::size_t checked(std::size_t place) const {
    if (place >= pool_.size()) reject_place(place);
    return place;
  }
  [[noreturn]] void reject_place(std::size_t place) const;

  Context& context_;
  std::size_t pool_size_;
  std::size_t read_pool_;
  double read_disorder_;
  Random random_;
  Chosen<Scheduler> scheduler_;
  std::vector<const Channel*> channels_;
  Tier* dram_ = nullptr;
  Ring<Waiting> mesh_;  ///< In order, behind a write that found the pool full.
  Ring<Waiting> reads_;
  std::uint64_t reads_admitted_ = 0;  ///< From that line.
  Ring<DramRead> dram_reads_;
  Ring<Waiting> pool_;
  Level waiting_writes_;
};

}  // namespace xpsim
