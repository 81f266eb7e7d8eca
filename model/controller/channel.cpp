#include "controller/channel.h"

#include <algorithm>
#include <utility>

namespace xpsim {

Channel::Channel(Context& context, Controller& controller, Bus& bus, Media::Watcher watcher)
    : context_(context),
      controller_(controller),
      bus_(bus),
      read_transfer_(context.parameters.bus_time(context.parameters.bus_ddrt_read)),
      write_transfer_(context.parameters.bus_time(context.parameters.bus_ddrt_write)),
      dimm_(context, std::move(watcher)) {}

void Channel::enter_rpq(Packet& packet) {
  rpq_level_.raise(context_.now());
  ++reads_;
  packet.queue = this;
  Time sent = bus_.book(context_.now(), read_transfer_) + read_transfer_;
  if (context_.now() < bus_.writing_dram_until) sent += context_.parameters.bus_mode_switch;
  context_.events.schedule(packet, dimm_.read(packet.address, sent) + context_.round_trip(packet));
}

void Channel::respond(Packet& /*packet*/) {
  rpq_level_.lower(context_.now());
  controller_.admit_reads();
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
                              now + context_.parameters.controller_write_interval);
    wpq_.pop();
    wpq_level_.lower(now);
  }
  if (!wpq_.empty()) context_.events.schedule(drain_, next_write_at_);
  return due;
}

void Channel::drain_wpq() {
  if (send_write()) controller_.admit_writes();
}

Time Channel::idle_latency(Command command) const {
  const Time in_dimm = command == Command::kRead ? read_transfer_ + dimm_.idle_latency() : 0;
  return context_.round_trip(command) + in_dimm;
}

void Channel::report(Report& report, const std::string& name) const {
  const Time now = report.now();
  report.total("pmem.read_bytes", "B", "Read from Optane DIMMs", reads_ * kLineBytes);
  report.total("pmem.write_bytes", "B", "Written to Optane DIMMs", writes_ * kLineBytes);
  report.total(name + ".bytes", "B", "Read from and written to this DIMM",
               (reads_ + writes_) * kLineBytes);
  report.average("rpq.occupancy", "count", "Reads in a DIMM's RPQ", rpq_level_.integral(now));
  report.average("wpq.occupancy", "count", "Writes in a DIMM's WPQ", wpq_level_.integral(now));
  dimm_.report(report);
}

}  // namespace xpsim
