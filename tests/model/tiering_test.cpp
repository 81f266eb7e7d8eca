// Tiered memory: the deal, faults and copies, and the steady state that a sample starts from.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "drivers/sampled/scattered_ranks.h"
#include "rig.h"
#include "tiering/live_pager.h"
#include "tiering/miniature.h"

namespace xpsim::test {
namespace {

constexpr Memory kTiered = Memory::kTiered;
// On the round machine: 70 ns to the controller and back, and 8 ns on the channel.
constexpr double kDramRead = 70 + 20 + 10 + 8;
constexpr double kOpenRowRead = 70 + 10 + 8;
constexpr double kMediaRead = 70 + 172 + 50 + 8;
constexpr double kBufferRead = 70 + 50 + 8;

/// The scan unmaps one page every 100 us, and a page is hot for 50 us after that.
Changes promoting(const Changes& changes = {}) {
  return with({{"tiering.weights", "1:1"},
               {"tiering.policy", "promotion"},
               {"promotion.scan_size", "4K"},
               {"promotion.scan_period", "100us"},
               {"promotion.hot_threshold", "50us"},
               {"tiering.fault", "1000"},
               {"tiering.remap", "2000"},
               {"tiering.copy_lines", "1"}},
              changes);
}

/// It has used its first pages at time 0.
struct Program : Rig {
  explicit Program(const Changes& changes = {}, std::uint64_t pages = 2) : Rig(promoting(changes)) {
    for (std::uint64_t page = 0; page < pages; ++page) {
      offer(kRead, page * kPageBytes, kLineBytes, 0, kTiered);
    }
    run();
  }

  double read_at(Time microseconds, std::uint64_t page) {
    memory.advance_to(microseconds * kMicrosecond);
    return time(kRead, page * kPageBytes, kTiered);
  }

  bool in_dram(std::uint64_t page) {
    return nanoseconds(memory.idle_latency({page * kPageBytes, 0, 0, kRead, kTiered})) == kDramRead;
  }
};

TEST(Tiering, WeightsAreTwoWholeNumbers) {
  Machine machine;
  machine.set("tiering.weights", " 255 : 0 ");
  EXPECT_EQ(machine.text("tiering.weights"), "255:0");
  for (const char* bad : {"3", "0:0", "256:1", "1.5:1", "-1:2", "3:1:1", ":", "3:", "a:b", ""}) {
    EXPECT_THROW(machine.set("tiering.weights", bad), Error) << bad;
  }
}

TEST(Tiering, DealsPagesInTurnByWeight) {
  Rig rig(Changes{{"tiering.weights", "3:2"}});
  std::string tiers;
  for (std::uint64_t page = 0; page < 10; ++page) {
    tiers += rig.time(kRead, page * kPageBytes, kTiered) == kMediaRead ? 's' : 'd';
  }
  EXPECT_EQ(tiers, "dddssdddss");
  EXPECT_EQ(rig["dram.read_bytes"], 6 * 64);
  EXPECT_EQ(rig["tiering.slow_bytes"], 4 * 64);
  // Each tier is filled without gaps.
  const Deal deal({3, 2});
  EXPECT_EQ(deal.frame_of(7).number, 5U);
  EXPECT_EQ(deal.frame_of(8).number, 2U);
}

TEST(Tiering, EndsWhereTheFirstTierIsFull) {
  const auto capacity = [](const Changes& changes) {
    return Rig(with({{"dram.capacity", "3G"}}, changes)).memory.capacity(kTiered);
  };
  EXPECT_EQ(capacity({{"tiering.weights", "3:1"}}), 4 * kGiB);
  EXPECT_EQ(capacity({{"tiering.weights", "1:4"}}), 5 * kGiB);
  EXPECT_EQ(capacity({{"tiering.weights", "1:0"}}), 3 * kGiB);
  const Changes card = {
      {"tiering.weights", "0:1"}, {"cxl.devices", "1"}, {"cxl.dram_capacity", "9G"}};
  EXPECT_EQ(capacity(card), 9 * kGiB);
  EXPECT_EQ(capacity(with(card, {{"tiering.slow", "pmem"}})), 4 * kGiB);
  EXPECT_EQ(capacity({{"pmem.mode", "memory"}}), 0U);
  EXPECT_THROW(capacity({{"tiering.slow", "cxl"}}), Error);
}

TEST(Tiering, OneWeightAloneIsThatMemory) {
  for (const auto& [weights, memory] : {std::pair{"1:0", Memory::kDram}, {"0:1", Memory::kCxl}}) {
    const auto times =
        [changes = promoting({{"tiering.weights", weights}, {"cxl.devices", "1"}})](Memory where) {
          Rig rig(changes);
          rig.offer(kRead, 0, 32 * kKiB, 0, where);
          rig.offer(Command::kWrite, kMiB, 32 * kKiB, 0, where);
          rig.run();
          return rig.times(0);
        };
    EXPECT_EQ(times(kTiered), times(memory));
  }
}

TEST(Tiering, TheSlowTierSetsThePaceOfAScan) {
  const auto rate = [](const char* mts) {
    Rig rig({{"tiering.weights", "3:1"}, {"source.read_credits", "1024"}, {"bus.mts", mts}});
    rig.offer(kRead, 0, 2 * kMiB, 0, kTiered);
    return 2 * kMiB / rig.run();
  };
  // The media reads 8 GB/s, and has a quarter of the pages.
  EXPECT_NEAR(rate("4000"), 8 / 0.25, 0.5);
  // Its channel carries 8 GB/s too, and also a sixth of the DRAM's three quarters.
  EXPECT_NEAR(rate("1000"), 8 / (0.25 + 0.75 / 6), 0.3);
}

TEST(Tiering, NoWriteIsRefusedForDurability) {
  Rig rig(Changes{{"tiering.weights", "0:1"}, {"cxl.devices", "1"}, {"cxl.media", "optane"}});
  Request request{0, 0, 0, Command::kWriteBack, Memory::kCxl};
  request.durable_at_once = true;
  EXPECT_FALSE(rig.memory.send(request));
  request.memory = kTiered;
  EXPECT_TRUE(rig.memory.send(request));
}

TEST(Tiering, ALateAccessPaysTheFaultAndStays) {
  EXPECT_EQ(Program().read_at(99, 1), kMediaRead);
  Program late;
  EXPECT_EQ(late.read_at(151, 1), 1000 + kMediaRead);
  EXPECT_EQ(late.read_at(160, 1), kMediaRead);
  EXPECT_EQ(late["tiering.faults"], 1);
  EXPECT_EQ(late["tiering.copied_bytes"], 0);
  EXPECT_EQ(Program(Changes{{"tiering.policy", "static"}}).read_at(110, 1), kMediaRead);
}

TEST(Tiering, APromotionWaitsForItsCopyAndDemotesAnother) {
  Program program;
  program.memory.reset_statistics();
  // One line at a time: 16 XPLines come from the media, and each write takes 100 ns.
  const double copy = 16 * kMediaRead + 48 * kBufferRead + 64 * 100;
  EXPECT_EQ(program.read_at(149, 1), 1000 + 2000 + copy + kOpenRowRead);
  EXPECT_TRUE(program.in_dram(1));
  EXPECT_FALSE(program.in_dram(0));
  EXPECT_EQ(program["tiering.promotions"], 1);
  EXPECT_EQ(program["tiering.copied_bytes"], 8192);
  EXPECT_EQ(program["pmem.read_bytes"], 4096);
  EXPECT_EQ(program["pmem.write_bytes"], 4096);
  EXPECT_EQ(program["dram.read_bytes"], 4096 + 64);
  EXPECT_EQ(program["dram.write_bytes"], 4096);
}

TEST(Tiering, TheVictimIsThePageThatHasBeenIdleLongest) {
  for (const std::uint64_t idle : {0, 1, 2}) {
    Program program({{"tiering.weights", "3:1"}, {"tiering.candidates", "64"}}, 4);
    for (const Time page : {0, 1, 2}) {
      if (page != static_cast<Time>(idle)) program.read_at(50 + page, page);
    }
    program.read_at(110, 3);
    for (const std::uint64_t page : {0, 1, 2, 3}) EXPECT_EQ(program.in_dram(page), page != idle);
  }
}

TEST(Tiering, APromotionWaitsForAFreeFrame) {
  const auto later_by = [](const char* frames) {
    Program program({{"tiering.free_frames", frames},
                     {"promotion.scan_size", "1M"},
                     {"promotion.hot_threshold", "1s"}},
                    4);
    program.memory.advance_to(101 * kMicrosecond);
    for (const std::uint64_t page : {1, 3}) program.offer(kRead, page * kPageBytes, 64, 1, kTiered);
    program.run();
    return program.times(1)[1] - program.times(1)[0];
  };
  EXPECT_LT(later_by("2"), 1000);
  // The first victim leaves, and then the second page comes: two remaps, and 128 lines of 100 ns.
  EXPECT_GT(later_by("1"), 2 * 2000 + 128 * 100);
}

/// 1,024 pages, half of them in DRAM, of which the scan unmaps 256 in a second.
TieringParameters slow_scan(const Changes& changes = {}) {
  const Machine machine = round_machine(with(
      {{"tiering.weights", "1:1"}, {"tiering.policy", "promotion"}, {"promotion.scan_size", "1M"}},
      changes));
  return TieringParameters({machine});
}

Demand demand_of(const std::function<Heat(std::uint64_t)>& heat, double weight = 1) {
  Demand demand{heat, std::vector<std::uint64_t>(1024), weight};
  std::iota(demand.pages.begin(), demand.pages.end(), 0);
  return demand;
}

TEST(Miniature, FaultsAndPromotesAtTheRatesThatTheScanAndTheHeatGive) {
  const auto settled = [](Heat heat, const Changes& changes, double weight = 1) {
    return settlement_of(slow_scan(changes), demand_of([=](auto) { return heat; }, weight),
                         Seed(1));
  };
  const Changes tenth = {{"promotion.hot_threshold", "100ms"}};
  const Settlement random = settled({10, false}, tenth);
  EXPECT_NEAR(random.faults_per_second, 256, 3);
  EXPECT_NEAR(random.promoted_share, 1 - std::exp(-1), 0.02);
  EXPECT_TRUE(random.settled);
  EXPECT_EQ(random.seconds, 0);
  EXPECT_NEAR(settled({2.5, true}, tenth).promoted_share, 0.25, 0.02);
  // The rates are those of all pages, however few of them are simulated.
  const Changes limited = {{"promotion.scan_size", "4M"}, {"promotion.rate_limit", "1M"}};
  const Settlement few = settled({100, false}, limited, 50);
  EXPECT_NEAR(few.faults_per_second, 1024, 10);
  EXPECT_NEAR(few.promoted_share, 0.25, 0.01);
}

TEST(Miniature, LeavesTheDealAloneIfNoPageIsHot) {
  const Heat heat{10, false};
  const Settlement settlement = settlement_of(slow_scan({{"promotion.hot_threshold", "0"}}),
                                              demand_of([=](auto) { return heat; }), Seed(1));
  EXPECT_EQ(settlement.in_dram[0].at(heat.grade()), 1);
  EXPECT_EQ(settlement.in_dram[1].at(heat.grade()), 0);
}

TEST(Miniature, EndsWhereALongRunOfEveryAccessDoes) {
  // A quarter of the pages are used twice a second, and the others every two seconds.
  const auto heat = [](std::uint64_t page) { return Heat{page < 256 ? 2 : 0.5, false}; };
  const TieringParameters parameters = slow_scan({{"tiering.weights", "1:3"}});
  LivePager pager(parameters, Seed(2));
  Random random(3);
  constexpr int kPerSecond = 512 + 384;
  double faults = 0, promotions = 0, hot = 0, hot_in_dram = 0;
  for (int access = -30 * kPerSecond; access < 100 * kPerSecond; ++access) {
    const std::uint64_t page =
        random.below(kPerSecond) < 512 ? random.below(256) : 256 + random.below(768);
    const bool was_slow = pager.frame_of(page).slow;
    const auto fault =
        pager.touch(page, static_cast<Time>((30 + double(access) / kPerSecond) * kSecond));
    if (access < 0) continue;
    faults += fault ? 1 : 0;
    promotions += fault && fault->swap ? 1 : 0;
    hot += page < 256 ? 1 : 0;
    hot_in_dram += page < 256 && !was_slow ? 1 : 0;
  }
  const Settlement settlement = settlement_of(parameters, demand_of(heat), Seed(4));
  const int grade = heat(0).grade();
  EXPECT_GT(hot_in_dram / hot, 0.45) << "the deal alone gives 0.25";
  EXPECT_NEAR(settlement.in_dram[1].at(grade), hot_in_dram / hot, 0.04);
  EXPECT_NEAR(settlement.faults_per_second, faults / 100, 0.05 * faults / 100);
  EXPECT_NEAR(settlement.promoted_share, promotions / faults, 0.04);
}

TEST(Miniature, SaysWhenThePagesDoNotSettle) {
  const Demand demand = demand_of([](auto) { return Heat{1, false}; });
  const Changes crawl = {{"promotion.scan_size", "4K"}, {"promotion.scan_period", "1000s"}};
  EXPECT_FALSE(settlement_of(slow_scan(crawl), demand, Seed(1)).settled);
}

TEST(ScatteredRanks, GiveEachPageTheShareThatTheWalkSendsThere) {
  Range range;
  range.size = 100 * kPageBytes;
  range.order = Order::kZipf;
  range.zipf_shift = 7;
  Random random(1);
  for (const bool shows_ranks : {false, true}) {
    Walk walk(range, kKiB, 0, {kPageBytes, kPageBytes, 1, shows_ranks}, random);
    std::vector<double> heat(100);
    for (int access = 0; access < 100'000; ++access) heat[walk.next(random) / kPageBytes] += 0.001;
    const ScatteredRanks ranks(range, Group(), kKiB, shows_ranks);
    EXPECT_TRUE(ranks.complete());
    for (std::size_t page = 0; page < heat.size(); ++page) {
      EXPECT_NEAR(ranks.heat_of(page), heat[page], 0.13 * std::sqrt(ranks.heat_of(page)));
    }
  }
}

}  // namespace
}  // namespace xpsim::test
