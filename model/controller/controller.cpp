#include "controller/controller.h"

#include <utility>

#include "controller/channel.h"

namespace xpsim {

void Controller::access(Packet& packet, Channel& channel) {
  if (!packet.is_read() && !has_room(channel)) waiting_writes_.raise(context_.now());
  if (mesh_.empty() && fits(packet)) {
    accept(packet, channel);
  } else {
    mesh_.push({&packet, &channel});
  }
}

bool Controller::fits(const Packet& packet) const {
  return packet.is_read() || static_cast<int>(pool_.size()) < context_.parameters.controller_pool;
}

void Controller::accept(Packet& packet, Channel& channel) {
  if (packet.is_read()) {
    if (reads_.empty() && !channel.rpq_full()) {
      channel.enter_rpq(packet);
    } else {
      reads_.push({&packet, &channel});
    }
  } else if (has_room(channel)) {
    channel.enter_wpq(packet);
  } else {
    pool_.push({&packet, &channel});
  }
}

bool Controller::has_room(const Channel& channel) const {
  return pool_.empty() && !channel.wpq_full();
}

void Controller::admit_reads() {
  while (!reads_.empty() && !reads_.front().channel->rpq_full()) {
    const Waiting read = reads_.pop();
    read.channel->enter_rpq(*read.packet);
  }
}

void Controller::admit_writes() {
  while (!pool_.empty() && !pool_.front().channel->wpq_full()) {
    const Waiting write = take_from_pool();
    waiting_writes_.lower(context_.now());
    write.channel->enter_wpq(*write.packet);
    while (!mesh_.empty() && fits(*mesh_.front().packet)) {
      const Waiting next = mesh_.pop();
      if (next.packet->is_read()) {
        accept(*next.packet, *next.channel);
      } else {
        pool_.push(next);
      }
    }
  }
  if (pool_.empty()) context_.announce_room();
}

Controller::Waiting Controller::take_from_pool() {
  const Waiting first = pool_.pop();
  const double rivals =
      context_.parameters.controller_write_disorder * static_cast<double>(pool_.size());
  std::swap(pool_.front(), pool_[static_cast<std::size_t>(context_.random.uniform() * rivals)]);
  return first;
}

void Controller::report(Report& report) const {
  report.average("pool.occupancy", "count", "Writes that wait for a controller's WPQs",
                 waiting_writes_.integral(report.now()));
}

}  // namespace xpsim
