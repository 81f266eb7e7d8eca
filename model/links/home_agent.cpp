#include "links/home_agent.h"

namespace xpsim {

void HomeAgent::assume(const History& history) {
  directory_.assume(history);
  if (context_.parameters.upi_directory) near_entrance_ = this;
}

void HomeAgent::access(Packet& packet) {
  const Request& request = packet.request;
  if (request.socket != request.home) {
    ++(packet.is_read() ? far_reads_ : far_writes_);
    const bool with_line = request.command == Command::kWriteBack;
    relay_.at(upi_.towards(request.home).send(context_.now(), with_line), relay_.open(packet),
              &HomeAgent::arrive);
  } else if (directory_.exchange(request, false) && packet.is_read()) {
    relay_.with_credit(trackers_, relay_.open(packet), &HomeAgent::look_up);
  } else {
    memory_.access(packet);
  }
}

void HomeAgent::arrive(Job& job) { relay_.with_credit(trackers_, job, &HomeAgent::start); }

void HomeAgent::start(Job& job) {
  const bool directory = context_.parameters.upi_directory;
  if (job.request.command == Command::kWriteBack) {
    write(job);
  } else if (directory || job.is_read()) {
    look_ups_ += job.is_read() ? 0 : 1;
    relay_.ask(memory_, Command::kRead, job.request.address, job,
               directory ? &HomeAgent::mark : &HomeAgent::reply);
  } else {
    grant(job);
  }
}

void HomeAgent::mark(Job& job) {
  near_entrance_ = this;
  if (!directory_.exchange(job.request, true)) update(job);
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
  relay_.at(upi_.towards(job.request.home).send(context_.now(), true), job, &HomeAgent::write);
}

void HomeAgent::write(Job& job) {
  directory_.exchange(job.request, false);
  relay_.ask(memory_, job.request.command, job.request.address, job, &HomeAgent::reply);
}

void HomeAgent::reply(Job& job) {
  relay_.answer(job, upi_.towards(job.request.socket).send(context_.now(), job.is_read()));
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
  Request read = request;
  read.command = Command::kRead;
  const Time look_up = memory_.idle_latency(read) - context_.round_trip(Command::kRead);
  return far + 2 * wire.idle_latency(false) + (context_.parameters.upi_directory ? look_up : 0);
}

void HomeAgent::report(Report& report) const {
  report.total("upi.read_bytes", "B", "Read by the other socket", far_reads_ * kLineBytes);
  report.total("upi.write_bytes", "B", "Written by the other socket", far_writes_ * kLineBytes);
  report.total("directory.look_ups", "count", "Lines read only for their state", look_ups_);
  report.total("directory.updates", "count", "Lines written only for their state", updates_);
  report.total("directory.snoops", "count", "Near reads that ask the other socket", snoops_);
  report.total("directory.forgotten", "count", "Pages whose state the simulator had to drop",
               directory_.forgotten());
}

}  // namespace xpsim
