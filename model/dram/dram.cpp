#include "dram/dram.h"

#include <algorithm>

namespace xpsim {
namespace {

constexpr std::uint64_t kInterleaveBytes = 256;

}  // namespace

Dram::Dram(Context& context, std::vector<Bus>& buses)
    : context_(context),
      buses_(buses),
      channels_(buses.size()),
      read_transfer_(context.parameters.bus_time(context.parameters.dram_read_transfers)),
      write_transfer_(context.parameters.bus_time(context.parameters.dram_write_transfers)),
      row_bits_(log2_of(context.parameters.dram_row)),
      banks_(buses.size() * context.parameters.dram_banks),
      refresh_offset_(context.parameters.dram_refresh_interval /
                      static_cast<Time>(buses.size() + 1)) {}

void Dram::access(Packet& packet) {
  const Parameters& parameters = context_.parameters;
  const Time now = context_.now();
  // Upper address bits rotate the channels, so that strides spread over them.
  const std::uint64_t block = packet.address / kInterleaveBytes;
  const std::uint64_t row = (block / channels_ * kInterleaveBytes) >> row_bits_;
  const std::size_t channel = (block + (scramble(row) >> 32)) % channels_;
  const Time transfer = packet.is_read() ? read_transfer_ : write_transfer_;
  const auto hold = static_cast<Time>(parameters.dram_alias_hold * static_cast<double>(transfer));
  const Time start = std::max({open(channel, row), buses_[channel].book(now, transfer),
                               aliases_[packet.address % kPageBytes / kLineBytes].book(now, hold)});

  Time done = 0;
  if (packet.is_read()) {
    ++reads_;
    done = start + transfer + parameters.dram_latency;
  } else {
    // The write enters the WPQ once no more than a queueful is ahead of it.
    ++writes_;
    buses_[channel].writing_dram_until = now + parameters.dram_row_cycle;
    done = std::max(now, start - parameters.dram_wpq * transfer);
  }
  context_.events.schedule(packet, done + context_.round_trip(packet));
}

Time Dram::open(std::size_t channel, std::uint64_t row) {
  const Parameters& parameters = context_.parameters;
  Bank& bank =
      banks_[channel * parameters.dram_banks + scale(row * kGoldenRatio, parameters.dram_banks)];
  const Time phase = (context_.now() + refresh_offset_ * static_cast<Time>(channel + 1)) %
                     parameters.dram_refresh_interval;
  const Time time = context_.now() + std::max<Time>(0, parameters.dram_refresh - phase);
  if (bank.row != row) {
    ++row_misses_;
    bank.row = row;
    bank.opened_at = bank.cycle.book(time, parameters.dram_row_cycle) + parameters.dram_row_miss;
  }
  return std::max(time, bank.opened_at);
}

Time Dram::idle_latency(const Request& request) const {
  const Parameters& parameters = context_.parameters;
  const Time read = parameters.dram_row_miss + read_transfer_ + parameters.dram_latency;
  return context_.round_trip(request.command) + (request.command == Command::kRead ? read : 0);
}

void Dram::report(Report& report) const {
  report.total("dram.read_bytes", "B", "Read from DRAM", reads_ * kLineBytes);
  report.total("dram.write_bytes", "B", "Written to DRAM", writes_ * kLineBytes);
  report.total("dram.row_misses", "count", "DRAM accesses that open a row", row_misses_);
}

}  // namespace xpsim
