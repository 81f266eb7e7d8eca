#include "drivers/sampled/walk.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernel/ring.h"
#include "kernel/sizes.h"

namespace xpsim {

Walk::Walk(const Range& range, std::uint64_t access_size, std::uint64_t thread, Stretch stretch,
           Random& random)
    : range_(range),
      first_page_(thread % range.page_step),
      stride_(range.stride > 0 ? range.stride : access_size),
      key_(random.next()) {
  const std::uint64_t part = range.partitions > 0 ? thread % range.partitions : thread;
  start_ = address_of(range.memory, range.socket, range.base + part * range.spacing);
  const std::uint64_t usable =
      range.page_step > 1 ? range.size / kPageBytes / range.page_step * kPageBytes : range.size;
  slots_ = (usable - access_size) / stride_ + 1;
  window_ =
      range.window > 0 ? std::clamp<std::uint64_t>(range.window / stride_, 1, slots_) : slots_;
  if (range.order == Order::kShuffled) slots_ -= slots_ % window_;
  cursor_ = random.below(slots_);
  hottest_ = hottest_slot(range, thread);
  if (range.zipf_shift && stretch.shows_ranks) scatter_.emplace(slots_, hottest_);
  cut_into_stretches(access_size, stretch);
  find_stretch();
}

void Walk::cut_into_stretches(std::uint64_t access_size, Stretch stretch) {
  const std::uint64_t wanted = std::max<std::uint64_t>(stretch.bytes / access_size, 1);
  // A window stays whole. A stride that takes very long to meet the stripe again cannot keep it.
  const std::uint64_t kept = std::lcm(stretch.within_block() ? 1 : stretch.stripe(), kPageBytes);
  unit_ = kept / std::gcd(kept, stride_);
  if (unit_ > 4 * wanted) unit_ = 1;
  if (range_.order == Order::kShuffled) unit_ = window_;
  stretch_ = (wanted + unit_ - 1) / unit_ * unit_;

  stretches_ = slots_ / stretch_;
  const std::uint64_t in_block = stretch.block / (stretch_ * stride_);
  const bool skips = in_block > 1 && stretches_ >= in_block * stretch.ways;
  const std::uint64_t in_stripe = skips ? in_block * stretch.ways : 1;
  stretches_ -= stretches_ % in_stripe;
  // Steps of the golden ratio spread most evenly. Without a common divisor they reach every
  // stretch.
  leap_ = scale(kGoldenRatio, stretches_ / in_stripe) * in_stripe + (skips ? in_block : 0);
  while (std::gcd(leap_, stretches_) > 1) ++leap_;
}

void Walk::find_stretch() {
  const std::uint64_t number = cursor_ / stretch_;
  stretch_end_ = std::min((number + 1) * stretch_, slots_);
  shift_ = number < stretches_ ? (number * leap_ % stretches_ - number) * stretch_ : 0;
}

Address Walk::next(Random& random) { return address_of_slot(next_slot(random)); }

Address Walk::address_of_slot(std::uint64_t slot) const {
  const std::uint64_t offset = slot * stride_;
  if (range_.page_step == 1) return start_ + offset;
  return start_ + (offset / kPageBytes * range_.page_step + first_page_) * kPageBytes +
         offset % kPageBytes;
}

void Walk::move_on(Random& random) {
  constexpr std::uint64_t kMovesInPass = 100;
  if (!in_sequence(range_.order)) return;
  const std::uint64_t most = stretches_ / kMovesInPass * stretch_;
  cursor_ = (cursor_ + random.below(most / unit_) * unit_) % slots_;
  find_stretch();
}

Address Walk::near(Address address, std::int64_t offset, std::uint64_t size) const {
  const auto room = static_cast<std::int64_t>(range_.size - std::min(size, range_.size));
  const std::int64_t wanted = static_cast<std::int64_t>(address - start_) + offset;
  if (wanted >= 0 && wanted <= room) return start_ + wanted;
  const auto length = static_cast<std::int64_t>(range_.size);
  return start_ + std::min((wanted % length + length) % length, room);
}

std::uint64_t Walk::next_slot(Random& random) {
  if (range_.order == Order::kRandom) return random.below(slots_);
  if (range_.order == Order::kZipf) return slot_of_rank(zipf(random.uniform()));
  if (++cursor_ == stretch_end_) {
    cursor_ %= slots_;
    find_stretch();
  }
  const std::uint64_t slot = cursor_ + shift_;
  if (range_.order == Order::kSequential) return slot;
  if (range_.order == Order::kDescending) return slots_ - 1 - slot;
  const std::uint64_t within = slot % window_;
  return slot - within + shuffle(within);
}

// Inverts the integral of rank^-alpha from 1/2, whose steps are close to Zipf's probabilities.
std::uint64_t Walk::zipf(double uniform) const {
  const double power = 1 - range_.zipf_alpha;
  const double ratio = 2 * static_cast<double>(slots_) + 1;
  const double grown = std::abs(power) < 1e-9
                           ? std::pow(ratio, uniform)
                           : std::pow(1 + uniform * (std::pow(ratio, power) - 1), 1 / power);
  return std::min(static_cast<std::uint64_t>(std::max(0.0, (grown - 1) / 2)), slots_ - 1);
}

// The inverse of zipf().
double Walk::share_below(std::uint64_t rank) const {
  const double power = 1 - range_.zipf_alpha;
  const auto integral = [power](std::uint64_t end) {
    const double ratio = 2 * static_cast<double>(end) + 1;
    return std::abs(power) < 1e-9 ? std::log(ratio) : std::pow(ratio, power) - 1;
  };
  return integral(rank) / integral(slots_);
}

// A permutation of the next power of two, applied until the result is within the window.
std::uint64_t Walk::shuffle(std::uint64_t slot) const {
  const std::uint64_t mask = power_of_two_above(window_ - 1) - 1;
  const int shift = log2_of(mask + 1) / 2 + 1;
  const std::uint64_t key = scramble(key_ + cursor_ / window_);
  do {
    for (int round = 0; round < 4; ++round) {
      slot = ((slot + (key >> (8 * round))) * kGoldenRatio) & mask;
      slot ^= slot >> shift;
    }
  } while (slot >= window_);
  return slot;
}

}  // namespace xpsim
