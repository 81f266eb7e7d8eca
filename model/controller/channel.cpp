#include "controller/channel.h"

#include <algorithm>
#include <utility>

namespace xpsim {

Channel::Channel(Context& context, const ChannelParameters& parameters, Feeder& feeder, Bus& bus,
                 Dimm& dimm, int number, std::string name)
    : context_(context),
      parameters_(parameters),
      feeder_(feeder),
      bus_(bus),
      dimm_(dimm),
      number_(number),
      name_(std::move(name)),
      read_transfer_(bus.time_of(parameters.ddrt_read)),
      write_transfer_(bus.time_of(parameters.ddrt_write)) {}

void Channel::enter_rpq(Packet& packet) {
  rpq_level_.raise(context_.now());
  if (rpq_full()) rpq_full_.raise(context_.now());
  ++reads_;
  packet.queue = this;
  const Time sent =
      bus_.book(context_.now(), read_transfer_) + read_transfer_ + bus_.switch_time(context_.now());
  dimm_.read(packet, sent);
}

void Channel::respond(Packet& /*packet*/) {
  if (rpq_full()) rpq_full_.lower(context_.now());
  rpq_level_.lower(context_.now());
  feeder_.admit_reads();
}

void Channel::enter_wpq(Packet& packet) {
  wpq_.push(packet.address);
  wpq_level_.raise(context_.now());
  ++writes_;
  context_.events.schedule(packet, context_.now() + context_.round_trip(packet));
  if (!dimm_full_ && !drain_.scheduled()) send_write();
}

bool Channel::send_write() {
  const Time now = context_.now();
  const bool due = now >= next_write_at_;
  if (due) {
    dimm_full_ = !dimm_.write(wpq_.front(), drain_);
    if (dimm_full_) return false;
    next_write_at_ = std::max(bus_.book(now, write_transfer_) + write_transfer_,
                              now + parameters_.write_interval);
    wpq_.pop();
    wpq_level_.lower(now);
  }
  if (!wpq_.empty()) context_.events.schedule(drain_, next_write_at_);
  return due;
}

void Channel::drain_wpq() {
  if (send_write()) feeder_.admit_writes();
}

Time Channel::idle_latency(Command command) const {
  const Time in_dimm = command == Command::kRead ? read_transfer_ + dimm_.idle_latency() : 0;
  return context_.round_trip(command) + in_dimm;
}

void Channel::report(Report& report) const {
  const Time now = report.now();
  report.total("pmem.read_bytes", "B", "Read from Optane DIMMs", reads_ * kLineBytes);
  report.total("pmem.write_bytes", "B", "Written to Optane DIMMs", writes_ * kLineBytes);
  report.total(name_ + ".bytes", "B", "Read from and written to this DIMM",
               (reads_ + writes_) * kLineBytes);
  report.average("rpq.occupancy", "count", "Reads in a DIMM's RPQ", rpq_level_.integral(now));
  report.average("wpq.occupancy", "count", "Writes in a DIMM's WPQ", wpq_level_.integral(now));
  report.average("rpq.full", "ratio", "Share of time in which a DIMM's RPQ is full",
                 rpq_full_.integral(now));
  report.average("wpq.drain_utilisation", "ratio",
                 "Share of its highest rate at which a WPQ drains",
                 static_cast<Time>(writes_) * parameters_.write_interval);
  bus_.report_lines(report, reads_ + writes_);
  report.backlog("the WPQs", wpq_level_.value(), writes_);
}

}  // namespace xpsim
