// A cache whose state is drawn must behave like one that has really been warmed up.
#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "dram_cache/direct_tags.h"
#include "dram_cache/set_tags.h"
#include "drivers/sampled/scatter.h"
#include "drivers/sampled/steady_habits.h"
#include "drivers/sampled/walk.h"
#include "rig.h"

namespace xpsim::test {
namespace {

constexpr std::uint64_t kCachedLine = 4 * kKiB;
constexpr std::uint64_t kLines = 256;

struct Rates {
  double misses = 0;
  double write_backs = 0;
};

/// One thread uses a range `times` the cache's size. A quarter of its accesses write.
class Trial {
 public:
  Trial(Order order, std::uint64_t size, double times, int ways, const std::string& policy,
        bool scattered = false)
      : machine_(round_machine({{"dram_cache.policy", policy}})), ways_(ways) {
    Range range;
    range.size = static_cast<std::uint64_t>(times * kLines) * kCachedLine;
    range.order = order;
    range.zipf_alpha = 0.99;
    if (scattered) range.zipf_shift = 0;
    workload_.emplace_back();
    for (const Op op : {Op::kNtStore, Op::kLoad}) {
      Step step;
      step.op = op;
      step.size = size;
      step.range = range;
      workload_[0].operations.push_back({{step}, op == Op::kLoad ? 3.0 : 1.0});
      if (in_passes(order)) break;
    }
  }

  /// The range is in tiered memory, and the cache is in front of its slow tier.
  Trial& tiered(const std::string& weights) {
    machine_.set("tiering.weights", weights);
    for (Operation& operation : workload_[0].operations) {
      for (Step& step : operation.steps) {
        if (step.range) step.range->memory = Memory::kTiered;
      }
    }
    deal_ = Deal(TieringParameters({machine_}).weights);
    return *this;
  }

  Rates warmed(std::uint64_t accesses) {
    const std::unique_ptr<Tags> tags = cache(0);
    Walk walk = new_walk();
    run(*tags, walk, 20 * kLines);
    return run(*tags, walk, accesses);
  }

  /// Over short samples, each of which starts from a new draw.
  Rates drawn(std::uint64_t accesses, std::uint64_t each) {
    Rates sum;
    const std::uint64_t samples = accesses / each;
    for (std::uint64_t seed = 0; seed < samples; ++seed) {
      const SteadyHabits habits(workload_, machine_, topology_, seed);
      const std::unique_ptr<Tags> tags = cache(seed);
      tags->assume(habits);
      Walk walk = new_walk();
      const Rates rates = run(*tags, walk, each);
      sum.misses += rates.misses / double(samples);
      sum.write_backs += rates.write_backs / double(samples);
    }
    return sum;
  }

 private:
  [[nodiscard]] const Step& step() const { return workload_[0].operations[0].steps[0]; }

  Walk new_walk() { return {*step().range, step().size, 0, {kGiB, kCachedLine, 1, true}, random_}; }

  [[nodiscard]] std::unique_ptr<Tags> cache(std::uint64_t seed) const {
    const CacheShape shape{kCachedLine,        ways_, kLines / ways_ * kCachedLine,
                           step().range->size, 1,     {}};
    if (ways_ == 1) return std::make_unique<DirectTags>(shape);
    return std::make_unique<SetTags>(shape, DramCacheParameters({machine_}).policy,
                                     Geometry{1, kGiB, 64, ways_}, Seed(seed));
  }

  std::uint64_t next_in_slow(Walk& walk) {
    while (true) {
      const std::uint64_t address = offset_of(walk.next(random_));
      const Frame frame = deal_.frame_of(address / kPageBytes);
      if (frame.slow) return frame.address() + address % kPageBytes;
    }
  }

  Rates run(Tags& tags, Walk& walk, std::uint64_t accesses) {
    Rates rates;
    for (std::uint64_t count = 0; count < accesses; ++count) {
      const bool writes = workload_[0].operations.size() == 1 || random_.below(4) == 0;
      const Request request{next_in_slow(walk), 0, 0, writes ? Command::kWrite : Command::kRead};
      const Tags::Outcome outcome = tags.use(request, false, ++now_);
      rates.misses += outcome.hit ? 0 : 1 / double(accesses);
      rates.write_backs += outcome.dirty_victim ? 1 / double(accesses) : 0;
    }
    return rates;
  }

  Machine machine_;
  int ways_;
  Deal deal_{{0, 1}};
  Workload workload_;
  Context context_{{}};
  Topology topology_{context_, machine_, Seed(0)};
  Random random_{1};
  Time now_ = 0;
};

void expect_steady(Trial trial, std::uint64_t sample = kLines, std::uint64_t accesses = 6000) {
  const Rates real = trial.warmed(accesses);
  const Rates drawn = trial.drawn(accesses, sample);
  EXPECT_NEAR(drawn.misses, real.misses, 0.03);
  EXPECT_NEAR(drawn.write_backs, real.write_backs, 0.03);
}

TEST(Habits, RandomAccessesHitInProportionToTheCachesSize) {
  for (const int ways : {1, 8}) {
    const Rates drawn = Trial(Order::kRandom, 64, 4, ways, "lru").drawn(4000, 100);
    EXPECT_NEAR(drawn.misses, 0.75, 0.02);
    // A line is used 4/3 times while it stays, and is clean if all of those read: 9/13 of the time.
    EXPECT_NEAR(drawn.write_backs, 0.75 * 4 / 13, 0.02);
    EXPECT_EQ(Trial(Order::kRandom, 64, 1, ways, "lru").drawn(1000, 1000).misses, 0);
  }
}

TEST(Habits, ASweepBeyondTheCacheAlwaysMissesUnlessChanceEvicts) {
  EXPECT_NEAR(Trial(Order::kSequential, kCachedLine, 1.5, 8, "lru").drawn(512, 256).misses, 1,
              1e-9);
  EXPECT_NEAR(Trial(Order::kSequential, kCachedLine, 1.5, 8, "fifo").drawn(512, 256).misses, 1,
              1e-9);
  // This one holds only while a sample replaces a small part of the cache; see
  // docs/reference/cxl.md. Chance decides each access, so it takes more of them.
  expect_steady({Order::kSequential, kCachedLine, 2, 8, "random"}, kLines / 8, 18000);
}

TEST(Habits, ZipfsHotLinesAreInTheCacheWhereverTheyLie) {
  for (const bool scattered : {false, true}) {
    SCOPED_TRACE(scattered);
    expect_steady({Order::kZipf, kKiB, 20, 1, "lru", scattered});
    expect_steady({Order::kZipf, kKiB, 20, 8, "lru", scattered});
    expect_steady({Order::kZipf, kKiB, 20, 8, "fifo", scattered});
  }
}

TEST(Habits, ACacheInTheSlowTierHoldsOnlyThePagesThatAreDealtToIt) {
  // Half of the range is the cache's size twice.
  Trial random(Order::kRandom, 64, 4, 8, "lru");
  EXPECT_NEAR(random.tiered("1:1").drawn(4000, 100).misses, 0.5, 0.03);
  for (const bool scattered : {false, true}) {
    Trial zipf(Order::kZipf, kKiB, 20, 8, "lru", scattered);
    zipf.tiered("3:2");
    EXPECT_NEAR(zipf.drawn(6000, kLines).misses, zipf.warmed(6000).misses, 0.03) << scattered;
  }
}

TEST(Scatter, GivesEachRankASlotOfItsOwnThatShowsIt) {
  for (const std::uint64_t slots : {1, 2, 64, 1000}) {
    const Scatter scatter(slots, 77);
    std::set<std::uint64_t> taken;
    for (std::uint64_t rank = 0; rank < slots; ++rank) {
      taken.insert(scatter.slot_of(rank));
      ASSERT_EQ(scatter.rank_of(scatter.slot_of(rank)), rank);
    }
    EXPECT_EQ(taken.size(), slots);
    EXPECT_EQ(*taken.rbegin(), slots - 1);
  }
}

}  // namespace
}  // namespace xpsim::test
