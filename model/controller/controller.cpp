#include "controller/controller.h"

#include <utility>

#include "controller/channel.h"

namespace xpsim {

void Controller::access(Packet& packet, Channel& channel) {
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
    pool_level_.raise(context_.now());
  }
}

bool Controller::has_room(const Channel& channel) const {
  return pool_.empty() && !channel.wpq_full();
}

void Controller::admit_reads() {
  while (!reads_.empty() && !reads_.front().channel->rpq_full()) {
    const Waiting read = take(reads_, context_.parameters.controller_read_disorder);
    read.channel->enter_rpq(*read.packet);
  }
}

void Controller::admit_writes() {
  while (!pool_.empty() && !pool_.front().channel->wpq_full()) {
    const Waiting write = take(pool_, context_.parameters.controller_write_disorder);
    pool_level_.lower(context_.now());
    write.channel->enter_wpq(*write.packet);
  }
  if (pool_.empty()) context_.announce_room();
}

Controller::Waiting Controller::take(Ring<Waiting>& line, double disorder) {
  const Waiting first = line.pop();
  const double rivals = disorder * static_cast<double>(line.size());
  std::swap(line.front(), line[static_cast<std::size_t>(context_.random.uniform() * rivals)]);
  return first;
}

void Controller::report(Report& report) const {
  report.average("pool.occupancy", "count", "Writes that wait for a controller's WPQs",
                 pool_level_.integral(report.now()));
}

}  // namespace xpsim
