#include "drivers/sampled/steady_history.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace xpsim {
namespace {

constexpr double kNeverUsed = std::numeric_limits<double>::infinity();
/// More rivals for a set than this are represented by a sample.
constexpr std::uint64_t kMostRivals = 16;

double mean_bytes(const Group& group) {
  double bytes = 0;
  for (const Operation& operation : group.operations)
    bytes += operation.weight * bytes_of(operation);
  return bytes;
}

}  // namespace

SteadyHistory::SteadyHistory(const Workload& workload, const Machine& machine, Processor& processor,
                             std::uint64_t seed)
    : workload_(workload),
      processor_(processor),
      topology_(processor.memory().impl().topology()),
      seed_(scramble(seed)),
      speeds_(workload.size()),
      cache_size_(double(CacheParameters({machine}).size)) {
  bool shared = false;
  int threads = 0;
  for (const Group& group : workload) {
    threads += group.count;
    const double all = mean_bytes(group);
    for (const Operation& operation : group.operations) {
      if (operation.weight == 0) continue;
      for (const Step& step : operation.steps) {
        if (step.range) {
          const Range& range = *step.range;
          const std::uint64_t span = extent(range, group);
          const double rate = group.count * operation.weight * double(step.size) / all;
          uses_.push_back(
              {&group, &range, range.base + span, step.size, double(span) / rate, false});
          shared |= !group.pinned || group.socket != range.socket ||
                    range.last_reader.value_or(range.socket) != range.socket;
        }
        uses_.back().writes |= step.op == Op::kStore || step.op == Op::kNtStore;
      }
    }
  }
  time_in_caches_ = cache_size_ / threads;
  topology_.assume(*this, shared && CpuParameters({machine}).sockets > 1);
}

bool SteadyHistory::Use::covers(std::uint64_t address) const {
  return address >= range->base / kLineBytes * kLineBytes && address < end &&
         (range->spacing <= range->size ||
          (std::max(address, range->base) - range->base) % range->spacing < range->size);
}

double SteadyHistory::Use::period_at(std::uint64_t address) const {
  // An address does not tell a scattered line's rank, so each counts as an average one.
  if (range->order != Order::kZipf || range->zipf_shift) return period;
  std::uint64_t offset = std::max(address, range->base) - range->base;
  if (range->spacing >= range->size) offset %= range->spacing;
  // A line is used the more often, the lower its rank. This is the distribution of Walk::zipf().
  const auto slot = static_cast<double>(std::max(range->stride, access));
  const double top = double(range->size) / slot + 0.5;
  const double power = 1 - range->zipf_alpha;
  const double total = std::abs(power) < 1e-9
                           ? std::log(2 * top)
                           : (std::pow(top, power) - std::pow(0.5, power)) / power;
  const double rank = std::floor(double(offset) / slot) + 1;
  return period * total * std::pow(rank, range->zipf_alpha) / (top - 0.5);
}

bool SteadyHistory::reaches(const Use& use, const Request& request) const {
  return use.range->socket == request.home && topology_.same(use.range->memory, request.memory);
}

Random SteadyHistory::draws(const Use& use, std::uint64_t address) const {
  const bool scatters = !in_passes(use.range->order) || use.range->order == Order::kShuffled;
  const std::uint64_t grain = std::max(use.access, scatters ? kLineBytes : kPageBytes);
  return Random(seed_ + scramble(address / grain) + (&use - uses_.data()));
}

double SteadyHistory::age(const Use& use, std::uint64_t address, double count,
                          const Request& request, Random& random) {
  const double survival = std::log1p(-random.uniform()) / count;
  if (!in_passes(use.range->order)) return -survival * use.period_at(address);
  // If the request comes from this very walk, the walk last used the line one whole pass ago.
  // Otherwise it may be anywhere in its pass.
  const bool asks = address == request.address &&
                    (!use.group->pinned || use.group->socket == request.socket) &&
                    (use.writes || request.command == Command::kRead);
  return asks ? use.period : -std::expm1(survival) * use.period;
}

// A far store reads its line. That mark stays until the line is written back or used from nearby.
bool SteadyHistory::marked_by_store(const Request& request) const {
  const int far = 1 - request.home;
  if (!processor_.is_dirty_in(far, address_of(request.memory, request.home, request.address))) {
    return false;
  }
  double far_speed = 0;
  for (const BySocket& speed : speeds_) far_speed += speed[far];
  // The line has spent a random part of its time in the far caches. Time counts all threads' bytes.
  const double stored =
      Random(seed_ - scramble(request.address)).uniform() * cache_size_ / far_speed;
  return std::none_of(uses_.begin(), uses_.end(), [&](const Use& use) {
    const double speed = speeds_[use.group - workload_.data()][request.home] / use.group->count;
    if (speed == 0 || !reaches(use, request) || !use.covers(request.address)) return false;
    Random random = draws(use, request.address);
    return age(use, request.address, 1, request, random) / speed < stored;
  });
}

bool SteadyHistory::read_from_afar(const Request& request) const {
  if (marked_by_store(request)) return true;
  double youngest = kNeverUsed;
  bool far = false;
  for (const Use& use : uses_) {
    if (!reaches(use, request) || !use.covers(request.address)) continue;
    if (use.range->last_reader) return *use.range->last_reader != request.home;
    Random random = draws(use, request.address);
    const double drawn = age(use, request.address, 1, request, random);
    if (drawn >= youngest) continue;
    youngest = drawn;
    far = !use.writes &&
          (use.group->pinned ? use.group->socket != request.home : random.below(2) == 1);
  }
  return far;
}

History::Resident SteadyHistory::resident(const Request& request, std::uint64_t period) const {
  // The core fetched a line that it writes back, no longer ago than lines stay in its caches.
  double youngest = request.command == Command::kWriteBack ? time_in_caches_ : kNeverUsed;
  Resident resident{request.address, false};
  const std::uint64_t place = request.address % period;
  for (const Use& use : uses_) {
    if (!reaches(use, request) || place >= use.end) continue;
    const std::uint64_t first = (std::max(use.range->base, place) - place + period - 1) / period;
    const std::uint64_t rivals = (use.end - 1 - place) / period + 1 - first;
    const std::uint64_t sampled = std::min(rivals, kMostRivals);
    Random random = draws(use, place);
    const auto consider = [&](std::uint64_t address, double count) {
      const double drawn = age(use, address, count, request, random);
      if (drawn >= youngest || !use.covers(address)) return;
      youngest = drawn;
      resident = {address, use.writes};
    };
    consider(request.address, 1);
    for (std::uint64_t index = 0; index < sampled; ++index) {
      const std::uint64_t from = index * rivals / sampled;
      const std::uint64_t count = (index + 1) * rivals / sampled - from;
      const std::uint64_t address = place + (first + from + random.below(count)) * period;
      if (address != request.address) consider(address, double(count));
    }
  }
  return resident;
}

}  // namespace xpsim
