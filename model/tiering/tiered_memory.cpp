#include "tiering/tiered_memory.h"

#include <algorithm>
#include <utility>

namespace xpsim {

TieredMemory::TieredMemory(Context& context, TieringParameters parameters, Tier& dram, Tier& slow,
                           Seed seed)
    : Tier(Deal(parameters.weights).capacity(dram.capacity(), slow.capacity()),
           /*persistent=*/false),
      context_(context),
      parameters_(std::move(parameters)),
      seed_(seed),
      sides_{{{dram}, {slow}}},
      live_(parameters_, seed),
      mover_(context, parameters_, dram, slow, [this](Packet& packet) { serve(packet); }) {}

const Settlement& TieredMemory::settle(Demand demand) {
  SettledPager& settled = settled_.emplace(parameters_, std::move(demand), seed_, context_.now());
  pager_ = &settled;
  return settled.settlement();
}

void TieredMemory::access(Packet& packet) {
  if (const auto fault = pager_->touch(packet.address / kPageBytes, context_.now())) {
    mover_.start(packet, *fault);
  }
  if (!mover_.holds(packet)) serve(packet);
}

void TieredMemory::serve(Packet& packet) {
  Side& side = sides_[translate(packet.address)];
  ++side.lines;
  side.in_flight.raise(context_.now());
  Passage& passage = passages_.take();
  passage.owner = this;
  passage.side = &side;
  passage.sender = std::exchange(packet.sender, &passage);
  side.tier.access(packet);
}

void TieredMemory::Passage::respond(Packet& packet) {
  side->in_flight.lower(owner->context_.now());
  packet.sender = sender;
  owner->passages_.give_back(*this);
  packet.sender->respond(packet);
}

std::size_t TieredMemory::translate(std::uint64_t& address) const {
  const Frame frame = pager_->frame_of(address / kPageBytes);
  address = frame.address() + address % kPageBytes;
  return frame.slow ? 1 : 0;
}

void TieredMemory::warm(const Request& request) {
  Request within = request;
  const Side& side = sides_[translate(within.address)];
  side.tier.warm(within);
}

Time TieredMemory::idle_latency(const Request& request) const {
  Request within = request;
  const Side& side = sides_[translate(within.address)];
  return side.tier.idle_latency(within);
}

void TieredMemory::report(Report& report) const {
  const Time now = report.now();
  const auto& [dram, slow] = sides_;
  report.total("tiering.dram_bytes", "B", "Asked of pages in DRAM", dram.lines * kLineBytes);
  report.total("tiering.slow_bytes", "B", "Asked of pages in the slow tier",
               slow.lines * kLineBytes);
  report.average("tiering.dram_in_flight", "count", "Requests in flight to pages in DRAM",
                 dram.in_flight.integral(now));
  report.average("tiering.slow_in_flight", "count", "Requests in flight to pages in the slow tier",
                 slow.in_flight.integral(now));
  mover_.report(report);
  report.total("tiering.watched_pages", "count", "Pages that joined the scan of a trace or host",
               live_.balancer().slow_pages());
  report.total("tiering.passes", "count", "Passes of that scan", live_.balancer().passes());
  // It is a constant, and a report takes it as its integral over time.
  const double seconds = settled_ ? settled_->settlement().seconds : 0;
  report.average("tiering.settling", "s", "Time that the pages took to settle before a sample",
                 static_cast<Time>(std::min(seconds * double(now), 0x1p62)));
}

}  // namespace xpsim
