// A hardware thread's out-of-order window. Instructions enter it in program order and retire in
// program order. Loads start as soon as they have their address and a fill buffer; stores, flushes
// and fences go to the store buffer when they retire.
//
// Loads that found no fill buffer are replayed in short runs from random places, so a thread reads
// parts of several XPLines at once.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "cpu/core.h"
#include "cpu/program.h"
#include "cpu/store_buffer.h"
#include "kernel/ring.h"

namespace xpsim {

class Thread final : public Sibling {
 public:
  Thread(Context& context, Core& core, Program& program, Seed seed);

  void run() override;
  void commit_stores() override {
    if (!stores_.empty()) wake_at(stores_.commit());
  }
  /// Has run() called at `time`, or earlier.
  void wake_at(Time time);

  void receive(Waiter& waiter) override { finish(static_cast<Slot&>(waiter), context_.now()); }
  void write_is_durable() override { stores_.write_is_durable(); }

  Core& core() { return core_; }
  [[nodiscard]] Time finished_at() const { return finished_at_; }
  void report(Report& report) const;

 private:
  /// One memory instruction.
  struct Slot : Waiter {
    Line line = 0;
    double position = 0;  ///< Instructions up to and including this one.
    /// When it can start. A load may be started earlier (see kRunAhead); this then becomes the
    /// time by which it was early, which is added to its end.
    Time ready_at = 0;
    Time done_at = 0;       ///< When it ends, and later when it retired. kNever while a load waits.
    Time address_time = 0;  ///< From the data of the load that it depends on to its address.
    std::uint32_t site = 0;
    std::uint32_t load = 0;
    Op op = Op::kLoad;
    std::uint16_t spills = 0;
  };

  /// A load of one or more lines. It lists the lines of later loads that wait for its data.
  struct Load {
    std::uint32_t pending = 0;
    Slot* first_dependent = nullptr;
    Slot* last_dependent = nullptr;
    Time done_at = 0;
  };

  struct Wakeup final : Event {
    void fire() override;
    Thread* thread = nullptr;
  };

  Slot& slot(std::uint64_t number) { return window_[number & slot_mask_]; }
  Load& load(std::uint32_t number) { return loads_[number & slot_mask_]; }

  void share_core();
  bool dispatch();
  bool fetch();
  void next_line(float instructions);
  bool make_room();
  [[nodiscard]] bool has_store_entries(std::uint64_t needed) const;
  bool serialise();
  void blame(Time until);
  [[nodiscard]] std::uint32_t obstacle(bool stores_first);
  void enter_window();
  void start_loads();
  void start(Slot& slot);
  void finish(Slot& slot, Time time);
  void retire();

  Context& context_;
  const CpuParameters& parameters_;
  Random random_;
  Core& core_;
  Program& program_;

  // This thread's share of the core.
  int sharers_ = 0;
  double window_instructions_ = 0;
  std::uint64_t window_slots_ = 0;
  std::uint64_t store_entries_ = 0;
  double instruction_time_ = 0;

  // The next instruction.
  Access access_;
  Line line_ = 0;
  std::uint32_t lines_left_ = 0;
  double position_ = 0;
  Time front_ = 0;  ///< When it can enter the window.
  Time address_time_ = 0;
  Time explained_ = 0;          ///< Up to here, time went into work or has been blamed on a site.
  std::uint32_t obstacle_ = 0;  ///< The site that holds it up.
  bool ended_ = false;
  Time finished_at_ = kNever;

  // Slots are numbered for ever: oldest_ <= retired_ <= dispatched_.
  std::uint64_t slot_mask_;
  std::vector<Slot> window_;
  std::uint64_t oldest_ = 0;
  std::uint64_t retired_ = 0;
  std::uint64_t dispatched_ = 0;
  Time retired_at_ = 0;

  std::vector<Load> loads_;
  std::uint32_t last_load_ = 0;
  Ring<Slot*> ready_;
  std::size_t blocked_ = 0;   ///< The oldest of ready_, which have been refused a fill buffer.
  std::size_t replayed_ = 0;  ///< Where in ready_ the last load was.

  StoreBuffer stores_;
  std::uint64_t stores_dispatched_ = 0;
  int window_fences_ = 0;  ///< The sfences that have not retired.
  float spills_ = 0;       ///< Before the next instruction. What is less than one is carried on.

  std::deque<Wakeup> wakeups_;
  Time next_wakeup_ = kNever;
  Time busy_ = 0;
};

}  // namespace xpsim
