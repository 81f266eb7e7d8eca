// DRAM as a write-back cache of a slower memory: a socket's DRAM in Memory Mode, or a CXL device's.
//
// A miss fetches its whole line, even for a write, and fills DRAM with it. It writes the line that
// it replaces back if that is dirty. A request holds a tracker until all of that is under way.
//
// The default values are Memory Mode: direct-mapped, with 64 B lines that are stored with their
// tags, so that even a write starts with a read of DRAM. The direct mapping is published; the rest
// is a hypothesis, and no measurement calibrates it.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "dram_cache/fetches.h"
#include "dram_cache/tags.h"
#include "kernel/chosen.h"
#include "kernel/part.h"
#include "kernel/relay.h"
#include "machine/parameters.h"

namespace xpsim {

class DramCache final : public Tier {
 public:
  /// Where a cache sits, if that is in a CXL device.
  struct InDevice {
    bool battery = false;  ///< It can write its dirty lines back after a loss of power.
    std::uint64_t devices = 1;
    Locator locate = {};
  };

  /// Whether these values leave the cache organised as in Memory Mode.
  static bool is_memory_modes(const DramCacheParameters& parameters) {
    return parameters.line == kLineBytes && parameters.ways == 1 && parameters.tags_in_dram &&
           parameters.prefetcher.type->name == "none";
  }

  DramCache(Context& context, const DramCacheParameters& parameters, Tier& dram, Tier& media,
            const InDevice& place, Seed seed);

  void assume(const Habits& habits) { tags_->assume(habits); }
  void assume(const History& history) {
    if (as_memory_mode_) tags_->assume(history);
  }

  void access(Packet& packet) override;
  /// A write is as durable here as it will get, so none is refused for that.
  [[nodiscard]] bool has_room(std::uint64_t /*address*/) const override { return true; }
  void warm(const Request& request) override { media_.warm(request); }
  /// Of a hit.
  [[nodiscard]] Time idle_latency(const Request& request) const override;
  void report(Report& report) const override;

 private:
  /// Where in DRAM the job's 64 B are.
  [[nodiscard]] std::uint64_t frame_of(const Job& job) const {
    return job.way * period_ + job.request.address % period_;
  }

  void read_tag(Job& job);
  void compare(Job& job);
  void use_dram(Job& job);
  void answer(Job& job);
  void replace(Job& job, const Tags::Outcome& outcome);
  void fill(Job& job);
  void prefetch(const Request& demand, const Tags::Outcome& outcome);
  void start_prefetch(Job& job);
  /// Reads or writes the line with that address, in as few packets as the tier allows.
  void move_line(Tier& tier, Command command, std::uint64_t address, Job& job,
                 Relay<DramCache>::Step step);

  Context& context_;
  DramCacheParameters parameters_;
  Tier& dram_;
  Tier& media_;
  std::uint64_t period_;  ///< The bytes of one way.
  /// The read of a tag brings the data too.
  bool reads_with_tag_;
  /// It has Memory Mode's own organisation, in which a line counts as present from its miss on.
  bool as_memory_mode_;
  std::unique_ptr<Tags> tags_;
  Chosen<DimmPrefetcher> prefetcher_;
  std::vector<std::uint64_t> wanted_;
  Fetches fetches_;
  Credits trackers_;
  Relay<DramCache> relay_{context_, *this};

  std::uint64_t hits_ = 0;
  std::uint64_t late_hits_ = 0;
  std::uint64_t misses_ = 0;
  std::uint64_t conflicts_ = 0;
  std::uint64_t fills_ = 0;
  std::uint64_t write_backs_ = 0;
  std::uint64_t prefetches_ = 0;
  std::uint64_t prefetch_hits_ = 0;
};

}  // namespace xpsim
