// What the hosts of CXL devices add: bridges, clusters of cores, and page walks that hold buffers.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "cpu/prefetcher.h"
#include "kernel/fair_credits.h"
#include "script.h"

namespace xpsim::test {
namespace {

TEST(FairCredits, SourcesTakeTurns) {
  FairCredits<char> credits(1);
  EXPECT_TRUE(credits.take(0, 'a', 0));
  for (const char item : {'b', 'c', 'd'}) EXPECT_FALSE(credits.take(0, item, 0));
  EXPECT_FALSE(credits.take(7, 'x', 0));
  std::string order;
  while (const auto next = credits.give_back(10)) order += *next;
  EXPECT_EQ(order, "bxcd");
  EXPECT_EQ(credits.busy(50), 10);
}

/// The requests that are in flight on average, by Little's law, when the host is the only limit.
double in_flight(Command command, const Changes& changes) {
  constexpr int kLines = 2048;
  const Changes slow = with({{"cxl.devices", "4"},
                             {"cxl.port_latency", "10000"},
                             {"source.read_credits", "128"},
                             {"source.write_credits", "128"},
                             {"bridge.reads", "16"},
                             {"bridge.writes", "8"}},
                            changes);
  const double idle = Rig(slow).time(command, 0, Memory::kCxl);
  Rig rig(slow);
  rig.offer(command, 0, kLines * kLineBytes, 0, Memory::kCxl);
  return kLines * idle / rig.run();
}

TEST(HostBridges, LimitWhatTheirDevicesHaveInFlightTogether) {
  EXPECT_NEAR(in_flight(Command::kRead, {{"bridge.devices", "4"}}), 16, 0.5);
  EXPECT_NEAR(in_flight(Command::kWrite, {{"bridge.devices", "4"}}), 8, 0.5);
  EXPECT_NEAR(in_flight(Command::kRead, {{"bridge.devices", "2"}}), 32, 1);
  EXPECT_NEAR(in_flight(Command::kRead, {{"bridge.devices", "0"}}), 128, 4);
}

/// The GB/s of as many reads as writes on four devices, whose links could carry far more.
double mixed_rate(const Changes& changes) {
  constexpr std::uint64_t kBytes = 2048 * kLineBytes;
  const Changes narrow = {{"cxl.devices", "4"},
                          {"source.read_credits", "128"},
                          {"source.write_credits", "128"},
                          {"bridge.bandwidth", "2"}};
  Rig rig(with(narrow, changes));
  rig.offer(Command::kRead, 0, kBytes, 0, Memory::kCxl);
  rig.offer(Command::kWrite, kGiB, kBytes, 1, Memory::kCxl);
  return 2 * kBytes / rig.run();
}

TEST(HostBridges, ReadsAndWritesShareOnePath) {
  EXPECT_NEAR(mixed_rate({{"bridge.devices", "4"}}), 2, 0.02);
  EXPECT_NEAR(mixed_rate({{"bridge.devices", "2"}}), 4, 0.1);
  EXPECT_GT(mixed_rate({{"bridge.devices", "0"}}), 5);
}

/// The ns for each of the loads of two threads. Alone, each has ten of 300 ns in flight.
double pair_period(const Changes& changes) {
  const Accesses load = {op(Op::kLoad)};
  const Changes clusters = {{"cpu.cores", "4"}, {"cluster.cores", "2"}, {"cluster.packed", "true"}};
  const Execution run({repeat(load, 500), repeat(load, 500, kGiB)},
                      round_machine(with(with(kAmple, clusters), changes)));
  return nanoseconds(run.end()) / 1000;
}

TEST(Cluster, ItsCoresShareALinkAndTrackers) {
  EXPECT_NEAR(pair_period({}), 15, 1.5);
  EXPECT_NEAR(pair_period({{"cluster.bandwidth", "1"}}), 64, 1);
  EXPECT_NEAR(pair_period({{"cluster.reads", "5"}}), 60, 3);
  EXPECT_NEAR(pair_period({{"cluster.reads", "5"}, {"cluster.cores", "0"}}), 15, 1.5);
}

TEST(Cluster, ThreadsTakeTheClustersInTurnUnlessPacked) {
  EXPECT_NEAR(pair_period({{"cluster.bandwidth", "1"}, {"cluster.packed", "false"}}), 32, 1);
}

TEST(Tlb, AWalkHoldsAFillBuffer) {
  Changes walks = {{"tlb.buffer_time", "100"}, {"tlb.page_size", "4K"}};
  EXPECT_NEAR(period({op(Op::kLoad)}, walks), (300 + 100) / 10.0, 2);
  walks["tlb.page_size"] = "2M";
  EXPECT_NEAR(period({op(Op::kLoad)}, walks), 300 / 10.0, 2);
}

double lines_read(const Accesses& accesses, const Changes& changes = {}) {
  const Changes eager = {{"cpu.prefetcher", "true"}, {"cpu.replay_window", "0"},
                         {"cpu.replay_run", "0"},    {"prefetch.trigger", "6"},
                         {"prefetch.degree", "8"},   {"prefetch.distance", "8"},
                         {"prefetch.queue", "48"}};
  return execute(accesses, with(eager, changes))["pmem.read_bytes"] / kLineBytes;
}

TEST(Prefetcher, OnlyAStreamFromThePageBeforeRunsIntoTheNext) {
  const Changes on = {{"prefetch.next_page", "true"}};
  EXPECT_EQ(lines_read({op(Op::kLoad, 0, 8 * kKiB)}, on), 128 + 8);
  EXPECT_EQ(lines_read({op(Op::kLoad, 0, 8 * kKiB)}), 128);
  EXPECT_EQ(lines_read({op(Op::kLoad, 0, 4 * kKiB)}, on), 64);
  EXPECT_EQ(lines_read({op(Op::kLoad, 4 * kGiB - 8 * kKiB, 8 * kKiB)}, on), 128);
}

TEST(Prefetcher, StoresCanHaveTheirOwnTriggerAndDistance) {
  const Accesses stores = {op(Op::kStore, 0, kKiB)};
  EXPECT_EQ(lines_read(stores), 16 + 8);
  EXPECT_EQ(lines_read(stores, {{"prefetch.store_distance", "3"}}), 16 + 3);
  EXPECT_EQ(lines_read(stores, {{"prefetch.store_trigger", "17"}}), 16);
  EXPECT_EQ(lines_read({op(Op::kLoad, 0, kKiB)}, {{"prefetch.store_trigger", "17"}}), 16 + 8);
}

TEST(Prefetcher, ADroppedPrefetchLeavesAHoleUnlessItIsTriedAgain) {
  const auto fetched = [](const char* retries) {
    Machine machine;
    machine.set("prefetch.trigger", "1");
    machine.set("prefetch.degree", "2");
    machine.set("prefetch.retries", retries);
    Prefetcher prefetcher{PrefetchParameters({machine})};
    std::vector<Line> lines;
    prefetcher.observe(64, false, [](Line /*line*/) { return false; });
    prefetcher.observe(65, false, [&](Line line) {
      lines.push_back(line);
      return true;
    });
    return lines;
  };
  EXPECT_EQ(fetched("false"), (std::vector<Line>{67, 68}));
  EXPECT_EQ(fetched("true"), (std::vector<Line>{66, 67}));
}

TEST(Prefetcher, AGapEndsAStream) {
  const Accesses halves = {op(Op::kLoad, 0, 256), op(Op::kLoad, 512, 256)};
  EXPECT_EQ(lines_read(halves, {{"prefetch.gap", "5"}}), 8 + 8);
  EXPECT_EQ(lines_read(halves, {{"prefetch.gap", "4"}}), 8);
}

}  // namespace
}  // namespace xpsim::test
