#include "common/clock.h"

#include <gtest/gtest.h>

namespace xpsim::hosts {
namespace {

TEST(HostClock, APeriodOfAThirdOfANanosecondDoesNotDrift) {
  const Clock clock = Clock::of_frequency(3'000'000'000);
  EXPECT_EQ(clock.time_at(1), 333);
  EXPECT_EQ(clock.time_at(3), 1000);
  EXPECT_EQ(clock.time_at(3'000'000'000'000'000), 1'000'000'000'000'000'000);
}

TEST(HostClock, AWakeUpIsAtTheFirstTickThatReachesItsTime) {
  for (const Clock clock : {Clock(1, 1), Clock(833, 1), Clock(1000, 3), Clock(1, 1000)}) {
    for (Time time = 1; time < 5000; time += 7) {
      const Tick tick = clock.tick_at(time);
      EXPECT_GE(clock.time_at(tick), time);
      EXPECT_LT(clock.time_at(tick - 1), time);
    }
  }
}

TEST(HostClock, NeverStaysNever) { EXPECT_EQ(Clock(1, 1000).tick_at(kNever), kNoTick); }

TEST(HostClock, RefusesAPeriodOfZero) {
  EXPECT_THROW(Clock(0, 1), Error);
  EXPECT_THROW(Clock::of_frequency(0), Error);
}

}  // namespace
}  // namespace xpsim::hosts
