// NAND flash with its translation layer: chips that share channels, a write buffer, and garbage
// collection. It is a design study, and no measurement calibrates it.
//
// A chip does one thing at a time, and serves reads first. A read senses a page and sends its
// sectors over the channel. A write is durable once it is in the buffer, from which any idle chip
// takes a page's worth. To gain the room for that, the chip first goes through some pages of its
// oldest block and copies their valid sectors, and it erases the block at its end.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "kernel/divisor.h"
#include "kernel/habits.h"
#include "kernel/part.h"
#include "kernel/relay.h"
#include "kernel/resource.h"
#include "kernel/seed.h"
#include "machine/parameters.h"

namespace xpsim {

class Flash final : public Tier {
 public:
  /// `cache_line` is that of the cache in front of it, if there is one.
  Flash(Context& context, const FlashParameters& parameters,
        std::optional<std::uint64_t> cache_line, Seed seed);

  /// Takes garbage collection to be in the steady state of the workload's writes to `memory`, of
  /// which this is one of `devices`.
  void assume(const Habits& habits, Location memory, int devices);

  void access(Packet& packet) override;
  [[nodiscard]] std::uint64_t grain() const override { return grain_; }
  /// It always lies behind a link.
  [[nodiscard]] bool has_room(std::uint64_t /*address*/) const override { return false; }
  void warm(const Request& /*request*/) override {}
  [[nodiscard]] Time idle_latency(const Request& request) const override;
  void report(Report& report) const override;

 private:
  static constexpr std::uint64_t kNoPage = ~std::uint64_t{0};

  struct Chip final : Event {
    void fire() override { (flash->*next)(*this); }

    Flash* flash = nullptr;
    void (Flash::*next)(Chip&) = nullptr;
    Resource* channel = nullptr;
    bool busy = false;
    Ring<std::pair<std::uint64_t, Event*>> reads;  ///< Their pages, and what waits for them.
    std::uint64_t sensed = kNoPage;                ///< The page in its register.
    Event* reader = nullptr;
    int sending = 0;  ///< Sectors.

    bool has_page = false;  ///< It has taken a page's worth from the buffer.
    int pages_left = 0;     ///< Of the block that it cleans.
    Time erasing = 0;       ///< What is left of an erase.
    int room = 0;           ///< Sectors that cleaning has gained.
    int moving = 0;         ///< Valid sectors that it has read and not yet programmed.
  };

  // A request's steps.
  void read(Job& job);
  void write(Job& job);
  void enter_buffer(Job& job);
  void answer(Job& job);

  // A chip's steps. Each of the first three starts something, and names the step that follows it.
  void sense(Chip& chip, int sectors, std::uint64_t page);
  void program(Chip& chip, void (Flash::*next)(Chip&));
  void after(Time time, Chip& chip, void (Flash::*next)(Chip&));
  void send(Chip& chip);
  void free_buffer(Chip& chip);
  void choose(Chip& chip);
  /// Returns whether it has started something.
  bool go_on_writing(Chip& chip);
  void hand_out_pages();

  [[nodiscard]] Time transfer_time(int sectors) const;
  [[nodiscard]] double spare_bytes() const { return double(capacity()) * parameters_.spare; }

  Context& context_;
  FlashParameters parameters_;
  /// It is then in use whenever the cache is, which reports right before it.
  bool behind_cache_;
  std::uint64_t line_;  ///< What a write replaces.
  std::uint64_t grain_;
  int request_sectors_;
  int page_sectors_;
  Random random_;
  double valid_;  ///< The share of a block's sectors that cleaning has to copy.
  std::vector<Resource> channels_;
  std::deque<Chip> chips_;
  Divisor chip_count_;
  std::size_t next_writer_ = 0;
  Ring<Event*> awaiting_buffer_;
  int buffer_room_;    ///< In sectors.
  int unclaimed_ = 0;  ///< Sectors of the buffer that no chip has taken yet.
  Relay<Flash> relay_{context_, *this};

  Level busy_chips_;
  Level waiting_writes_;
  std::uint64_t senses_ = 0;
  std::uint64_t read_sectors_ = 0;
  std::uint64_t written_sectors_ = 0;
  std::uint64_t programs_ = 0;
  std::uint64_t copied_pages_ = 0;
  std::uint64_t erases_ = 0;
};

}  // namespace xpsim
