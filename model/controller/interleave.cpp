#include "controller/interleave.h"

#include <string>

namespace xpsim {

Interleave::Interleave(Context& context, std::vector<Bus>& buses, int socket)
    : context_(context),
      socket_(socket),
      block_bits_(log2_of(context.parameters.pmem_interleave)),
      dimms_(context.parameters.pmem_dimms),
      capacity_(dimms_.value() *
                (context.parameters.pmem_dimm_capacity >> block_bits_ << block_bits_)) {
  for (int count = context.parameters.bus_controllers; count > 0; --count)
    controllers_.emplace_back(context);
  for (std::size_t dimm = 0; dimm < dimms_.value(); ++dimm) {
    channels_.emplace_back(context, controllers_[dimm % controllers_.size()],
                           buses[dimm % buses.size()], [this, &context, dimm](auto address) {
                             context.media_watcher(socket_, address_of({dimm, address}),
                                                   context.parameters.dimm_xpline);
                           });
  }
}

Interleave::Place Interleave::place_of(std::uint64_t address) const {
  const std::uint64_t block = address >> block_bits_;
  return {block % dimms_, (block / dimms_ << block_bits_) + (address - (block << block_bits_))};
}

std::uint64_t Interleave::address_of(Place place) const {
  const std::uint64_t row = place.address >> block_bits_;
  return ((row * dimms_.value() + place.dimm) << block_bits_) +
         (place.address - (row << block_bits_));
}

void Interleave::access(Packet& packet) {
  if (context_.write_watcher && !packet.is_read()) context_.write_watcher(socket_, packet.address);
  const Place place = place_of(packet.address);
  packet.address = place.address;
  ++accesses_;
  Channel& channel = channels_[place.dimm];
  channel.controller().access(packet, channel);
}

bool Interleave::has_room(std::uint64_t address) const {
  const Channel& channel = channels_[place_of(address).dimm];
  return channel.controller().has_room(channel);
}

void Interleave::warm(const Request& request) {
  const Place place = place_of(request.address);
  channels_[place.dimm].warm(place.address);
}

Time Interleave::idle_latency(const Request& request) const {
  return channels_.front().idle_latency(request.command);
}

void Interleave::report(Report& report) const {
  report.total("dimm_set" + std::to_string(socket_) + ".bytes", "B",
               "Read from and written to the DIMMs of this socket or CXL device",
               accesses_ * kLineBytes);
  for (const Controller& controller : controllers_) controller.report(report);
  for (std::size_t dimm = 0; dimm < dimms_.value(); ++dimm) {
    channels_[dimm].report(report, "dimm" + std::to_string(socket_ * dimms_.value() + dimm));
  }
}

}  // namespace xpsim
