// CXL.mem links, and the devices behind them.
#include <gtest/gtest.h>

#include <cstdint>
#include <utility>

#include "rig.h"

namespace xpsim::test {
namespace {

constexpr std::uint64_t kBytes = 512 * kKiB;

/// Of 10 GB/s, these flits leave 8 for headers and data. They have no slot rules.
Changes link(Changes changes = {}) {
  changes.insert({{"cxl.devices", "1"},
                  {"cxl.lanes", "8"},
                  {"cxl.rate", "10"},
                  {"cxl.coding", "1"},
                  {"cxl.flit", "80"},
                  {"cxl.flit_framing", "16"},
                  {"cxl.request_header", "16"},
                  {"cxl.response_header", "8"},
                  {"cxl.port_latency", "100"},
                  {"cxl.switch_latency", "60"},
                  {"cxl.upstream_lanes", "8"},
                  {"cxl.channels", "8"},
                  {"cxl.read_credits", "128"},
                  {"cxl.write_credits", "128"},
                  {"source.read_credits", "1024"},
                  {"source.write_credits", "1024"}});
  return changes;
}

double rate(Command command, const Changes& changes = {}) {
  Rig rig(link(changes));
  rig.offer(command, 0, kBytes, 0, kCxl);
  return kBytes / rig.run();
}

TEST(Cxl, AddsItsPortsAndSwitchesToTheMedia) {
  for (const auto& [media, local] : {std::pair{"dram", Memory::kDram}, {"optane", Memory::kPmem}}) {
    for (const auto& [switches, delay] : {std::pair{"0", 100}, {"2", 220 + 11}}) {
      Rig rig(link({{"cxl.media", media}, {"cxl.switches", switches}}));
      for (const Command command : {kRead, kWrite}) {
        const double idle = nanoseconds(rig.memory.idle_latency({0, 0, 0, command, kCxl}));
        EXPECT_EQ(idle,
                  nanoseconds(rig.memory.idle_latency({0, 0, 0, command, local})) + delay + 11);
        EXPECT_EQ(rig.time(command, 0, kCxl), idle);
      }
    }
  }
}

TEST(Cxl, AWriteThatMustBeDurableAtOnceIsRefusedUntilItHasCrossed) {
  const Changes behind_pmem = {
      {"cxl.media", "optane"}, {"cxl.replaces_pmem", "true"}, {"pmem.mode", "mixed"}};
  for (const auto& [changes, memory] : {std::pair{Changes{{"cxl.media", "optane"}}, kCxl},
                                        {Changes{{"cxl.media", "dram"}}, kCxl},
                                        {behind_pmem, Memory::kPmem}}) {
    Rig rig(link(changes));
    rig.offer({0, 0, 0, kWrite, memory, 0, 0, true});
    EXPECT_EQ(rig.memory.in_flight(), 0U);
    rig.run();
    EXPECT_EQ(rig.times(0), Times{150 + 100 + 11});
    EXPECT_EQ(rig["cxl.write_bytes"], 64);
  }
}

TEST(Cxl, FarWritesWaitForItsCreditsAndAreNotTurnedAway) {
  Rig rig(link({{"upi.write_buffers", "1"},
                {"source.write_back_credits", "1024"},
                {"cxl.media", "optane"},
                {"cxl.pmem.dimms", "6"},
                {"pmem.interleave", "256"}}));
  for (std::uint64_t address = 0; address < kBytes / 2; address += kLineBytes) {
    rig.offer({address, 0, 0, Command::kWriteBack, kCxl, 0, 1});
  }
  EXPECT_NEAR(kBytes / rig.run() / 2, 8.0 * 64 / 80, 0.1);
  EXPECT_EQ(rig["upi.retries"], 0);
}

TEST(Cxl, FlitsAndHeadersSetTheBandwidth) {
  EXPECT_NEAR(rate(kRead), 8.0 * 64 / 72, 0.05);
  EXPECT_NEAR(rate(kWrite), 8.0 * 64 / 80, 0.05);
  EXPECT_NEAR(rate(kRead, {{"cxl.flit_framing", "0"}}), 10.0 * 64 / 72, 0.05);
  EXPECT_NEAR(rate(kRead, {{"cxl.lanes", "4"}}), 4.0 * 64 / 72, 0.05);
  EXPECT_NEAR(rate(kRead, {{"cxl.rate", "5"}, {"cxl.coding", "0.5"}}), 2.0 * 64 / 72, 0.05);
}

TEST(Cxl, ReadsAndWritesUseOppositeDirections) {
  Rig rig(link());
  rig.offer(kRead, 0, kBytes, 0, kCxl);
  rig.offer(kWrite, kBytes, kBytes, 1, kCxl);
  EXPECT_NEAR(kBytes / rig.run(), 8.0 * 64 / 96, 0.1);
}

TEST(Cxl, CreditsBoundWhatIsInFlight) {
  EXPECT_NEAR(rate(kWrite, {{"cxl.write_credits", "2"}}), 2 * 64.0 / 111, 0.01);
  EXPECT_LT(rate(kRead, {{"cxl.read_credits", "2"}}), 2 * 64.0 / 111);
  EXPECT_EQ(rate(kRead, {{"cxl.write_credits", "2"}}), rate(kRead));
}

TEST(Cxl, InterleavedDevicesAddUp) {
  const Changes three = {{"cxl.devices", "3"}, {"cxl.dram_capacity", "1G"}};
  EXPECT_NEAR(rate(kRead, three), 3 * rate(kRead), 0.3);
  EXPECT_EQ(Rig(link(three)).memory.capacity(kCxl), 3 * kGiB);
  EXPECT_EQ(rate(kRead, {{"cxl.devices", "3"}, {"cxl.interleave", "1M"}}), rate(kRead));
}

TEST(Cxl, DevicesBehindASwitchShareItsLinkToTheHost) {
  const Changes four = {{"cxl.devices", "4"}, {"cxl.switches", "1"}};
  EXPECT_NEAR(rate(kRead, four), 8.0 * 64 / 72, 0.05);
  EXPECT_NEAR(rate(kWrite, four), 8.0 * 64 / 80, 0.05);
  EXPECT_NEAR(rate(kRead, with(four, {{"cxl.upstream_lanes", "16"}})), 16.0 * 64 / 72, 0.2);
  EXPECT_NEAR(rate(kRead, with(four, {{"cxl.switch_ports", "2"}})), 16.0 * 64 / 72, 0.2);
  // The devices' own links are the limit again.
  EXPECT_NEAR(rate(kRead, with(four, {{"cxl.upstream_lanes", "64"}})), 32.0 * 64 / 72, 0.6);

  Rig rig(link(four));
  rig.offer(kRead, 0, kBytes, 0, kCxl);
  rig.run();
  EXPECT_NEAR(rig["cxl.switch_up_utilisation"], 1, 0.01);
  EXPECT_NEAR(rig["cxl.up_utilisation"], 0.25, 0.01);
}

TEST(Cxl, TheSpecificationsFlitsAreChosenByTheirSize) {
  // 34 GB/s, so that a flit of 68 B takes 2 ns.
  const Changes small = {{"cxl.flit", "68"}, {"cxl.flit_framing", "4"}, {"cxl.rate", "34"}};
  const Changes large = with(small, {{"cxl.flit", "256"}, {"cxl.rate", "32"}});
  const Changes halves = with(large, {{"cxl.latency_optimised", "true"}});
  for (const auto& [changes, flits] : {std::pair{small, 2 + 4}, {large, 8 + 8}, {halves, 4 + 4}}) {
    Rig rig(link(changes));
    for (const Command command : {kRead, kWrite}) {
      const double idle = nanoseconds(rig.memory.idle_latency({0, 0, 0, command, kCxl}));
      const Time local = rig.memory.idle_latency({0, 0, 0, command, Memory::kDram});
      EXPECT_EQ(idle, nanoseconds(local) + 100 + flits);
      EXPECT_EQ(rig.time(command, 0, kCxl), idle);
    }
  }
  EXPECT_NEAR(rate(kWrite, small), 32.0 * 4 / 5, 0.4);
}

TEST(Cxl, OptaneBehindItKeepsItsMediaAndItsXPLines) {
  const Changes two = {{"cxl.media", "optane"}, {"cxl.devices", "2"}};
  EXPECT_NEAR(rate(kWrite, two), 2 * 2.0, 0.3);
  for (const auto& [interleave, amplification] : {std::pair{"256", 1}, {"64", 2}}) {
    Changes changes = two;
    changes["cxl.interleave"] = interleave;
    Rig rig(link(changes));
    rig.offer(kRead, 0, 256, 0, kCxl);
    rig.run();
    EXPECT_EQ(rig["media.read_bytes"], 256 * amplification);
  }
}

TEST(Cxl, TakesThePlaceOfPmemOnlyIfAsked) {
  for (const auto& [replaces, bytes] : {std::pair{"true", 64}, {"false", 0}}) {
    Rig rig(link({{"cxl.replaces_pmem", replaces}}));
    rig.time(kRead, 0);
    EXPECT_EQ(rig["cxl.read_bytes"], bytes);
  }
  EXPECT_EQ(Rig().memory.capacity(kCxl), 0U);
  EXPECT_THROW(round_machine({{"cxl.replaces_pmem", "true"}}).check(), Error);
}

TEST(Cxl, ADevicesDramHasValuesOfItsOwn) {
  const auto latencies = [](const Changes& changes) {
    Rig rig(link(changes));
    return std::pair(rig.time(kRead, 0, Memory::kDram), rig.time(kRead, 0, kCxl));
  };
  const auto [host, device] = latencies({});
  EXPECT_EQ(latencies({{"cxl.dram.latency", "110"}}), std::pair(host, device + 100));
  EXPECT_EQ(latencies({{"dram.latency", "110"}}), std::pair(host + 100, device + 100));
  EXPECT_EQ(latencies({{"dram.latency", "110"}, {"cxl.dram.latency", "10"}}),
            std::pair(host + 100, device));
}

TEST(Cxl, ADevicesPartsHaveCountersOfTheirOwn) {
  Rig rig(link());
  rig.offer(kRead, 0, 640, 0, Memory::kDram);
  rig.offer(kRead, 0, 128, 0, kCxl);
  rig.run();
  EXPECT_EQ(rig["cxl.dram.read_bytes"], 128);
  EXPECT_EQ(rig["dram.read_bytes"], 640 + 128);
}

TEST(Cxl, ADevicesDimmsHaveTheirOwnNumberAndPolicies) {
  Rig rig(link(
      {{"cxl.media", "optane"}, {"cxl.pmem.dimms", "3"}, {"cxl.dimm.prefetcher", "next-xpline"}}));
  EXPECT_EQ(rig.memory.capacity(kCxl), 3 * rig.memory.capacity(Memory::kPmem));
  rig.time(kRead, 0);
  EXPECT_EQ(rig["read_buffer.prefetches"], 0);
  rig.time(kRead, 2 * kPageBytes, kCxl);
  EXPECT_EQ(rig["cxl.read_buffer.prefetches"], 1);
  // Two sockets have a DIMM each, and this was the device's third.
  EXPECT_EQ(rig["dimm4.bytes"], kLineBytes);
}

}  // namespace
}  // namespace xpsim::test
