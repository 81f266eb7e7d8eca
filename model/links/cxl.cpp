#include "links/cxl.h"

#include "links/make_link.h"

namespace xpsim {
namespace {

Message question_of(const Request& request) {
  return request.command == Command::kRead ? Message::kRequest : Message::kWrite;
}

Message answer_to(const Request& request) {
  return request.command == Command::kRead ? Message::kReadData : Message::kCompletion;
}

}  // namespace

Cxl::Cxl(Context& context, const CxlParameters& parameters, const Stripes& stripes,
         const std::vector<Tier*>& media)
    : Tier(stripes.capacity(media.front()->capacity()), media.front()->persistent()),
      context_(context),
      lane_watts_(2 * parameters.rate / 8 * parameters.link_energy),
      lanes_(parameters.devices * parameters.lanes),
      stripes_(stripes) {
  const auto port = [&](int lanes, Time round_trip) {
    return Port{make_link(context.events, parameters, lanes, round_trip / 2),
                make_link(context.events, parameters, lanes, round_trip / 2)};
  };
  for (Tier* held : media) {
    if (parameters.switches > 0 && devices_.size() % parameters.switch_ports == 0) {
      lanes_ += parameters.upstream_lanes;
      upstreams_.push_back(
          port(parameters.upstream_lanes, parameters.switches * parameters.switch_latency));
    }
    devices_.push_back({port(parameters.lanes, parameters.port_latency),
                        upstreams_.empty() ? nullptr : &upstreams_.back(),
                        Credits(parameters.read_credits), Credits(parameters.write_credits),
                        *held});
  }
}

void Cxl::access(Packet& packet) {
  ++(packet.is_read() ? reads_ : writes_);
  Device& device = device_of(packet.address);
  relay_.with_credit(packet.is_read() ? device.reads : device.writes, relay_.open(packet),
                     upstreams_.empty() ? &Cxl::to_device : &Cxl::to_switch);
}

void Cxl::to_switch(Job& job) {
  Link& link = *device_of(job.request.address).upstream->down;
  link.send(question_of(job.request), relay_.wait_for_call(job, &Cxl::to_device, "switch"));
}

void Cxl::to_device(Job& job) {
  Link& link = *device_of(job.request.address).own.down;
  link.send(question_of(job.request), relay_.wait_for_call(job, &Cxl::serve, "link"));
}

void Cxl::serve(Job& job) {
  const Stripes::Place place = stripes_.place_of(job.request.address);
  relay_.ask(devices_[place.way].media, job.request.command, place.address, job, &Cxl::from_device);
}

void Cxl::from_device(Job& job) {
  Link& link = *device_of(job.request.address).own.up;
  link.send(
      answer_to(job.request),
      relay_.wait_for_call(job, upstreams_.empty() ? &Cxl::finish : &Cxl::from_switch, "link"));
}

void Cxl::from_switch(Job& job) {
  Link& link = *device_of(job.request.address).upstream->up;
  link.send(answer_to(job.request), relay_.wait_for_call(job, &Cxl::finish, "switch"));
}

void Cxl::finish(Job& job) { relay_.answer(job, context_.now()); }

void Cxl::warm(const Request& request) {
  Request within = request;
  within.address = stripes_.place_of(request.address).address;
  device_of(request.address).media.warm(within);
}

Time Cxl::idle_latency(const Request& request) const {
  const auto there_and_back = [&](const Port& port) {
    return port.down->idle_latency(question_of(request)) +
           port.up->idle_latency(answer_to(request));
  };
  const Device& device = devices_.front();
  return there_and_back(device.own) + device.media.idle_latency(request) +
         (device.upstream != nullptr ? there_and_back(*device.upstream) : 0);
}

void Cxl::report(Report& report) const {
  report.start_memory(reads_ + writes_);
  report.idle_power("cxl", "Spent on the CXL links", lanes_ * lane_watts_);
  const Time now = report.now();
  report.total("cxl.read_bytes", "B", "Read from CXL devices", reads_ * kLineBytes);
  report.total("cxl.write_bytes", "B", "Written to CXL devices", writes_ * kLineBytes);
  for (const Device& device : devices_) {
    report.average("cxl.down_utilisation", "ratio",
                   "Share of time in which a link to a device is busy", device.own.down->busy(now));
    report.average("cxl.up_utilisation", "ratio",
                   "Share of time in which a link from a device is busy", device.own.up->busy(now));
    report.average("cxl.read_credit_utilisation", "ratio",
                   "Share of a device's read credits in use", device.reads.busy(now));
    report.average("cxl.write_credit_utilisation", "ratio",
                   "Share of a device's write credits in use", device.writes.busy(now));
    report.average("cxl.in_flight", "count", "Requests that hold a credit of a device",
                   device.reads.used.integral(now) + device.writes.used.integral(now));
  }
  for (const Port& port : upstreams_) {
    report.average("cxl.switch_down_utilisation", "ratio",
                   "Share of time in which a link to a switch is busy", port.down->busy(now));
    report.average("cxl.switch_up_utilisation", "ratio",
                   "Share of time in which a link from a switch is busy", port.up->busy(now));
  }
}

}  // namespace xpsim
