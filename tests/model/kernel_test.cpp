#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "kernel/event_queue.h"
#include "kernel/histogram.h"
#include "kernel/lru_set.h"
#include "kernel/report.h"
#include "kernel/resource.h"
#include "kernel/ring.h"
#include "kernel/tag_index.h"
#include "rig.h"
#include "xpsim_policy.h"

namespace xpsim::test {
namespace {

using Firing = std::pair<Time, int>;

struct Logged final : Event {
  Logged(EventQueue& queue, std::vector<Firing>& log, int number)
      : queue(queue), log(log), number(number) {}
  void fire() override { log.emplace_back(queue.now(), number); }

  EventQueue& queue;
  std::vector<Firing>& log;
  int number;
};

TEST(EventQueue, FiresByTimeThenByOrderOfSchedulingAtAnyDistance) {
  EventQueue queue;
  Random random(1);
  std::deque<Logged> events;
  std::vector<Firing> expected;
  std::vector<Firing> fired;
  for (int number = 0; number < 5000; ++number) {
    // From picoseconds to a millisecond, with ties between near and distant events.
    Time time = queue.now() + static_cast<Time>(random.below(1ULL << random.below(31)));
    if (number % 3 == 2) time = std::max(queue.now(), expected[random.below(number)].first);
    queue.schedule(events.emplace_back(queue, fired, number), time);
    expected.emplace_back(time, number);
    queue.advance_to(queue.now() + static_cast<Time>(random.below(1ULL << random.below(23))));
  }
  queue.run(kNever);
  std::sort(expected.begin(), expected.end());
  EXPECT_TRUE(fired == expected);
  EXPECT_EQ(queue.next_time(), kNever);
}

TEST(EventQueue, AdvancingIncludesItsLimitAndNothingLater) {
  EventQueue queue;
  std::vector<Firing> fired;
  Logged first(queue, fired, 1);
  Logged second(queue, fired, 2);
  queue.schedule(second, 101);
  queue.schedule(first, 100);
  queue.advance_to(100);
  EXPECT_FALSE(first.scheduled());
  EXPECT_TRUE(second.scheduled());
  EXPECT_EQ(queue.next_time(), 101);
}

TEST(Ring, KeepsItsOrderWhileItGrowsAndWraps) {
  Ring<int> ring;
  std::deque<int> plain;
  Random random(1);
  for (int step = 0; step < 2000; ++step) {
    if (plain.empty() || random.below(5) < 3) {
      ring.push(step);
      plain.push_back(step);
    } else {
      const std::size_t index = random.below(2) * random.below(plain.size());
      ASSERT_EQ(ring.take(index), plain[index]);
      plain.erase(plain.begin() + static_cast<int>(index));
    }
    ASSERT_EQ(ring.size(), plain.size());
  }
}

TEST(TagIndex, FindsExactlyTheTagsThatItHolds) {
  constexpr int kEntries = 8;
  TagIndex index(kEntries);
  std::vector<std::uint64_t> tags(kEntries, ~0ULL);
  Random random(1);
  for (int step = 0; step < 5000; ++step) {
    const std::uint64_t tag = random.below(60) << 20;
    const auto holder = static_cast<int>(std::find(tags.begin(), tags.end(), tag) - tags.begin());
    ASSERT_EQ(index.find(tag), holder < kEntries ? holder : TagIndex::kAbsent);
    const auto entry = static_cast<int>(random.below(kEntries));
    index.erase(entry);
    tags[entry] = holder < kEntries ? ~0ULL : tag;
    if (holder == kEntries) index.insert(entry, tag);
  }
}

TEST(LruSet, DropsTheLeastRecentlyUsedAndIgnoresTheDirtyBit) {
  constexpr int kLast = LruSet::kWays - 1;
  LruSet set;
  for (std::uint32_t tag = 1; tag <= LruSet::kWays; ++tag) set.replace(kLast, tag | LruSet::kDirty);
  set.replace(set.find(1), 1);
  EXPECT_EQ(set.replace(kLast, 99), 2 | LruSet::kDirty);
  EXPECT_EQ(set.find(2), LruSet::kAbsent);
  set.erase(set.find(99));
  EXPECT_EQ(set.find(1), 0);
  EXPECT_EQ(set[kLast], LruSet::kEmpty);
}

TEST(Resource, ServesOneAfterAnother) {
  Resource bus;
  EXPECT_EQ(bus.book(10, 5), 10);
  EXPECT_EQ(bus.book(11, 5), 15);
  EXPECT_EQ(bus.busy(17), 7);
  EXPECT_EQ(bus.book(30, 5), 30);
  EXPECT_EQ(bus.busy(100), 15);
  bus.book(1000, 5);
  EXPECT_GE(bus.busy(100), 0);
}

TEST(Histogram, PercentilesAreWithinABin) {
  Histogram histogram;
  EXPECT_EQ(histogram.percentile(50), 0);
  for (Time time = 1; time <= 1000; ++time) histogram.add(time * kNanosecond);
  EXPECT_NEAR(histogram.mean(), 500.5, 1e-9);
  EXPECT_NEAR(histogram.std_dev(), 288.67, 0.01);
  EXPECT_NEAR(histogram.percentile(0), 1, 0.016);
  for (const double percent : {10, 50, 99}) {
    EXPECT_NEAR(histogram.percentile(percent), 10 * percent, 0.16 * percent);
  }
  EXPECT_EQ(histogram.percentile(100), 1000);
}

TEST(Random, IsEvenAndFollowsItsSeed) {
  Random random(7);
  EXPECT_EQ(random.next(), Random(7).next());
  EXPECT_NE(Random(7).next(), Random(8).next());
  std::map<std::uint64_t, int> counts;
  for (int draw = 0; draw < 6000; ++draw) ++counts[random.below(6)];
  EXPECT_EQ(counts.size(), 6U);
  for (const auto& [value, count] : counts) EXPECT_NEAR(count, 1000, 120) << value;
}

TEST(Report, GivesNoNegativeShareWhenWorkIsBookedFarAhead) {
  Resource channel;
  const auto snapshot = [&](Time now) {
    Report report(now);
    report.average("utilisation", "ratio", "", channel.busy(now));
    return report;
  };
  channel.book(0, 50);
  const Report earlier = snapshot(100);
  channel.book(1000, 10);
  EXPECT_EQ(snapshot(200).since(earlier).statistics().at(0).value, 0);
}

TEST(Report, GivesTotalsAndAveragesOfAPeriod) {
  Level queue;
  std::uint64_t count = 3;
  const auto snapshot = [&](Time now) {
    Report report(now);
    for (int part = 0; part < 2; ++part) report.total("count", "", "", count);
    report.average("level", "", "", queue.integral(now));
    report.average("level", "", "", 0);  // A part that is not in use does not dilute the average.
    return report;
  };
  queue.raise(0);
  const Report earlier = snapshot(100);
  queue.raise(125);
  queue.lower(175);
  count = 10;
  const std::vector<Statistic> period = snapshot(200).since(earlier).statistics();
  EXPECT_EQ(statistic(period, "count"), 14);
  EXPECT_EQ(statistic(period, "level"), 1.5);
}

}  // namespace
}  // namespace xpsim::test
