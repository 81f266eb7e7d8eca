// The shipped policies, each in a case that tells it from the others.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "controller/interleave.h"
#include "machine/catalogue.h"
#include "rig.h"

namespace xpsim::test {
namespace {

/// Which of XPLines 0 to 3 a buffer of four loses to a fifth, after XPLine 0 was used again.
int victim(Command command, const std::string& policy, std::uint64_t seed = 1) {
  const std::string buffer = command == kRead ? "read" : "write";
  const Machine machine = round_machine({{"dimm." + buffer + "_policy", policy},
                                         {"dimm." + buffer + "_buffer", "4"},
                                         {"dimm.write_queue", "1"}});
  std::vector<int> lost;
  for (int probed = 0; probed < 4; ++probed) {
    Rig rig(machine, seed);
    for (const std::uint64_t address : {0, 256, 512, 768, 64, 1024}) rig.time(command, address);
    const double hits = rig[buffer + "_buffer.hits"];
    rig.time(command, probed * kXpLine + 192);
    if (rig[buffer + "_buffer.hits"] == hits) lost.push_back(probed);
  }
  EXPECT_EQ(lost.size(), 1U) << policy;
  return lost.at(0);
}

TEST(Replacement, FifoLosesTheFirstAndLruTheLeastRecentlyUsed) {
  for (const Command command : {kRead, kWrite}) {
    EXPECT_EQ(victim(command, "fifo"), 0);
    EXPECT_EQ(victim(command, "lru"), 1);
  }
  EXPECT_EQ(victim(kRead, "circular"), 0);
}

TEST(Replacement, CircularLosesAnXpLineEvenWhileOtherEntriesAreUnused) {
  const auto last_line_takes = [](const std::string& policy, std::uint64_t used_up) {
    Rig rig(Changes{{"dimm.read_policy", policy}, {"dimm.read_buffer", "4"}});
    rig.time(kRead, 0);
    for (std::uint64_t line = 0; line < 4 * used_up; ++line) rig.time(kRead, kXpLine + line * 64);
    return rig.time(kRead, 192);
  };
  EXPECT_EQ(last_line_takes("circular", 3), 300 - 172);
  EXPECT_EQ(last_line_takes("circular", 4), 300);
  EXPECT_EQ(last_line_takes("fifo", 4), 300 - 172);
}

TEST(Replacement, StaleFirstEvictsEarlyOnlyWhatIsStaleAndOnlyUnderPressure) {
  const auto evictions = [](const std::string& timeout, const std::string& pressure) {
    Rig rig(Changes{{"dimm.write_policy", "stale-first"},
                    {"dimm.write_timeout", timeout},
                    {"dimm.write_pressure", pressure},
                    {"media.write_busy", "1ms"}});
    rig.offer(kWrite, kMiB, 2 * kXpLine);  // These two are leaving throughout.
    for (std::uint64_t xpline = 0; xpline < 30; ++xpline) {
      rig.memory.advance_to(rig.memory.now() + 200 * kNanosecond);
      rig.offer(kWrite, xpline * kXpLine);
    }
    return rig["write_buffer.evictions"];
  };
  EXPECT_GT(evictions("100", "2"), 0);
  EXPECT_EQ(evictions("100", "3"), 0);
  EXPECT_EQ(evictions("6000", "2"), 0);
}

TEST(Replacement, RandomLosesAnyByTheSeed) {
  for (const Command command : {kRead, kWrite}) {
    std::set<int> lost;
    for (std::uint64_t seed = 0; seed < 24; ++seed) lost.insert(victim(command, "random", seed));
    EXPECT_EQ(lost.size(), 4U);
  }
}

TEST(Replacement, AnUnusedEntryIsTakenBeforeAnXpLineIsLost) {
  for (const char* policy : {"fifo", "lru", "random"}) {
    Rig rig(Changes{{"dimm.write_policy", policy}, {"dimm.write_buffer", "2"}});
    rig.time(kWrite, 0);
    for (std::uint64_t xpline = 1; xpline < 20; ++xpline) {
      rig.offer(kWrite, xpline * kXpLine, kXpLine);
      rig.run();
    }
    EXPECT_EQ(rig["write_buffer.evictions"], 0) << policy;
  }
}

/// Each source writes a stream. Returns the addresses in the order of their admission.
std::vector<std::uint64_t> admitted(Rig& rig, std::uint32_t sources) {
  for (std::uint64_t offset = 0; offset < 16 * kKiB; offset += kLineBytes) {
    for (std::uint32_t source = 0; source < sources; ++source) {
      rig.offer(kWrite, source * kMiB + offset, kLineBytes, source);
    }
  }
  rig.run();
  std::vector<std::uint64_t> addresses;
  addresses.reserve(rig.done.size());
  for (const Rig::Completion& done : rig.done) addresses.push_back(done.request.address);
  return addresses;
}

TEST(Scheduler, InOrderLetsNoWriteOvertake) {
  for (const std::string scheduler : {"in-order", "overtaking"}) {
    Rig rig(Changes{{"controller.scheduler", scheduler}, {"controller.write_disorder", "1"}});
    const auto order = admitted(rig, 1);
    EXPECT_EQ(std::is_sorted(order.begin(), order.end()), scheduler == "in-order");
  }
}

TEST(Scheduler, CoalescingKeepsTheLinesOfAnXpLineTogetherWithinItsWindow) {
  const auto lines_in_a_row = [](const std::string& scheduler, const std::string& window) {
    Rig rig(Changes{{"controller.scheduler", scheduler}, {"coalescing.window", window}});
    auto order = admitted(rig, 8);
    const auto runs =
        std::unique(order.begin(), order.end(),
                    [](auto one, auto other) { return one / kXpLine == other / kXpLine; }) -
        order.begin();
    return static_cast<double>(order.size()) / static_cast<double>(runs);
  };
  EXPECT_LT(lines_in_a_row("in-order", "128"), 1.2);
  EXPECT_GT(lines_in_a_row("coalescing", "128"), 3.5);
  EXPECT_LT(lines_in_a_row("coalescing", "1"), 1.2);
}

TEST(Scheduler, FairLetsTheSourcesTakeTurns) {
  Rig rig(Changes{{"controller.scheduler", "fair"}, {"controller.wpq", "1"}});
  for (const std::uint32_t source : {5, 9, 2}) rig.offer(kWrite, source * kMiB, kXpLine, source);
  rig.run();
  std::vector<std::uint32_t> sources;
  sources.reserve(rig.done.size());
  for (const Rig::Completion& done : rig.done) sources.push_back(done.request.source);
  // The first two find room at once.
  EXPECT_EQ(sources, (std::vector<std::uint32_t>{5, 5, 2, 5, 9, 2, 5, 9, 2, 9, 2, 9}));
}

TEST(Scheduler, ReadFirstHoldsAWriteWhileReadsWaitButNotForEver) {
  const auto write_ends_at = [](const Changes& changes, bool durable_at_once = false) {
    Rig rig(with({{"controller.scheduler", "read-first"}, {"controller.rpq", "1"}}, changes));
    // The last of these stops waiting at 900 ns.
    for (std::uint64_t xpline = 0; xpline < 4; ++xpline) rig.offer(kRead, xpline * kXpLine);
    rig.offer({kMiB, 0, 1, kWrite, Memory::kPmem, 0, 0, durable_at_once});
    rig.run();
    return rig.times(1).at(0);
  };
  EXPECT_EQ(write_ends_at({{"controller.scheduler", "in-order"}}), 150);
  EXPECT_EQ(write_ends_at({{"controller.write_patience", "5000"}}), 900 + 150);
  EXPECT_EQ(write_ends_at({{"controller.write_patience", "200"}}), 300 + 150);
  EXPECT_EQ(write_ends_at({{"controller.write_patience", "5000"}}, true), 150);
}

TEST(Scheduler, WriteDrainHoldsAReadForHalfOfTheWritesEvenIfMoreFollow) {
  const auto read_ends_at = [](const std::string& drain_at, std::uint64_t writes) {
    Rig rig(Changes{{"controller.scheduler", "write-drain"},
                    {"controller.drain_at", drain_at},
                    {"controller.wpq", "1"},
                    {"controller.write_interval", "1000"},
                    {"source.write_credits", "10"}});
    // Eight of the first ten wait, and one of them moves every 1000 ns.
    for (std::uint64_t xpline = 0; xpline < writes; ++xpline) rig.offer(kWrite, xpline * kXpLine);
    rig.offer(kRead, kMiB, kLineBytes, 1);
    rig.run();
    return rig.times(1).at(0);
  };
  // The read follows a write on the bus, which takes 8 ns.
  EXPECT_EQ(read_ends_at("9", 10), 8 + 300);
  EXPECT_EQ(read_ends_at("8", 10), 4000 + 8 + 300);
  EXPECT_EQ(read_ends_at("8", 30), 4000 + 8 + 300);
}

TEST(Mapping, EveryShippedOneGivesEachAddressAPlaceOfItsOwn) {
  for (const std::string& mapping : Machine().catalogue()["pmem.mapping"].choices) {
    for (const int dimms : {1, 2, 3, 6, 8, 12, 64}) {
      const Machine machine =
          round_machine({{"pmem.mapping", mapping}, {"pmem.dimms", std::to_string(dimms)}});
      Random random(1);
      const Interleave interleave(OptaneMemoryParameters({machine}), {dimms}, Seed(1));
      for (int trial = 0; trial < 500; ++trial) {
        const std::uint64_t address = random.below(interleave.capacity());
        const Interleave::Place place = interleave.place_of(address);
        ASSERT_LT(place.address, 4 * kGiB);
        ASSERT_EQ(interleave.address_of(place), address) << mapping << " of " << dimms;
      }
    }
  }
}

TEST(Mapping, XorSpreadsAStrideThatRoundRobinSendsToOneDimm) {
  const auto busiest_share = [](const std::string& mapping, int dimms) {
    Rig rig(Changes{{"pmem.mapping", mapping}, {"pmem.dimms", std::to_string(dimms)}});
    for (std::uint64_t stripe = 0; stripe < 600; ++stripe) {
      rig.offer(kRead, stripe * dimms * kPageBytes);
    }
    rig.run();
    double most = 0;
    for (int dimm = 0; dimm < dimms; ++dimm) {
      most = std::max(most, rig["dimm" + std::to_string(dimm) + ".bytes"]);
    }
    return most / rig["pmem.read_bytes"];
  };
  for (const int dimms : {4, 6}) {
    EXPECT_EQ(busiest_share("round-robin", dimms), 1);
    EXPECT_NEAR(busiest_share("xor", dimms), 1.0 / dimms, 0.01);
  }
}

TEST(Prefetcher, NextXpLineHidesTheMediaFromAScan) {
  Rig rig(Changes{{"dimm.prefetcher", "next-xpline"}, {"dimm.read_policy", "lru"}});
  EXPECT_EQ(rig.time(kRead, 0), 300);
  for (std::uint64_t address = 64; address < 8 * kXpLine; address += 64) {
    EXPECT_EQ(rig.time(kRead, address), 300 - 172) << address;
  }
  EXPECT_EQ(rig["read_buffer.prefetches"], 8);
  EXPECT_EQ(rig["read_buffer.prefetch_hits"], 7);
}

TEST(Prefetcher, NextXpLineWastesTheMediaOnScatteredReads) {
  Rig rig(Changes{{"dimm.prefetcher", "next-xpline"}, {"next_xpline.degree", "3"}});
  for (std::uint64_t page = 0; page < 10; ++page) rig.time(kRead, page * kPageBytes);
  EXPECT_EQ(rig["media.read_bytes"], 10 * 4 * kXpLine);
  EXPECT_EQ(rig["read_buffer.prefetch_hits"], 0);
}

TEST(Prefetcher, NextXpLineStopsAtTheEndOfTheDimm) {
  Rig rig(Changes{{"dimm.prefetcher", "next-xpline"}});
  rig.time(kRead, 4 * kGiB - kLineBytes);
  EXPECT_EQ(rig["read_buffer.prefetches"], 0);
}

}  // namespace
}  // namespace xpsim::test
