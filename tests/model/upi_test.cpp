// The second socket: the link, and the directory that is stored with the data.
#include <gtest/gtest.h>

#include <cstdint>

#include "kernel/page_map.h"
#include "rig.h"

namespace xpsim::test {
namespace {

constexpr std::uint64_t kCrossing = 256 * kKiB;

/// A line takes the link for 10 ns and a bare message for 1 ns; then either travels for 30 ns.
Changes upi_link(Changes changes = {}) {
  changes.insert({{"upi.bandwidth", "8"},
                  {"upi.header", "16"},
                  {"upi.message", "8"},
                  {"upi.latency", "30"},
                  {"upi.grant_latency", "40"},
                  {"upi.directory_cache", "0"},
                  {"upi.trackers", "256"}});
  return changes;
}

Request far(Command command, std::uint64_t address = 0, Memory memory = Memory::kPmem,
            std::uint8_t home = 0) {
  return {address, 0, home, command, memory, home, static_cast<std::uint8_t>(1 - home)};
}

void stream(Rig& rig, Request request, std::uint64_t bytes = kCrossing) {
  for (; request.address < bytes; request.address += kLineBytes) rig.offer(request);
}

double time_of(const Request& request, const Changes& changes = {}) {
  Rig rig(upi_link(changes));
  const double idle = nanoseconds(rig.memory.idle_latency(request));
  rig.offer(request);
  EXPECT_EQ(rig.run(), idle);
  return idle;
}

TEST(Upi, AddsOneRoundTripAndAnotherForOwnership) {
  EXPECT_EQ(time_of(far(kRead)), time_of({}) + 31 + 40);
  EXPECT_EQ(time_of(far(kWriteBack)), 100 + 40 + 31);
  EXPECT_EQ(time_of(far(kWrite), {{"upi.directory_cache", "1"}}), 150 + 31 + 40 + 31 + 40 + 31);
  EXPECT_EQ(time_of(far(kWrite)), 150 + 31 + (time_of({}) - 70) + 31 + 40 + 31);
}

TEST(Upi, HeadersTakeTheirShareOfTheBandwidth) {
  for (const auto& [header, rate] : {std::pair{"16", 6.4}, {"0", 8.0}}) {
    Rig rig(upi_link({{"upi.header", header}, {"upi.directory", "false"}}));
    stream(rig, far(kRead, 0, kDram));
    EXPECT_NEAR(kCrossing / rig.run(), rate, 0.05);
    EXPECT_EQ(rig["upi.read_bytes"], kCrossing);
    EXPECT_GT(rig["upi.utilisation1"], 0.99);
  }
}

TEST(Upi, DataSharesItsDirectionWithTheOtherSocketsRequests) {
  Rig rig(upi_link({{"upi.directory", "false"}}));
  stream(rig, far(kRead, 0, kDram, 0));
  stream(rig, far(kRead, 0, kDram, 1));
  EXPECT_NEAR(kCrossing / rig.run(), 64.0 / 11, 0.1);
}

TEST(Upi, TrackersLimitTheRequestsInFlight) {
  Rig rig(upi_link({{"upi.trackers", "1"}}));
  stream(rig, far(kWriteBack, 0, kDram), 100 * kLineBytes);
  EXPECT_EQ(rig.run(), 100 * (40 + 31) + 100);
}

Request durable(Request write) {
  write.durable_at_once = true;
  return write;
}

TEST(Upi, AWriteThatMustBeDurableAtOnceIsRefusedUntilItHasCrossed) {
  for (const Memory memory : {Memory::kPmem, kDram}) {
    Rig rig(upi_link());
    rig.offer(durable(far(kWriteBack, 0, memory)));
    rig.memory.advance_to((100 + 40 + 31) * kNanosecond - 1);
    EXPECT_EQ(rig.memory.in_flight(), 0U);
    EXPECT_TRUE(rig.retries.empty());
    rig.run();
    EXPECT_EQ(rig.retries.size(), 1U);
    EXPECT_EQ(rig.times(0), Times{100 + 40 + 31});
    EXPECT_EQ(rig["upi.write_bytes"], 64);
  }
}

TEST(Upi, AWriteThatMustBeDurableAtOnceWaitsForATracker) {
  Rig rig(upi_link({{"upi.trackers", "1"}}));
  for (std::uint32_t source = 0; source < 4; ++source) {
    Request write = durable(far(kWriteBack, source * kLineBytes));
    write.source = source;
    rig.offer(write);
  }
  EXPECT_EQ(rig.run(), 4 * (40 + 31) + 100);
  EXPECT_EQ(rig.done.size(), 4U);
}

TEST(Upi, SendersThatShareASourceEachCrossOnce) {
  Rig rig(upi_link());
  const Request one = durable(far(kWriteBack, 0));
  const Request other = durable(far(kWriteBack, kPageBytes));
  for (const Request& write : {one, other}) {
    EXPECT_FALSE(rig.memory.send(write));
    rig.run();
  }
  EXPECT_TRUE(rig.memory.send(one));
  EXPECT_TRUE(rig.memory.send(other));
  EXPECT_EQ(rig["upi.write_bytes"], 2 * 64);
  EXPECT_FALSE(rig.memory.send(one)) << "a further write of the line has to cross too";
}

TEST(Upi, WritesThatFindNoBufferAreCalledBackOneAtATime) {
  const auto in_wpq_at = [](const std::string& buffers, const std::string& retry, int retries) {
    Rig rig(upi_link({{"upi.write_buffers", buffers},
                      {"upi.retry", retry},
                      {"controller.wpq", "1"},
                      {"controller.write_interval", "100"}}));
    stream(rig, far(kWriteBack), 6 * kLineBytes);  // They arrive 10 ns apart, from 40 ns on.
    rig.run();
    EXPECT_EQ(rig["upi.retries"], retries);
    Times times = rig.times(0);
    for (double& time : times) time -= 31 + 100;
    return times;
  };
  EXPECT_EQ(in_wpq_at("4", "500", 0), (Times{40, 50, 140, 240, 340, 440}));
  EXPECT_EQ(in_wpq_at("1", "500", 3), (Times{40, 50, 140, 570, 1070, 1570}));
  EXPECT_EQ(in_wpq_at("1", "0", 3), (Times{40, 50, 140, 240, 340, 440}));
}

TEST(Upi, WritesToDramAreNeverTurnedAway) {
  Rig rig(upi_link(
      {{"upi.write_buffers", "1"}, {"bus.channels", "1"}, {"dram.write_transfers", "64"}}));
  stream(rig, far(kWriteBack, 0, kDram), 32 * kKiB);
  EXPECT_NEAR(32 * kKiB / rig.run(), 1, 0.15);  // The channel takes 64 ns for a line.
  EXPECT_EQ(rig["upi.retries"], 0);
}

TEST(Upi, EachSocketHasItsOwnDimms) {
  Rig rig(upi_link());
  rig.offer({0, 0, 0, kRead, Memory::kPmem, 1, 1});
  EXPECT_EQ(rig.run(), time_of({}));
  EXPECT_EQ(rig["dimm0.bytes"], 0);
  EXPECT_EQ(rig["dimm1.bytes"], 64);
}

TEST(Upi, AMachineWithOneSocketRefusesTheOther) {
  Rig rig(Changes{{"cpu.sockets", "1"}});
  EXPECT_THROW(static_cast<void>(rig.memory.send(far(kRead))), Error);
  EXPECT_THROW(static_cast<void>(rig.memory.send(far(kRead, 0, kDram, 1))), Error);
}

TEST(Directory, OnlyTheFirstFarPassWritesToTheMedia) {
  Rig rig(upi_link());
  stream(rig, far(kRead));
  const double first = rig.run();
  EXPECT_EQ(rig["media.write_bytes"], kCrossing);
  stream(rig, far(kRead));
  EXPECT_LT(rig.run(), first / 3);
  EXPECT_EQ(rig["media.write_bytes"], kCrossing);
}

TEST(Directory, ReadsThatAlternateBetweenSocketsWriteEveryTime) {
  Rig rig(upi_link());
  for (int round = 0; round < 3; ++round) {
    rig.offer(far(kRead));
    rig.run();
    rig.time(kRead, 0);
  }
  EXPECT_EQ(rig["directory.updates"], 6);
  EXPECT_EQ(rig["directory.snoops"], 3);
  rig.time(kRead, 0);
  rig.time(kRead, kLineBytes);
  EXPECT_EQ(rig["directory.updates"], 6);
}

TEST(Directory, AWriteClearsTheMark) {
  for (const Request& write : {far(kWriteBack), Request{0, 0, 0, kWrite}}) {
    Rig rig(upi_link());
    for (const Request& request : {far(kRead), write, Request{}}) {
      rig.offer(request);
      rig.run();
    }
    EXPECT_EQ(rig["directory.snoops"], 0);
  }
}

TEST(Directory, AFarStoreIsAReadAndTwoWrites) {
  Rig rig(upi_link());
  stream(rig, far(kWrite));
  rig.run();
  EXPECT_EQ(rig["pmem.read_bytes"], kCrossing);
  EXPECT_EQ(rig["pmem.write_bytes"], 2 * kCrossing);
}

TEST(Directory, ItsCacheSparesAsManyFarStoresAsItHasEntries) {
  Rig rig(upi_link({{"upi.directory_cache", "3"}}));
  for (int burst = 1; burst <= 2; ++burst) {
    stream(rig, far(kWrite), 8 * kLineBytes);
    rig.run();
    EXPECT_EQ(rig["directory.updates"], 5 * burst);
    EXPECT_EQ(rig["directory.look_ups"], 5 * burst);
  }
}

TEST(Directory, WithoutItFarAccessesAddNoTraffic) {
  Rig rig(upi_link({{"upi.directory", "false"}}));
  for (const Request& request : {far(kRead), Request{}, far(kWrite)}) {
    stream(rig, request);
    rig.run();
  }
  EXPECT_EQ(rig["pmem.read_bytes"], 2 * kCrossing);
  EXPECT_EQ(rig["pmem.write_bytes"], kCrossing);
}

TEST(PageMap, KeepsEveryPageUpToItsLimitAndThenForgetsTheOldest) {
  constexpr std::uint64_t kPages = PageMap<std::uint64_t>::kMostPages;
  PageMap<std::uint64_t> map;
  for (std::uint64_t page = 0; page < kPages + 2; ++page) map[page << 20] += page;
  EXPECT_EQ(map.forgotten(), 2U);
  EXPECT_EQ(map.find(std::uint64_t{1} << 20), nullptr);
  std::uint64_t kept = 0;
  for (std::uint64_t page = 2; page < kPages + 2; ++page) kept += map[page << 20] == page ? 1 : 0;
  EXPECT_EQ(kept, kPages);
}

}  // namespace
}  // namespace xpsim::test
