// An Optane DIMM. Its bus moves 64 B lines and its media 256 B XPLines; a buffer for each
// direction bridges the two.
#pragma once

#include <algorithm>
#include <cstdint>

#include "dimm/read_buffer.h"
#include "dimm/write_buffer.h"
#include "kernel/part.h"
#include "kernel/resource.h"
#include "media/xpoint.h"

namespace xpsim {

class Dimm final : public Part {
 public:
  Dimm(Context& context, const DimmParameters& parameters, XPoint& media, const Geometry& geometry,
       Seed seed)
      : context_(context),
        latency_(parameters.latency),
        forward_latency_(parameters.forward_latency),
        read_interval_(parameters.read_interval),
        line_bits_(log2_of(geometry.xpline_lines)),
        media_(media),
        read_buffer_(context, parameters, media, geometry, seed.of("read_buffer")),
        write_buffer_(context, parameters, media, geometry, seed.of("write_buffer")) {}

  /// Takes a read that arrives at `time`, and answers it once it has the line.
  void read(Packet& packet, Time time) {
    const XpLinePart part = part_of(packet.address);
    media_.expect(part.xpline);
    packet.arrives_at = intake_.book(std::max(time, media_.stalled_until()), read_interval_);
    if (write_buffer_.forwards(part)) {
      packet.reach("write buffer", packet.arrives_at);
      return read_buffer_.answer(packet, packet.arrives_at + forward_latency_);
    }
    read_buffer_.read(part, packet);
  }

  /// Takes a line, or refuses it and schedules `retry` for when it may have room.
  bool write(std::uint64_t address, Event& retry) {
    if (context_.now() >= media_.stalled_until()) {
      read_buffer_.drop(part_of(address));
      return write_buffer_.write(part_of(address), retry);
    }
    context_.events.schedule(retry, media_.stalled_until());
    return false;
  }

  [[nodiscard]] XpLinePart part_of(std::uint64_t address) const {
    const std::uint64_t line = address / kLineBytes;
    return {line >> line_bits_, static_cast<int>(line & ((1U << line_bits_) - 1))};
  }

  void warm(std::uint64_t address) { media_.warm(part_of(address).xpline); }
  [[nodiscard]] Time idle_latency() const { return latency_ + media_.idle_latency(); }

  void report(Report& report) const override {
    report.average("dimm.intake_utilisation", "ratio",
                   "Share of time in which a DIMM takes in reads", intake_.busy(report.now()));
    read_buffer_.report(report);
    write_buffer_.report(report);
  }

 private:
  Context& context_;
  Time latency_;
  Time forward_latency_;
  Time read_interval_;
  int line_bits_;  ///< The log2 of the lines in an XPLine.
  XPoint& media_;
  Resource intake_;
  ReadBuffer read_buffer_;
  WriteBuffer write_buffer_;
};

}  // namespace xpsim
