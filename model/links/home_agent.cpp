#include "links/home_agent.h"

namespace xpsim {

void HomeAgent::assume(const History& history) {
  directory_.assume(history);
  if (parameters_.directory) near_entrance_ = this;
}

void HomeAgent::access(Packet& packet) {
  const Request& request = packet.request;
  if (request.socket != request.home) {
    ++(packet.is_read() ? far_reads_ : far_writes_);
    relay_.with_credit(upi_.trackers(), relay_.open(packet), &HomeAgent::send);
  } else if (directory_.exchange(request, false) && packet.is_read()) {
    relay_.with_credit(upi_.trackers(), relay_.open(packet), &HomeAgent::look_up);
  } else {
    memory_.access(packet);
  }
}

void HomeAgent::send(Job& job) {
  if (job.request.command == Command::kWriteBack) return send_data(job);
  relay_.at(upi_.towards(job.request.home).send(context_.now(), false), job, &HomeAgent::arrive);
}

void HomeAgent::arrive(Job& job) {
  if (!job.is_read()) {
    if (!parameters_.directory || relay_.take_spare(directory_cache_, job)) {
      relay_.at(context_.now() + parameters_.grant_latency, job, &HomeAgent::grant);
      return;
    }
    ++look_ups_;
  }
  relay_.ask(memory_, Command::kRead, job.request.address, job, &HomeAgent::mark);
}

void HomeAgent::mark(Job& job) {
  if (parameters_.directory) {
    near_entrance_ = this;
    if (!directory_.exchange(job.request, true)) update(job);
  }
  if (job.is_read()) {
    reply(job);
  } else {
    grant(job);
  }
}

void HomeAgent::grant(Job& job) {
  relay_.at(upi_.towards(job.request.socket).send(context_.now(), false), job,
            &HomeAgent::send_data);
}

void HomeAgent::send_data(Job& job) {
  relay_.at(upi_.towards(job.request.home).send(context_.now(), true), job, &HomeAgent::take_data);
}

// Later writes queue behind those that were turned away, so that none of these starves.
void HomeAgent::take_data(Job& job) {
  // A write needs no buffer if it need not become durable, or waits for a link's credits instead.
  if (!persistent() || memory_.behind_link()) return write(job);
  if (turned_away_.empty() && buffered_writes_ < parameters_.write_buffers) return write(job);
  ++retries_;
  turned_away_.push(&relay_.wait_for_call(job, &HomeAgent::write));
  if (!recall_.scheduled()) context_.events.schedule(recall_, context_.now() + parameters_.retry);
}

void HomeAgent::recall() {
  if (buffered_writes_ == parameters_.write_buffers) return;
  turned_away_.pop()->fire();
  if (!turned_away_.empty()) context_.events.schedule(recall_, context_.now() + parameters_.retry);
}

void HomeAgent::write(Job& job) {
  ++buffered_writes_;
  directory_.exchange(job.request, false);
  relay_.ask(memory_, job.request.command, job.request.address, job, &HomeAgent::free_buffer);
}

void HomeAgent::free_buffer(Job& job) {
  --buffered_writes_;
  if (!turned_away_.empty() && !recall_.scheduled()) {
    context_.events.schedule(recall_, context_.now() + parameters_.retry);
  }
  reply(job);
}

void HomeAgent::reply(Job& job) {
  const Time back = upi_.towards(job.request.socket).send(context_.now(), job.is_read());
  relay_.answer(job, back);
  relay_.at(back, job, nullptr);
}

void HomeAgent::look_up(Job& job) {
  relay_.ask(memory_, Command::kRead, job.request.address, job, &HomeAgent::snoop);
}

void HomeAgent::snoop(Job& job) {
  ++snoops_;
  relay_.at(upi_.towards(1 - job.request.home).send(context_.now(), false), job,
            &HomeAgent::answer_snoop);
}

void HomeAgent::answer_snoop(Job& job) {
  relay_.at(upi_.towards(job.request.home).send(context_.now(), false), job, &HomeAgent::clear);
}

void HomeAgent::clear(Job& job) {
  update(job);
  relay_.answer(job, context_.now());
}

// Nobody waits for this write, but it holds the job's tracker until it is in the WPQ.
void HomeAgent::update(Job& job) {
  ++updates_;
  relay_.ask(memory_, Command::kWriteBack, job.request.address, job, nullptr);
}

Time HomeAgent::idle_latency(const Request& request) const {
  const Time near = memory_.idle_latency(request);
  if (request.socket == request.home) return near;
  const Wire& wire = upi_.towards(request.home);
  const Time far = near + wire.idle_latency(false) + wire.idle_latency(true);
  if (request.command != Command::kWrite) return far;
  const Time granted = far + 2 * wire.idle_latency(false);
  if (!parameters_.directory || directory_cache_.limit > 0) {
    return granted + parameters_.grant_latency;
  }
  Request read = request;
  read.command = Command::kRead;
  return granted + memory_.idle_latency(read) - context_.round_trip(Command::kRead);
}

void HomeAgent::report(Report& report) const {
  report.total("upi.read_bytes", "B", "Read by the other socket", far_reads_ * kLineBytes);
  report.total("upi.write_bytes", "B", "Written by the other socket", far_writes_ * kLineBytes);
  report.total("upi.retries", "count", "Far writes that a home agent turns away", retries_);
  report.total("directory.look_ups", "count", "Lines read only for their state", look_ups_);
  report.total("directory.updates", "count", "Lines written only for their state", updates_);
  report.total("directory.snoops", "count", "Near reads that ask the other socket", snoops_);
  report.total("directory.forgotten", "count", "Pages whose state the simulator had to drop",
               directory_.forgotten());
}

}  // namespace xpsim
