#include "drivers/sampled/generator.h"

#include <algorithm>
#include <utility>

namespace xpsim {
namespace {

constexpr std::uint64_t kEndless = ~std::uint64_t{0};

std::uint64_t or_else(std::uint64_t value, std::uint64_t fallback) {
  return value > 0 ? value : fallback;
}

/// A copy of a constant is much quicker than one of a value that was just built field by field.
void make_instruction(Access& access, Op op) {
  static constexpr Access kPlain;
  access = kPlain;
  access.op = op;
}

}  // namespace

Generator::Generator(const Group& group, std::uint64_t thread, Stretch stretch, std::uint64_t seed)
    : group_(group),
      random_(seed),
      timed_every_(group.timed_every),
      untimed_(random_.below(timed_every_)),
      bytes_(group.operations.size()) {
  for (const Operation& operation : group.operations) {
    total_weight_ += operation.weight;
    auto& states = states_.emplace_back(operation.steps.size());
    for (std::size_t index = 0; index < states.size(); ++index) {
      const Step& step = operation.steps[index];
      if (step.range) states[index].walk.emplace(*step.range, step.size, thread, stretch, random_);
    }
  }
}

Program::Fetch Generator::next(Access& access) {
  if (owes_clock_) {
    owes_clock_ = false;
    make_instruction(access, Op::kClock);
  } else {
    generate(access);
  }
  access.idle = access.op == Op::kClock ? std::exchange(idle_, 0) : 0;
  return Fetch::kReady;
}

void Generator::skip(Access& access) {
  spoil_timing();
  const std::uint64_t every = std::exchange(timed_every_, 0);
  generate(access);
  timed_every_ = every;
  owes_clock_ |= access.op == Op::kClock;
}

void Generator::move_on() {
  for (std::vector<StepState>& states : states_) {
    for (StepState& state : states) {
      if (state.walk) state.walk->move_on(random_);
    }
  }
}

void Generator::spoil_timing() {
  if (timed_ && phase_ != Phase::kBegin) being_timed_[being_timed_.size() - 1] = kSpoilt;
}

void Generator::generate(Access& access) {
  if (phase_ == Phase::kEnd || (phase_ == Phase::kBegin && begin_operation())) {
    if (phase_ == Phase::kEnd) phase_ = Phase::kBegin;
    make_instruction(access, Op::kClock);
    access.delay = std::exchange(spin_, 0);
    return;
  }
  if (phase_ == Phase::kData) {
    data(access);
  } else if (phase_ == Phase::kFlush) {
    flush(access);
  } else {
    make_instruction(access, step_->fence.value_or(Op::kSfence));
    state_->unfenced = 0;
  }
  advance();
}

void Generator::choose_operation() {
  if (group_.in_turn) {
    while (++runs_ > group_.operations[operation_].weight) {
      runs_ = 0;
      operation_ = (operation_ + 1) % states_.size();
    }
    return;
  }
  operation_ = 0;
  if (states_.size() > 1) {
    double draw = random_.uniform() * total_weight_;
    while (operation_ + 1 < states_.size() && (draw -= group_.operations[operation_].weight) >= 0) {
      ++operation_;
    }
  }
}

bool Generator::begin_operation() {
  choose_operation();
  step_ = group_.operations[operation_].steps.data();
  state_ = states_[operation_].data();
  begin_step();
  timed_ = timed_every_ > 0 && ++untimed_ >= timed_every_;
  if (timed_) {
    untimed_ = 0;
    being_timed_.push(operation_);
  }
  return timed_;
}

void Generator::begin_step() {
  if (state_->walk) {
    walk_ = &*state_->walk;
    address_ = state_->walk->next(random_);
  }
  if (!state_->walk || step_->offset != 0) {
    address_ = walk_->near(address_, step_->offset, step_->size);
  }
  done_ = flushed_ = 0;
  phase_ = Phase::kData;
}

// A piece ends at the end of a line, so that no line is accessed twice.
std::uint64_t Generator::piece(Address address, std::uint64_t most) const {
  return std::min(most, kPieceBytes - address % kLineBytes);
}

void Generator::data(Access& access) {
  const Step& step = *step_;
  const std::uint64_t offset = step.wrap > 0 ? done_ % step.wrap : done_;
  std::uint64_t most = std::min(step.size - done_, or_else(step.wrap, kEndless) - offset);
  if (step.flush) most = std::min(most, or_else(step.flush_every, kEndless) - (done_ - flushed_));
  if (step.fence) most = std::min(most, or_else(step.fence_every, kEndless) - state_->unfenced);

  const bool first = done_ == 0;
  access.address = address_ + offset;
  access.size = static_cast<std::uint32_t>(piece(access.address, most));
  access.op = step.op;
  access.dependent = step.dependent;
  access.continues = !first;
  access.spills = first ? step.spills : 0;
  access.instructions = first ? step.instructions : offset == 0 ? step.wrap_instructions : 0;
  access.line_spills = step.line_spills;
  if (step.jitter > 0 && access.instructions > 0) {
    const float factor = 1 + step.jitter * static_cast<float>(2 * random_.uniform() - 1);
    access.instructions *= factor;
    access.spills *= factor;
  }
  access.line_instructions = step.line_instructions;
  access.delay = (first ? step.delay : 0) + take_pause();

  done_ += access.size;
  state_->unfenced += access.size;
  bytes_[operation_] += access.size;
  lines_ += (access.size + kLineBytes - 1) / kLineBytes;
}

void Generator::flush(Access& access) {
  make_instruction(access, step_->flush.value_or(Op::kClwb));
  access.line_instructions = step_->line_instructions;
  access.address = address_ + flushed_;
  access.size = static_cast<std::uint32_t>(piece(access.address, done_ - flushed_));
  access.delay = take_pause();
  flushed_ += access.size;
}

Time Generator::take_pause() {
  if (pause_ > 0) spoil_timing();
  return std::exchange(pause_, 0);
}

void Generator::advance() {
  const Step& step = *step_;
  const bool at_end = done_ == step.size;
  // A fence interval longer than the access counts across accesses.
  const bool fence_due =
      step.fence && state_->unfenced > 0 &&
      (state_->unfenced == step.fence_every || (at_end && step.fence_every <= step.size));
  if (step.flush && flushed_ < done_ &&
      (phase_ == Phase::kFlush || at_end || fence_due || done_ - flushed_ == step.flush_every)) {
    phase_ = Phase::kFlush;
  } else if (fence_due) {
    phase_ = Phase::kFence;
  } else if (!at_end) {
    phase_ = Phase::kData;
  } else if (step_ != &group_.operations[operation_].steps.back()) {
    ++step_;
    ++state_;
    begin_step();
  } else {
    phase_ = timed_ ? Phase::kEnd : Phase::kBegin;
  }
}

// A thread that the sampler has held up does not catch up. It starts anew at a random phase, which
// is a whole period away on average, so that holding it up often adds no traffic.
void Generator::keep_pace(std::size_t operation, Time ended) {
  const bool spoilt = operation == kSpoilt;
  const Time period = group_.operations[spoilt ? operation_ : operation].period;
  if (period == 0) return;
  if (due_ == kNever || spoilt) {
    due_ = ended + static_cast<Time>(random_.below(due_ == kNever ? period : 2 * period));
  } else {
    due_ += period;
  }
  idle_ = std::max<Time>(due_ - ended, 0);
}

void Generator::clock(Time time) {
  if (started_at_ == kNever) {
    started_at_ = time;
    return;
  }
  keep_pace(being_timed_.front(), time);
  const Time taken = time - std::exchange(started_at_, kNever);
  const std::size_t operation = being_timed_.pop();
  if (operation == kSpoilt) return;
  spin_ = static_cast<Time>(static_cast<double>(taken) * (1 / group_.duty - 1));
  if (latencies_ != nullptr) (*latencies_)[operation].add(taken);
}

}  // namespace xpsim
