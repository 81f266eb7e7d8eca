#include "media/dram.h"

#include <algorithm>
#include <utility>

namespace xpsim {
namespace {

constexpr std::uint64_t kInterleaveBytes = 256;

}  // namespace

Dram::Dram(Context& context, const DramParameters& parameters, std::vector<Bus*> buses,
           std::uint64_t capacity)
    : Tier(capacity, /*persistent=*/false),
      context_(context),
      parameters_(parameters),
      buses_(std::move(buses)),
      channels_(buses_.size()),
      read_transfer_(buses_.front()->time_of(parameters.read_transfers)),
      write_transfer_(buses_.front()->time_of(parameters.write_transfers)),
      row_bits_(log2_of(parameters.row)),
      banks_(buses_.size() * parameters.banks),
      closing_(parameters.row_hits_first ? banks_.size() : 0),
      refresh_offset_(parameters.refresh_interval / static_cast<Time>(buses_.size() + 1)) {}

void Dram::access(Packet& packet) {
  const Time now = context_.now();
  // Upper address bits rotate the channels, so that strides spread over them.
  const std::uint64_t block = packet.address / kInterleaveBytes;
  const std::uint64_t row = (block / channels_ * kInterleaveBytes) >> row_bits_;
  const std::size_t channel = (block + (scramble(row) >> 32)) % channels_;
  const Time transfer = packet.is_read() ? read_transfer_ : write_transfer_;
  const auto hold = static_cast<Time>(parameters_.alias_hold * static_cast<double>(transfer));
  const Time start = std::max({open(channel, row), buses_[channel]->book(now, transfer),
                               aliases_[packet.address % kPageBytes / kLineBytes].book(now, hold)});

  Time done = 0;
  if (packet.is_read()) {
    ++reads_;
    done = start + transfer + parameters_.latency;
  } else {
    // The write enters the WPQ once no more than a queueful is ahead of it.
    ++writes_;
    buses_[channel]->write_dram(now);
    done = std::max(now, start - parameters_.wpq * transfer);
  }
  packet.reach("wait for DRAM", now);
  if (packet.is_read()) packet.reach("DRAM read", start);
  context_.events.schedule(packet, done + context_.round_trip(packet));
}

Time Dram::open(std::size_t channel, std::uint64_t row) {
  const std::size_t number =
      channel * parameters_.banks + scale(row * kGoldenRatio, parameters_.banks);
  Bank& bank = banks_[number];
  const Time phase = (context_.now() + refresh_offset_ * static_cast<Time>(channel + 1)) %
                     parameters_.refresh_interval;
  const Time time = context_.now() + std::max<Time>(0, parameters_.refresh - phase);
  if (bank.row == row) return std::max(time, bank.opened_at);
  if (parameters_.row_hits_first) {
    if (const auto opens = still_open(closing_[number], row, time)) return std::max(time, *opens);
  }
  ++row_misses_;
  const Time turn = bank.cycle.book(time, parameters_.row_cycle);
  if (parameters_.row_hits_first) closing_[number].push_back({bank.row, bank.opened_at, turn});
  bank.row = row;
  return bank.opened_at = turn + parameters_.row_miss;
}

std::optional<Time> Dram::still_open(std::vector<Closing>& rows, std::uint64_t row, Time time) {
  const auto is_open = [time](const Closing& each) { return each.closes_at > time; };
  rows.erase(rows.begin(), std::find_if(rows.begin(), rows.end(), is_open));
  for (const Closing& each : rows) {
    if (each.row == row) return each.opened_at;
  }
  return std::nullopt;
}

Time Dram::idle_latency(const Request& request) const {
  const Time read = parameters_.row_miss + read_transfer_ + parameters_.latency;
  return context_.round_trip(request.command) + (request.command == Command::kRead ? read : 0);
}

void Dram::report(Report& report) const {
  report.total("dram.read_bytes", "B", "Read from DRAM", reads_ * kLineBytes);
  report.total("dram.write_bytes", "B", "Written to DRAM", writes_ * kLineBytes);
  report.total("dram.row_misses", "count", "DRAM accesses that open a row", row_misses_);
  report_energy(report);
  Time busy = 0;
  for (const Bank& bank : banks_) busy += bank.cycle.busy(report.now());
  report.average("dram.bank_utilisation", "ratio", "Share of the DRAM's banks that open a row",
                 busy / static_cast<Time>(banks_.size()));
  std::int64_t waiting = 0;
  for (const Bus* bus : buses_) waiting += std::max<Time>(0, bus->free_at() - report.now());
  report.backlog("the DRAM's queues", waiting / write_transfer_, reads_ + writes_);
}

void Dram::report_energy(Report& report) const {
  report.energy("dram", "Spent on reading, writing and opening DRAM's rows",
                static_cast<double>(reads_ * kLineBytes) * parameters_.read_energy +
                    static_cast<double>(writes_ * kLineBytes) * parameters_.write_energy +
                    static_cast<double>(row_misses_) * parameters_.row_energy);
  buses_.front()->report_lines(report, reads_ + writes_);
  report.start_memory(reads_ + writes_);
  report.idle_power("dram", "Spent on DRAM's standby and refresh",
                    parameters_.idle_power * static_cast<double>(capacity()) / kGiB);
}

}  // namespace xpsim
