// The clock and what happens next. Events of the next few microseconds sit in a wheel of
// one-nanosecond buckets, so their cost does not grow with their number; later ones sit in a heap.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "xpsim.h"

namespace xpsim {

/// Lives in its owner, so scheduling allocates nothing. It is in the queue at most once.
class Event {
 public:
  virtual ~Event() = default;
  virtual void fire() = 0;
  [[nodiscard]] bool scheduled() const { return time_ != kNever; }

 private:
  friend class EventQueue;
  Time time_ = kNever;
  Event* next_ = nullptr;
};

/// An event that calls a method of its owner.
template <typename Owner, void (Owner::*kMethod)()>
class Alarm final : public Event {
 public:
  explicit Alarm(Owner& owner) : owner_(owner) {}
  void fire() override { (owner_.*kMethod)(); }

 private:
  Owner& owner_;
};

class EventQueue {
 public:
  [[nodiscard]] Time now() const { return now_; }

  [[gnu::always_inline]] void schedule(Event& event, Time time) {
    assert(!event.scheduled() && time >= now_);
    event.time_ = time;
    if (time - now_ >= kHorizon) return schedule_distant(event);
    const std::size_t bucket = bucket_of(time);
    Event** link = &wheel_[bucket];
    while (*link != nullptr && (*link)->time_ <= time) link = &(*link)->next_;
    event.next_ = *link;
    *link = &event;
    occupied_[bucket / 64] |= std::uint64_t{1} << (bucket % 64);
    ++in_wheel_;
  }

  [[nodiscard]] Time next_time() const {
    return std::min(in_wheel_ > 0 ? wheel_[first_bucket()]->time_ : kNever, distant_time());
  }

  /// Fires every event up to and including `limit`, and leaves now() at the last of them.
  void run(Time limit) {
    if (onlooker_ != nullptr) run_between_looks(limit);
    fire_until(limit);
  }

  void advance_to(Time time) {
    run(time);
    while (onlooker_ != nullptr && next_look_ <= time) look();
    now_ = std::max(now_, time);
  }

  /// Fires the one onlooker when the clock gets to `time`, before the events of that time. Unlike
  /// an event it is no reason for the clock to get there, so a run ends when it would without it.
  void look_at(Time time, Event& onlooker) {
    next_look_ = time;
    onlooker_ = &onlooker;
  }

 private:
  static constexpr int kBucketBits = 10;
  static constexpr std::size_t kBuckets = 1 << 12;
  static constexpr Time kHorizon = Time{kBuckets - 65} << kBucketBits;
  using Distant = std::tuple<Time, std::uint64_t, Event*>;

  /// Kept apart, so that what remains of schedule() is small enough to be inlined.
  [[gnu::noinline]] void schedule_distant(Event& event) {
    distant_.emplace(event.time_, distant_count_++, &event);
  }

  void fire_until(Time limit) {
    while (Event* event = pop(limit)) {
      now_ = event->time_;
      event->time_ = kNever;
      event->fire();
    }
  }

  [[gnu::cold]] void run_between_looks(Time limit) {
    while (onlooker_ != nullptr && next_look_ <= limit) {
      fire_until(next_look_ - 1);
      if (next_time() > limit || next_time() == kNever) return;
      look();
    }
  }

  void look() {
    now_ = next_look_;
    std::exchange(onlooker_, nullptr)->fire();
  }

  static std::size_t bucket_of(Time time) {
    return static_cast<std::size_t>(time >> kBucketBits) % kBuckets;
  }

  // `occupied_` has a bit for each bucket. The search may start at the beginning of the word that
  // holds now(), because kHorizon keeps later events from wrapping around into that word.
  [[nodiscard]] std::size_t first_bucket() const {
    std::size_t word = bucket_of(now_) / 64;
    while (occupied_[word] == 0) word = (word + 1) % (kBuckets / 64);
    return word * 64 + __builtin_ctzll(occupied_[word]);
  }

  [[nodiscard]] Time distant_time() const {
    return distant_.empty() ? kNever : std::get<Time>(distant_.top());
  }

  Event* pop(Time limit) {
    if (in_wheel_ > 0) {
      const std::size_t bucket = first_bucket();
      Event* event = wheel_[bucket];
      if (event->time_ < distant_time()) {
        if (event->time_ > limit) return nullptr;
        wheel_[bucket] = event->next_;
        occupied_[bucket / 64] ^= static_cast<std::uint64_t>(event->next_ == nullptr)
                                  << (bucket % 64);
        --in_wheel_;
        return event;
      }
    }
    if (distant_.empty() || distant_time() > limit) return nullptr;
    Event* event = std::get<Event*>(distant_.top());
    distant_.pop();
    return event;
  }

  Time now_ = 0;
  std::size_t in_wheel_ = 0;
  std::vector<Event*> wheel_ = std::vector<Event*>(kBuckets);
  std::vector<std::uint64_t> occupied_ = std::vector<std::uint64_t>(kBuckets / 64);
  std::priority_queue<Distant, std::vector<Distant>, std::greater<>> distant_;
  std::uint64_t distant_count_ = 0;
  Event* onlooker_ = nullptr;
  Time next_look_ = 0;
};

}  // namespace xpsim
