#include "controller/controller.h"

#include <algorithm>
#include <string>
#include <utility>

namespace xpsim {

void Controller::access(Packet& packet, Channel& channel) {
  const bool write = !packet.is_read();
  // While reads wait, the scheduler may hold a write back, unless that was promised room.
  if (write && has_room(channel) && (reads_.empty() || packet.request.durable_at_once)) {
    return channel.enter_wpq(packet);
  }
  if (write) waiting_writes_.raise(now());
  if (!mesh_.empty() || !fits({&packet, &channel})) return hold_up({&packet, &channel});
  accept({&packet, &channel});
  // The scheduler may let it pass the writes that wait for other DIMMs.
  if (write && !channel.wpq_full()) admit_writes();
}

void Controller::pass(Packet& packet, Tier& dram) {
  dram_ = &dram;
  if (!mesh_.empty()) return hold_up({&packet, nullptr});
  accept({&packet, nullptr});
}

void Controller::hold_up(const Waiting& waiting) {
  waiting.packet->reach("wait for the controller", now());
  mesh_.push(waiting);
}

void Controller::accept(const Waiting& waiting) {
  const bool read = waiting.packet->is_read();
  if (waiting.channel == nullptr) {
    if (!read || reads_.size() <= read_pool_) return dram_->access(*waiting.packet);
    waiting.packet->reach("wait for the controller", now());
    return dram_reads_.push({waiting.packet, reads_admitted_ + reads_.size() - read_pool_});
  }
  if (read && reads_.empty() && may_read(waiting)) {
    return waiting.channel->enter_rpq(*waiting.packet);
  }
  waiting.packet->reach(read ? "wait for the RPQ" : "wait for the WPQ", now());
  (read ? reads_ : pool_).push(waiting);
}

bool Controller::may_read(const Waiting& read) {
  return !read.channel->rpq_full() &&
         (pool_.empty() ||
          !scheduler_.ask(&Scheduler::holds_reads, static_cast<WriteQueue&>(*this)));
}

void Controller::drain_reads() {
  while (!reads_.empty() && may_read(reads_.front())) {
    const Waiting read = reads_.pop();
    // Any of the oldest may be next, as among the writes.
    if (const double rivals = read_disorder_ * double(reads_.size()); rivals > 1) {
      std::swap(reads_.front(), reads_[static_cast<std::size_t>(random_.uniform() * rivals)]);
    }
    read.channel->enter_rpq(*read.packet);
    ++reads_admitted_;
    while (!dram_reads_.empty() && dram_reads_.front().turn <= reads_admitted_) {
      dram_->access(*dram_reads_.pop().packet);
    }
  }
}

void Controller::admit_reads() {
  if (reads_.empty()) return;
  drain_reads();
  if (!pool_.empty()) admit_writes();
}

void Controller::admit_writes() {
  while (!pool_.empty()) {
    const std::size_t place = pick();
    if (place == Scheduler::kWait) return;
    const Waiting write = pool_.take(place);
    waiting_writes_.lower(now());
    write.channel->enter_wpq(*write.packet);
    while (!mesh_.empty() && fits(mesh_.front())) accept(mesh_.pop());
    drain_reads();
  }
  context_.announce_room();
}

std::size_t Controller::pick() {
  const std::size_t place = scheduler_.ask(&Scheduler::pick, static_cast<WriteQueue&>(*this));
  if (place == Scheduler::kWait) {
    // It is asked again when a write leaves a WPQ, or a read leaves an RPQ while others wait.
    const auto busy = [&](const Channel* channel) {
      return !channel->wpq_empty() || (!reads_.empty() && !channel->rpq_empty());
    };
    if (std::none_of(channels_.begin(), channels_.end(), busy)) {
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
