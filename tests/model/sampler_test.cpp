#include "drivers/sampled/sampler.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <map>
#include <set>
#include <thread>

#include "drivers/sampled/footprint.h"
#include "drivers/sampled/ratio.h"
#include "drivers/sampled/side_by_side.h"
#include "drivers/sampled/walk.h"
#include "kernel/sizes.h"

namespace xpsim::test {
namespace {

constexpr Stretch kStretch{64 * kKiB, 4 * kKiB, 6};

Range range_of(std::uint64_t size, Order order = Order::kSequential) {
  Range range;
  range.size = size;
  range.order = order;
  return range;
}

TEST(Walk, VisitsEverySlotOnceInEachPassAndInTheSameOrder) {
  Random random(1);
  for (const Order order : {Order::kSequential, Order::kDescending, Order::kShuffled}) {
    for (const Stretch stretch : {kStretch, Stretch{64 * kKiB, 256 * kKiB, 3}}) {
      for (const std::uint64_t size : {256, 1000, 4096}) {
        Range range = range_of(500 * size * (1 + random.below(20)), order);
        range.window = 10 * size;
        Walk walk(range, size, 0, stretch, random);
        std::vector<Address> pass;
        while (pass.size() < range.size / size) pass.push_back(walk.next(random));
        const std::set<Address> distinct(pass.begin(), pass.end());
        EXPECT_EQ(distinct.size(), pass.size());
        EXPECT_EQ(*distinct.rbegin(), range.size - size);
        for (const Address address : pass) ASSERT_EQ(walk.next(random), address);
      }
    }
  }
}

TEST(Walk, SpreadsAShortSampleOverALongRange) {
  Random random(2);
  const Range range = range_of(120 * kGiB);
  Walk walk(range, kPageBytes, 0, kStretch, random);
  std::vector<int> tenths(10);
  for (int page = 0; page < 2000; ++page) ++tenths[walk.next(random) / (12 * kGiB)];
  for (const int pages : tenths) EXPECT_NEAR(pages, 200, 40);
}

TEST(Walk, KeepsItsTurnAmongTheDimmsWhenItLeaps) {
  Random random(3);
  const Range range = range_of(2 * kGiB);
  Walk walk(range, 256, 0, kStretch, random);
  Address last = walk.next(random);
  int leaps = 0;
  for (int access = 0; access < 10'000; ++access) {
    const Address next = walk.next(random);
    ASSERT_EQ(next % kStretch.stripe(), (last + 256) % kStretch.stripe());
    leaps += next != last + 256 ? 1 : 0;
    last = next;
  }
  EXPECT_NEAR(leaps, 10'000 * 256.0 / (72 * kKiB), 1);
}

TEST(Walk, ScattersThePopularSlotsAndShiftsThemForEachThread) {
  const auto hottest = [](std::optional<std::uint64_t> shift, std::uint64_t thread) {
    Random random(thread);
    Range range = range_of(kGiB, Order::kZipf);
    range.zipf_alpha = 2;
    range.zipf_shift = shift;
    Walk walk(range, kPageBytes, thread, kStretch, random);
    std::map<Address, int> visits;
    for (int access = 0; access < 10'000; ++access) ++visits[walk.next(random)];
    std::set<Address> found;
    for (const auto& [address, count] : visits) {
      if (count > 400) found.insert(address);
    }
    return found;
  };
  EXPECT_EQ(hottest(std::nullopt, 0), (std::set<Address>{0, kPageBytes, 2 * kPageBytes}));
  const std::set<Address> shared = hottest(0, 0);
  ASSERT_EQ(shared.size(), 3);
  EXPECT_GT(*shared.rbegin() - *shared.begin(), 100 * kMiB);
  EXPECT_EQ(hottest(0, 1), shared);
  EXPECT_NE(hottest(1, 1), hottest(1, 0));
  EXPECT_EQ(hottest(1, 1), hottest(2, 0));
}

TEST(Ratio, WeighsReplicationsByTheirLength) {
  Ratio rate;
  for (const double time : {1, 1, 4}) rate.add(10, time);
  EXPECT_DOUBLE_EQ(rate.value(), 5);
}

TEST(Ratio, CoversTheTruth95TimesIn100HoweverFewTheReplications) {
  Random random(4);
  for (const int replications : {4, 8, 16}) {
    int covered = 0;
    for (int trial = 0; trial < 4000; ++trial) {
      Ratio ratio;
      for (int count = 0; count < replications; ++count) {
        double nearly_normal = 0;
        for (int term = 0; term < 12; ++term) nearly_normal += random.uniform();
        ratio.add(nearly_normal, 1);
      }
      covered += std::abs(ratio.value() - 6) <= 1.96 * ratio.error() ? 1 : 0;
    }
    EXPECT_NEAR(covered / 4000.0, 0.95, 0.012) << replications;
  }
}

Workload one_step(int threads, const Step& step, std::uint64_t timed_every = 0) {
  return {{threads, {{{step}}}, 0, timed_every}};
}

TEST(Sampler, LeavesItsOwnPausesOutOfTheLatencies) {
  Step step;
  step.size = 256;
  step.range = range_of(kGiB);
  step.range->memory = Memory::kDram;
  step.range->spacing = kGiB;
  const Sample run = sample(one_step(2, step, 1), Machine::load("fast20"), {1, 0.3, nullptr});
  const GroupSample& group = run.groups.front();
  const double seconds = static_cast<double>(run.duration) * 1e-12;
  EXPECT_NEAR(group.latencies[0].count(), group.operations_per_second[0] * seconds, 20);
  // The slowest load waits for one refresh of the DRAM; a pause lasts several times as long.
  EXPECT_LT(group.latencies[0].percentile(100), 700);
}

TEST(Sampler, KeepsAnOperationsPeriodAndDoesNotTimeTheWait) {
  Step step;
  step.range = range_of(kGiB, Order::kRandom);
  step.range->memory = Memory::kDram;
  Workload workload = one_step(2, step, 1);
  workload[0].operations[0].period = 10'000 * kNanosecond;
  const Sample run = sample(workload, Machine::load("fast20"), {1, 0.05, nullptr});
  EXPECT_NEAR(run.groups[0].operations_per_second[0], 200'000, 2000);
  EXPECT_LT(run.groups[0].latencies[0].mean(), 200);
}

TEST(Sampler, OffersOtherCoresWorkUnlessItIsRough) {
  Step step;
  step.range = range_of(kGiB);
  step.range->memory = Memory::kDram;
  step.range->spacing = kGiB;
  for (const bool rough : {false, true}) {
    int offers = 0;
    const auto cores = [&] { return ++offers + 1; };
    sample(one_step(2, step), Machine::load("fast20"), {1, 1, nullptr, {}, rough, cores});
    EXPECT_EQ(offers > 0, !rough);
  }
}

TEST(Sampler, KeepsToOneMachineWhereBlocksGrowHot) {
  for (const std::uint64_t region : {64 * kKiB, kGiB}) {
    Step step;
    step.op = Op::kNtStore;
    step.range = range_of(region, Order::kRandom);
    EXPECT_EQ(Footprint(one_step(2, step), Machine::load("fast20"), 1).matures, region < kGiB);
  }
}

TEST(SideBySide, RunsEachTaskOnceAndSeveralAtATime) {
  std::vector<std::atomic<int>> runs(9);
  side_by_side(9, 3, nullptr, [&](int number, const Poll& /*poll*/) {
    ++runs[number];
    while (runs[0] == 0 || runs[1] == 0 || runs[2] == 0) std::this_thread::yield();
  });
  for (const std::atomic<int>& count : runs) EXPECT_EQ(count, 1);
}

TEST(SideBySide, AnInterruptOrAFaultEndsEndlessTasks) {
  for (const bool interrupted : {true, false}) {
    std::atomic<int> started = 0;
    const auto poll = [&] {
      if (interrupted) throw Error("interrupted");
    };
    const auto task = [&](int number, const Poll& own_poll) {
      for (++started; started < 3;) std::this_thread::yield();
      if (number == 2 && !interrupted) throw Error("fault");
      if (number == 0) return;
      while (true) own_poll();
    };
    EXPECT_THROW(side_by_side(3, 3, poll, task), Error);
  }
}

}  // namespace
}  // namespace xpsim::test
