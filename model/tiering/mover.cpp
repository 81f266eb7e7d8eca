#include "tiering/mover.h"

#include <utility>

namespace xpsim {
namespace {

constexpr std::uint64_t kLinesInPage = kPageBytes / kLineBytes;

}  // namespace

Mover::Mover(Context& context, const TieringParameters& parameters, Tier& dram, Tier& slow,
             std::function<void(Packet&)> resume)
    : context_(context),
      parameters_(parameters),
      dram_(dram),
      slow_(slow),
      resume_(std::move(resume)),
      free_frames_(parameters.free_frames) {}

void Mover::start(const Packet& packet, const Fault& fault) {
  ++faults_;
  Move& move = moves_.take();
  move.mover = this;
  move.next = &Mover::end_fault;
  move.request = packet.request;
  move.request.socket = move.request.home;  // The memory's own socket does the copying.
  move.request.durable_at_once = false;
  move.page = packet.address / kPageBytes;
  move.swap = fault.swap;
  move.demoting = false;
  ++holds_[move.page].moves;
  if (move.swap) ++holds_[move.swap->victim].moves;
  context_.events.schedule(move, context_.now() + parameters_.fault);
}

bool Mover::holds(Packet& packet) {
  const auto hold = holds_.find(packet.address / kPageBytes);
  if (hold == holds_.end()) return false;
  hold->second.packets.push_back(&packet);
  held_.raise(context_.now());
  return true;
}

void Mover::end_fault(Move& move) {
  if (!move.swap) {
    release(move.page);
    moves_.give_back(move);
  } else if (free_frames_ > 0) {
    --free_frames_;
    remap(move);
  } else {
    queued_.push(&move);
  }
}

void Mover::remap(Move& move) {
  move.next = &Mover::copy;
  context_.events.schedule(move, context_.now() + parameters_.remap);
}

void Mover::copy(Move& move) {
  move.begun = move.ended = 0;
  for (int lane = 0; lane < parameters_.copy_lines; ++lane)
    send(move, Command::kRead, move.begun++);
}

void Mover::send(Move& move, Command command, std::uint64_t line) {
  const Swap swap = move.swap.value_or(Swap{});
  const bool slow = (command == Command::kRead) != move.demoting;
  Request request = move.request;
  request.address = (slow ? swap.slow : swap.dram).address() + line * kLineBytes;
  request.tag = line;
  request.command = command;
  context_.meshes[request.socket].carry_line(context_.now());
  Tier& tier = slow ? slow_ : dram_;
  Packet& packet = context_.packets.take(request, move, context_.now());
  if (context_.journeys != nullptr) context_.journeys->begin(packet, typeid(tier), &typeid(Mover));
  tier.access(packet);
}

void Mover::go_on(Move& move, Packet& packet) {
  const Request request = packet.request;
  context_.packets.give_back(packet);
  if (request.command == Command::kRead) return send(move, Command::kWriteBack, request.tag);
  ++lines_copied_;
  if (move.begun < kLinesInPage) send(move, Command::kRead, move.begun++);
  if (++move.ended == kLinesInPage) end_copy(move);
}

void Mover::end_copy(Move& move) {
  release(move.page);
  if (move.swap && !std::exchange(move.demoting, true)) {
    ++promotions_;
    move.page = move.swap->victim;
    return remap(move);
  }
  moves_.give_back(move);
  if (queued_.empty()) {
    ++free_frames_;
  } else {
    remap(*queued_.pop());
  }
}

void Mover::release(std::uint64_t page) {
  const auto hold = holds_.find(page);
  if (--hold->second.moves > 0) return;
  const std::vector<Packet*> packets = std::move(hold->second.packets);
  holds_.erase(hold);
  for (Packet* packet : packets) {
    held_.lower(context_.now());
    resume_(*packet);
  }
}

void Mover::report(Report& report) const {
  report.total("tiering.faults", "count", "Accesses that meet an unmapped page", faults_);
  report.total("tiering.promotions", "count", "Pages moved to DRAM, each in exchange for another",
               promotions_);
  report.total("tiering.copied_bytes", "B", "Copied between the tiers, in both directions",
               lines_copied_ * kLineBytes);
  report.average("tiering.held", "count", "Requests that wait for a fault or a copy",
                 held_.integral(report.now()));
}

}  // namespace xpsim
