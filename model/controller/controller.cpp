#include "controller/controller.h"

#include <algorithm>
#include <string>
#include <utility>

namespace xpsim {

void Controller::access(Packet& packet, Channel& channel) {
  const bool write = !packet.is_read();
  if (write && has_room(channel)) return channel.enter_wpq(packet);
  if (write) waiting_writes_.raise(now());
  if (!mesh_.empty() || !fits(packet)) {
    mesh_.push({&packet, &channel});
  } else if (write) {
    pool_.push({&packet, &channel});
    // The scheduler may let it pass the writes that wait for other DIMMs.
    if (!channel.wpq_full()) admit_writes();
  } else {
    accept_read({&packet, &channel});
  }
}

void Controller::accept_read(const Waiting& read) {
  if (reads_.empty() && !read.channel->rpq_full()) {
    read.channel->enter_rpq(*read.packet);
  } else {
    reads_.push(read);
  }
}

void Controller::admit_reads() {
  while (!reads_.empty() && !reads_.front().channel->rpq_full()) {
    const Waiting read = reads_.pop();
    read.channel->enter_rpq(*read.packet);
  }
}

void Controller::admit_writes() {
  while (!pool_.empty()) {
    const std::size_t place = pick();
    if (place == Scheduler::kWait) return;
    const Waiting write = pool_.take(place);
    waiting_writes_.lower(now());
    write.channel->enter_wpq(*write.packet);
    while (!mesh_.empty() && fits(*mesh_.front().packet)) {
      const Waiting next = mesh_.pop();
      if (next.packet->is_read()) {
        accept_read(next);
      } else {
        pool_.push(next);
      }
    }
  }
  context_.announce_room();
}

std::size_t Controller::pick() {
  const std::size_t place = scheduler_.ask(&Scheduler::pick, static_cast<WriteQueue&>(*this));
  if (place == Scheduler::kWait) {
    if (std::all_of(channels_.begin(), channels_.end(),
                    [](const Channel* channel) { return channel->wpq_empty(); })) {
      scheduler_.reject("waits while every WPQ is empty, so it would wait for ever");
    }
  } else if (place >= pool_.size()) {
    scheduler_.reject("picked place " + std::to_string(place) + "; expected less than " +
                      std::to_string(pool_.size()) + ", the number of waiting writes, or kWait");
  } else if (!has_room(place)) {
    scheduler_.reject("picked a write whose WPQ is full; expected one that has_room(), or kWait");
  }
  return place;
}

WaitingWrite Controller::operator[](std::size_t place) const {
  const auto [packet, channel] = pool_[checked(place)];
  const XpLinePart part = channel->dimm().part_of(packet->address);
  return {channel->number(), part.xpline, part.line, packet->request.source, packet->sent_at};
}

bool Controller::has_room(std::size_t place) const {
  return !pool_[checked(place)].channel->wpq_full();
}

void Controller::swap(std::size_t one, std::size_t other) {
  std::swap(pool_[checked(one)], pool_[checked(other)]);
}

void Controller::reject_place(std::size_t place) const {
  throw Error("it asked for place " + std::to_string(place) + " among " +
              std::to_string(pool_.size()) + " waiting writes");
}

void Controller::report(Report& report) const {
  report.average("pool.occupancy", "count", "Writes that wait for a controller's WPQs",
                 waiting_writes_.integral(report.now()));
}

}  // namespace xpsim
