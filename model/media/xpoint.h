// The 3D XPoint media of a DIMM. Its banks work in parallel, but share its channels and a power
// budget, which pace them. Reads and writes wait for that pace in a queue each, and a scheduler
// says which queue goes next.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "kernel/chosen.h"
#include "kernel/divisor.h"
#include "kernel/part.h"
#include "kernel/resource.h"
#include "kernel/ring.h"
#include "machine/parameters.h"
#include "media/ait.h"
#include "media/hot_xplines.h"
#include "media/wear.h"

namespace xpsim {

/// A read or write of one XPLine. It belongs to the buffer that asks for it.
struct MediaAccess {
  enum class Kind : std::uint8_t { kRead, kWrite, kPartialWrite };

  virtual ~MediaAccess() = default;
  /// The media has begun it, and will have ended it at that time.
  virtual void ends_at(Time time) = 0;

  Kind kind = Kind::kRead;
  std::uint64_t xpline = 0;
  Time arrives_at = 0;
};

class XPoint final : public Part {
 public:
  /// `name` is that of its DIMM in the counters.
  XPoint(Context& context, const XPointParameters& parameters, Ait& ait, Wear& wear,
         const Geometry& geometry, Seed seed, Locator locate, std::string name);

  void access(MediaAccess& access);
  /// The XPLine has begun its way here, so a read of it has to wait.
  void expect_write(std::uint64_t xpline) {
    expect(xpline);
    unsettle(xpline, context_.now() + write_.bank);
  }
  /// See Ait::expect().
  [[gnu::always_inline]] void expect(std::uint64_t xpline) const {
    ait_.expect(xpline >> block_bits_);
  }

  void warm(std::uint64_t xpline) { ait_.translate(xpline >> block_bits_, 0); }
  [[nodiscard]] Time stalled_until() const { return wear_.stalled_until(); }
  [[nodiscard]] Time idle_latency() const { return read_latency_; }
  /// How many writes it takes at once.
  [[nodiscard]] int write_slots() const { return parameters_.write_slots; }
  void report(Report& report) const override;

 private:
  /// The time for which an access holds each thing that it needs.
  struct Cost {
    Time power;  ///< The time in which the power budget supplies the access's energy.
    Time channels;
    Time bank;
  };

  /// Cells that have just been written cannot be read reliably for a while.
  struct Written {
    std::uint64_t xpline = 0;
    Time settled_at = 0;
  };

  /// The nanojoules of one access.
  [[nodiscard]] double energy(double nanojoules_per_byte) const;
  /// What a time that is stated for the reference XPLine is for this one, whose data moves at
  /// `rate`.
  [[nodiscard]] Time scaled(Time time, double rate) const;
  [[nodiscard]] Cost cost(double nanojoules_per_byte, double rate, Time bank) const;
  [[nodiscard]] Time free_at() const { return std::max(power_.free_at(), channels_.free_at()); }
  void serve_next();
  void serve(MediaAccess& access);
  /// These return when the access has ended.
  Time read(const MediaAccess& access, Time time);
  Time write(const MediaAccess& access, Time time);
  /// When the access starts in its bank.
  Time start(std::uint64_t xpline, Time time, const Cost& cost);
  void unsettle(std::uint64_t xpline, Time written_at);
  void report_costs(Report& report) const;
  [[nodiscard]] Wearing wearing(std::uint64_t writes) const;
  Written& written(std::uint64_t xpline) {
    return written_[scale(xpline * kGoldenRatio, written_.size())];
  }

  Context& context_;
  XPointParameters parameters_;
  Ait& ait_;
  Wear& wear_;
  Locator locate_;
  std::string name_;
  std::uint64_t xplines_;
  int block_bits_;  ///< The log2 of the XPLines in a 4 KiB block.
  Time read_latency_;
  Cost read_;
  Cost write_;
  Resource power_;
  Resource channels_;
  std::vector<Resource> banks_;
  Divisor bank_count_;
  std::array<Written, 512> written_{};

  Chosen<MediaScheduler> scheduler_;
  Ring<MediaAccess*> waiting_reads_;
  Ring<MediaAccess*> waiting_writes_;
  bool writing_ = false;  ///< Whether the last access was a write.
  int in_a_row_ = 0;
  Alarm<XPoint, &XPoint::serve_next> next_{*this};

  HotXpLines hot_;
  Time read_wait_ = 0;
  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
  std::uint64_t merges_ = 0;
  std::uint64_t unsettled_reads_ = 0;
};

}  // namespace xpsim
