#include "links/cxl.h"

#include "controller/interleave.h"
#include "dram/dram.h"

namespace xpsim {
namespace {

constexpr int kOptane = 1;  // Of cxl.media.

Wire wire(const Parameters& parameters, double header) {
  const double raw = parameters.cxl_lanes * parameters.cxl_rate / 8 * parameters.cxl_coding;
  const double payload = parameters.cxl_flit - parameters.cxl_flit_framing;
  const Time delay =
      parameters.cxl_port_latency + parameters.cxl_switches * parameters.cxl_switch_latency;
  return {raw * payload / parameters.cxl_flit, header, header, delay / 2};
}

}  // namespace

Cxl::Device::Device(Context& context, int number)
    : down(wire(context.parameters, context.parameters.cxl_request_header)),
      up(wire(context.parameters, context.parameters.cxl_response_header)),
      reads(context.parameters.cxl_read_credits),
      writes(context.parameters.cxl_write_credits),
      channels(context.parameters.cxl_channels) {
  if (context.parameters.cxl_media == kOptane) {
    // Its DIMMs are numbered as those of one more socket.
    media =
        std::make_unique<Interleave>(context, channels, context.parameters.cpu_sockets + number);
  } else {
    media = std::make_unique<Dram>(context, channels);
  }
}

Cxl::Cxl(Context& context, int socket)
    : context_(context), block_bits_(log2_of(context.parameters.cxl_interleave)) {
  const Parameters& parameters = context.parameters;
  for (int device = 0; device < parameters.cxl_devices; ++device) {
    const Tier& media =
        *devices_.emplace_back(context, socket * parameters.cxl_devices + device).media;
    const std::uint64_t bytes =
        parameters.cxl_media == kOptane ? media.capacity() : parameters.cxl_dram_capacity;
    capacity_ += bytes >> block_bits_ << block_bits_;
  }
}

std::size_t Cxl::device_of(std::uint64_t address) const {
  return (address >> block_bits_) % devices_.size();
}

std::uint64_t Cxl::within_device(std::uint64_t address) const {
  const std::uint64_t block = address >> block_bits_;
  return (block / devices_.size() << block_bits_) + (address - (block << block_bits_));
}

void Cxl::access(Packet& packet) {
  ++(packet.is_read() ? reads_ : writes_);
  Device& device = devices_[device_of(packet.address)];
  relay_.with_credit(packet.is_read() ? device.reads : device.writes, relay_.open(packet),
                     &Cxl::send);
}

void Cxl::send(Job& job) {
  Device& device = devices_[device_of(job.request.address)];
  relay_.at(device.down.send(context_.now(), !job.is_read()), job, &Cxl::serve);
}

void Cxl::serve(Job& job) {
  relay_.ask(*devices_[device_of(job.request.address)].media, job.request.command,
             within_device(job.request.address), job, &Cxl::reply);
}

void Cxl::reply(Job& job) {
  const Time back = devices_[device_of(job.request.address)].up.send(context_.now(), job.is_read());
  relay_.answer(job, back);
  relay_.at(back, job, nullptr);
}

bool Cxl::has_room(std::uint64_t address) const {
  const Device& device = devices_[device_of(address)];
  return device.writes.available() && device.media->has_room(within_device(address));
}

void Cxl::warm(const Request& request) {
  Request within = request;
  within.address = within_device(request.address);
  devices_[device_of(request.address)].media->warm(within);
}

Time Cxl::idle_latency(const Request& request) const {
  const Device& device = devices_.front();
  const bool read = request.command == Command::kRead;
  return device.down.idle_latency(!read) + device.media->idle_latency(request) +
         device.up.idle_latency(read);
}

void Cxl::report(Report& report) const {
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
    for (const Resource& channel : device.channels) {
      report.average("cxl.channel_utilisation", "ratio",
                     "Share of time for which a channel inside a device is busy",
                     channel.busy(now));
    }
    device.media->report(report);
  }
}

}  // namespace xpsim
