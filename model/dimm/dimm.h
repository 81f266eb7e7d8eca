// An Optane DIMM. Its bus moves 64 B lines and its media 256 B XPLines; a buffer for each
// direction bridges the two.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "dimm/media.h"
#include "dimm/read_buffer.h"
#include "dimm/write_buffer.h"
#include "kernel/resource.h"
#include "system/tier.h"

namespace xpsim {

class Dimm {
 public:
  Dimm(Context& context, Media::Watcher watcher)
      : context_(context),
        xpline_bits_(log2_of(context.parameters.dimm_xpline)),
        media_(context, std::move(watcher)),
        read_buffer_(context.parameters, media_, context.random),
        write_buffer_(context, media_) {}

  /// When the data of a read that arrives at `time` leaves the DIMM.
  Time read(std::uint64_t address, Time time) {
    const XpLinePart part = part_of(address);
    time = intake_.book(std::max(time, media_.stalled_until()),
                        context_.parameters.dimm_read_interval);
    if (!write_buffer_.forwards(part)) time = read_buffer_.read(part, time);
    return time + context_.parameters.dimm_latency;
  }

  /// Takes a line, or refuses it and schedules `retry` for when it may have room.
  bool write(std::uint64_t address, Event& retry) {
    if (context_.now() >= media_.stalled_until())
      return write_buffer_.write(part_of(address), retry);
    context_.events.schedule(retry, media_.stalled_until());
    return false;
  }

  void warm(std::uint64_t address) { media_.warm(address >> xpline_bits_); }

  [[nodiscard]] Time idle_latency() const {
    return context_.parameters.dimm_latency + context_.parameters.media_read_latency;
  }

  void report(Report& report) const {
    report.average("dimm.intake_utilisation", "ratio",
                   "Share of time in which a DIMM takes in reads", intake_.busy(report.now()));
    read_buffer_.report(report);
    write_buffer_.report(report);
    media_.report(report);
  }

 private:
  [[nodiscard]] XpLinePart part_of(std::uint64_t address) const {
    const std::uint64_t line = (address & (context_.parameters.dimm_xpline - 1)) / kLineBytes;
    return {address >> xpline_bits_, std::uint64_t{1} << line};
  }

  Context& context_;
  int xpline_bits_;
  Resource intake_;
  Media media_;
  ReadBuffer read_buffer_;
  WriteBuffer write_buffer_;
};

}  // namespace xpsim
