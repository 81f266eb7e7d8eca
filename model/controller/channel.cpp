#include "controller/channel.h"

#include <utility>

namespace xpsim {

Channel::Channel(Context& context, Resource& bus, Media::Watcher watcher)
    : context_(context),
      bus_(bus),
      read_transfer_(context.parameters.bus_time(context.parameters.bus_ddrt_read)),
      write_transfer_(context.parameters.bus_time(context.parameters.bus_ddrt_write)),
      dimm_(context, std::move(watcher)) {}

void Channel::access(Packet& packet) {
  if (packet.is_read()) {
    if (rpq_level_.value() < context_.parameters.controller_rpq) {
      enter_rpq(packet);
    } else {
      waiting_reads_.push(&packet);
    }
  } else if (has_room()) {
    enter_wpq(packet);
    if (!dimm_full_ && !drain_.scheduled()) drain_wpq();
  } else {
    pool_.push(&packet);
    pool_level_.raise(context_.now());
  }
}

bool Channel::has_room() const { return wpq_level_.value() < context_.parameters.controller_wpq; }

void Channel::enter_rpq(Packet& packet) {
  rpq_level_.raise(context_.now());
  ++reads_;
  packet.queue = this;
  const Time sent = bus_.book(context_.now(), read_transfer_) + read_transfer_;
  context_.events.schedule(packet, dimm_.read(packet.address, sent) + context_.round_trip(packet));
}

void Channel::respond(Packet& /*packet*/) {
  rpq_level_.lower(context_.now());
  if (!waiting_reads_.empty()) enter_rpq(*waiting_reads_.pop());
}

void Channel::enter_wpq(Packet& packet) {
  wpq_.push(packet.address);
  wpq_level_.raise(context_.now());
  ++writes_;
  context_.events.schedule(packet, context_.now() + context_.round_trip(packet));
}

void Channel::drain_wpq() {
  const Time now = context_.now();
  if (now >= next_write_at_) {
    dimm_full_ = !dimm_.write(wpq_.front(), drain_);
    if (dimm_full_) return;
    next_write_at_ = bus_.book(now, write_transfer_) + write_transfer_;
    wpq_.pop();
    wpq_level_.lower(now);
    if (pool_.empty()) {
      context_.announce_room();
    } else {
      enter_wpq(take_from_pool());
    }
  }
  if (!wpq_.empty()) context_.events.schedule(drain_, next_write_at_);
}

Packet& Channel::take_from_pool() {
  const double rivals =
      context_.parameters.controller_write_disorder * static_cast<double>(pool_.size());
  std::swap(pool_.front(), pool_[static_cast<std::size_t>(context_.random.uniform() * rivals)]);
  pool_level_.lower(context_.now());
  return *pool_.pop();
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
  report.average("pool.occupancy", "count", "Writes that wait for a DIMM's WPQ",
                 pool_level_.integral(now));
  dimm_.report(report);
}

}  // namespace xpsim
