// The DRAM cache with long lines, ways and policies, in a CXL device and in a socket.
#include <gtest/gtest.h>

#include <cstdint>
#include <initializer_list>
#include <string>

#include "rig.h"
#include "system/memory_system.h"

namespace xpsim::test {
namespace {

constexpr std::uint64_t kLine = 4 * kKiB;
/// Lines this far apart share a set.
constexpr std::uint64_t kWay = 512 * kKiB;

/// The flash takes 5 us for a line.
Changes device(const Changes& changes = {}) {
  return with({{"cxl.devices", "1"},
               {"cxl.media", "flash"},
               {"cxl.cached", "true"},
               {"cxl.dram_capacity", "1M"},
               {"cxl.dram_cache.line", "4K"},
               {"cxl.dram_cache.ways", "2"},
               {"cxl.dram_cache.tags_in_dram", "false"},
               {"flash.channel_rate", "4.096"},
               {"flash.latency", "1us"},
               {"flash.read_time", "3us"}},
              changes);
}

/// An H for each hit and an M for each miss, of reads of those lines of one set.
std::string outcomes(const Changes& changes, std::initializer_list<std::uint64_t> lines) {
  Rig rig(device(changes));
  std::string found;
  for (const std::uint64_t line : lines)
    found += rig.time(kRead, line * kWay, kCxl) < 5000 ? 'H' : 'M';
  return found;
}

TEST(DeviceCache, AMissFetchesItsWholeLineAndAHitTakesOnlyDram) {
  const double expander = Rig(device({{"cxl.media", "dram"}})).time(kRead, 0, kCxl);
  Rig rig(device());
  EXPECT_EQ(nanoseconds(rig.memory.idle_latency({0, 0, 0, kRead, kCxl})), expander);
  EXPECT_NEAR(rig.time(kRead, 0, kCxl), expander - (20 + 8 + 10) + 5000, 1e-6);
  EXPECT_EQ(rig["flash.read_bytes"], kLine);
  EXPECT_EQ(rig["cxl.dram.write_bytes"], kLine);
  rig.memory.advance_to(rig.memory.now() + 1000 * kNanosecond);
  EXPECT_NEAR(rig.time(kRead, kLine - 1, kCxl), expander - 20, 1e-6) << "the fill opened the row";
  EXPECT_GT(rig.time(kRead, kLine, kCxl), 2000);
}

TEST(DeviceCache, ReadsOfALineThatIsOnItsWayWaitForIt) {
  Rig rig(device());
  rig.offer(kRead, 0, 16 * kLineBytes, 0, kCxl);
  rig.run();
  EXPECT_GT(rig.times(0).front(), 5000);
  EXPECT_EQ(rig["flash.read_bytes"], kLine);
  EXPECT_EQ(rig["dram_cache.late_hits"], 15);
}

TEST(DeviceCache, ItsPolicyChoosesWithinEachSet) {
  const Changes slow = {{"flash.latency", "5us"}};
  EXPECT_EQ(outcomes(slow, {0, 1, 0, 2, 0, 1}), "MMHMHM");
  EXPECT_EQ(outcomes(with(slow, {{"cxl.dram_cache.policy", "fifo"}}), {0, 1, 0, 2, 1, 0}),
            "MMHMHM");
  EXPECT_EQ(outcomes(slow, {0, 2, 0, 2}), "MMHH");
  EXPECT_EQ(outcomes(with(slow, {{"cxl.dram_cache.ways", "1"}}), {0, 2, 0, 2}), "MMMM");

  // Another set's uses, which the same policy object hears of, change nothing.
  Rig rig(device());
  for (const std::uint64_t address :
       {0 * kWay, kWay, 0 * kWay, kLine, kLine + kWay, kLine + 2 * kWay, 2 * kWay, 0 * kWay}) {
    rig.time(kRead, address, kCxl);
  }
  EXPECT_EQ(rig["dram_cache.hits"], 2);
}

TEST(DeviceCache, OnlyADirtyVictimIsReadFromDramAndWrittenBackWhole) {
  Rig rig(device({{"cxl.media", "optane"}, {"cxl.pmem.dimms", "1"}}));
  std::vector<std::uint64_t> written;
  rig.memory.impl().context().write_watcher = [&](Location at, std::uint64_t sent, std::uint64_t) {
    if (sent > 0) written.push_back(at.offset);
  };
  rig.time(kWrite, 3 * kWay + kLine + 640, kCxl);
  for (std::uint64_t way = 0; way < 3; ++way) rig.time(kRead, way * kWay + kLine, kCxl);
  ASSERT_EQ(written.size(), kLine / kLineBytes);
  EXPECT_EQ(written.front(), 3 * kWay + kLine);
  EXPECT_EQ(rig["dram_cache.write_backs"], 1);
  EXPECT_EQ(rig["cxl.dram.read_bytes"], kLine);
  EXPECT_EQ(rig["pmem.read_bytes"], 4 * kLine);
}

TEST(DeviceCache, TagsInDramCostAReadOfTheirOwnUnlessThereIsOneWay) {
  for (const auto& [ways, reads] : {std::pair{"1", 1}, {"2", 2}}) {
    Rig rig(device({{"cxl.dram_cache.tags_in_dram", "true"}, {"cxl.dram_cache.ways", ways}}));
    rig.time(kRead, 0, kCxl);
    rig.memory.reset_statistics();
    rig.time(kRead, 0, kCxl);
    EXPECT_EQ(rig["cxl.dram.read_bytes"], reads * kLineBytes);
  }
}

TEST(DeviceCache, APrefetcherHidesTheFlashFromASlowScan) {
  for (const auto& [prefetcher, misses] : {std::pair{"none", 10}, {"next-xpline", 1}}) {
    Rig rig(device({{"cxl.dram_cache.prefetcher", prefetcher}, {"cxl.next_xpline.degree", "2"}}));
    for (std::uint64_t line = 0; line < 10; ++line) rig.time(kRead, line * kLine, kCxl);
    EXPECT_EQ(rig["dram_cache.misses"], misses);
    EXPECT_EQ(rig["dram_cache.prefetch_hits"], 10 - misses);
    EXPECT_EQ(rig["flash.read_bytes"], (misses == 1 ? 12 : 10) * kLine);
  }
}

TEST(DeviceCache, IsDurableOnlyWithABattery) {
  const auto persistent = [](const Changes& changes) {
    return Rig(device(changes)).memory.impl().topology().persistent(kCxl);
  };
  EXPECT_FALSE(persistent({}));
  EXPECT_TRUE(persistent({{"cxl.battery", "true"}}));
  EXPECT_TRUE(persistent({{"cxl.cached", "false"}}));
  EXPECT_FALSE(persistent({{"cxl.battery", "true"}, {"cxl.media", "dram"}}));
}

TEST(DeviceCache, ADeviceInUseIsChargedForItsCacheAndItsFlashEvenIfAllHits) {
  Rig rig(device({{"flash.write_buffer", "64K"}, {"cxl.dram_cache.tag_energy", "3"}}));
  rig.time(kRead, 0, kCxl);
  rig.memory.reset_statistics();
  rig.time(kRead, 0, Memory::kDram);
  EXPECT_EQ(rig["dram_cache.buffer_bytes"] + rig["flash.buffer_bytes"], 0);
  rig.time(kRead, 0, kCxl);
  EXPECT_EQ(rig["dram_cache.buffer_bytes"], kMiB);
  EXPECT_EQ(rig["flash.buffer_bytes"], 64 * kKiB);
  EXPECT_EQ(rig["dram_cache.energy_nj"], 3);
}

TEST(DeviceCache, ALineMayNotBeSplitBetweenDevices) {
  EXPECT_THROW(round_machine(device({{"cxl.devices", "2"}, {"cxl.interleave", "256"}})).check(),
               Error);
  EXPECT_NO_THROW(round_machine(device({{"cxl.devices", "2"}, {"cxl.interleave", "4K"}})).check());
}

TEST(DeviceCache, TheSamePartServesMemoryMode) {
  Rig rig({{"pmem.mode", "memory"},
           {"dram.capacity", "1M"},
           {"dram_cache.ways", "2"},
           {"dram_cache.line", "256"}});
  for (std::uint64_t turn = 0; turn < 6; ++turn) rig.time(kRead, turn % 2 * kMiB + turn / 2 * 64);
  EXPECT_EQ(rig["dram_cache.misses"], 2);
  EXPECT_EQ(rig["pmem.read_bytes"], 2 * 256);
}

}  // namespace
}  // namespace xpsim::test
