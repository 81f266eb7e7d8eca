#include "links/cxl.h"

namespace xpsim {
namespace {

Wire wire(const CxlParameters& parameters, double header) {
  const double raw = parameters.lanes * parameters.rate / 8 * parameters.coding;
  const double payload = parameters.flit - parameters.flit_framing;
  const Time delay = parameters.port_latency + parameters.switches * parameters.switch_latency;
  return {raw * payload / parameters.flit, header, header, delay / 2};
}

}  // namespace

Cxl::Cxl(Context& context, const CxlParameters& parameters, const Stripes& stripes,
         const std::vector<Tier*>& media)
    : Tier(stripes.capacity(media.front()->capacity()), media.front()->persistent()),
      context_(context),
      lane_watts_(2 * parameters.rate / 8 * parameters.link_energy),
      lanes_(parameters.devices * parameters.lanes),
      stripes_(stripes) {
  for (Tier* held : media) {
    devices_.push_back(
        {wire(parameters, parameters.request_header), wire(parameters, parameters.response_header),
         Credits(parameters.read_credits), Credits(parameters.write_credits), *held});
  }
}

void Cxl::access(Packet& packet) {
  ++(packet.is_read() ? reads_ : writes_);
  Device& device = device_of(packet.address);
  relay_.with_credit(packet.is_read() ? device.reads : device.writes, relay_.open(packet),
                     &Cxl::send);
}

void Cxl::send(Job& job) {
  Device& device = device_of(job.request.address);
  relay_.at(device.down.send(context_.now(), !job.is_read()), job, &Cxl::serve);
}

void Cxl::serve(Job& job) {
  const Stripes::Place place = stripes_.place_of(job.request.address);
  relay_.ask(devices_[place.way].media, job.request.command, place.address, job, &Cxl::reply);
}

void Cxl::reply(Job& job) {
  const Time back = device_of(job.request.address).up.send(context_.now(), job.is_read());
  relay_.answer(job, back);
  relay_.at(back, job, nullptr);
}

void Cxl::warm(const Request& request) {
  Request within = request;
  within.address = stripes_.place_of(request.address).address;
  device_of(request.address).media.warm(within);
}

Time Cxl::idle_latency(const Request& request) const {
  const Device& device = devices_.front();
  const bool read = request.command == Command::kRead;
  return device.down.idle_latency(!read) + device.media.idle_latency(request) +
         device.up.idle_latency(read);
}

void Cxl::report(Report& report) const {
  report.start_memory(reads_ + writes_);
  report.idle_power("cxl", "Spent on the CXL links", lanes_ * lane_watts_);
  const Time now = report.now();
  report.total("cxl.read_bytes", "B", "Read from CXL devices", reads_ * kLineBytes);
  report.total("cxl.write_bytes", "B", "Written to CXL devices", writes_ * kLineBytes);
  for (const Device& device : devices_) {
    report.average("cxl.down_utilisation", "ratio",
                   "Share of time in which a link to a device is busy", device.down.busy(now));
    report.average("cxl.up_utilisation", "ratio",
                   "Share of time in which a link from a device is busy", device.up.busy(now));
    report.average("cxl.read_credit_utilisation", "ratio",
                   "Share of a device's read credits in use", device.reads.busy(now));
    report.average("cxl.write_credit_utilisation", "ratio",
                   "Share of a device's write credits in use", device.writes.busy(now));
  }
}

}  // namespace xpsim
