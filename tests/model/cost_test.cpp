// What a design costs, and how the media's physics scales with the XPLine.
#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <utility>

#include "kernel/report.h"
#include "rig.h"

namespace xpsim::test {
namespace {

constexpr double kNanosecondsInYear = 365.25 * 24 * 3600 * 1e9;

double elapsed(const Rig& rig) { return nanoseconds(rig.memory.now()); }

/// Writes one XPLine that many times, and lets each write reach the media.
void overwrite(Rig& rig, std::uint64_t address, int times) {
  for (int left = times; left > 0; --left) {
    rig.offer(Command::kWrite, address, 256);
    rig.run();
  }
}

/// The years that the run can go on if it uses up this share of a life.
double years(const Rig& rig, double share) { return elapsed(rig) / share / kNanosecondsInYear; }

TEST(Energy, ADimmSpendsItOnTheMediaItsBuffersItsChannelAndIdling) {
  Rig rig(Changes{{"bus.energy", "0.5"}, {"dimm.buffer_energy", "0.25"}});
  rig.offer(Command::kRead, 0, 512);
  rig.offer(Command::kWrite, kMiB, 256);
  rig.run();
  EXPECT_DOUBLE_EQ(rig["media.energy_nj"], 512 * 1 + 256 * 4);
  EXPECT_DOUBLE_EQ(rig["read_buffer.energy_nj"], 512 * 0.25);
  EXPECT_DOUBLE_EQ(rig["write_buffer.energy_nj"], 256 * 0.25);
  EXPECT_DOUBLE_EQ(rig["bus.energy_nj"], 768 * 0.5);
  EXPECT_DOUBLE_EQ(rig["media.idle.energy_nj"], 7 * elapsed(rig));
}

TEST(Energy, ASaturatedDimmDrawsItsPowerBudget) {
  Rig rig;
  rig.offer(Command::kWrite, 0, 256 * kKiB);
  rig.run();
  EXPECT_NEAR((rig["media.energy_nj"] + rig["media.idle.energy_nj"]) / elapsed(rig), 15, 0.05);
}

TEST(Energy, DramPaysForBytesRowsAndCapacity) {
  Rig rig(Changes{{"bus.channels", "1"},
                  {"bus.energy", "0.5"},
                  {"dram.read_energy", "1"},
                  {"dram.write_energy", "2"},
                  {"dram.row_energy", "1000"},
                  {"dram.idle_power", "0.5W/GiB"}});
  rig.offer(Command::kRead, 0, 256, 0, Memory::kDram);
  rig.offer(Command::kWrite, kMiB, 64, 0, Memory::kDram);
  rig.run();
  EXPECT_DOUBLE_EQ(rig["dram.energy_nj"], 256 * 1 + 64 * 2 + 2 * 1000);
  EXPECT_DOUBLE_EQ(rig["bus.energy_nj"], 320 * 0.5);
  EXPECT_DOUBLE_EQ(rig["dram.idle.energy_nj"], 4 * 0.5 * elapsed(rig));
}

TEST(Energy, ALinkDrawsPowerForItsRawRateInBothDirections) {
  Rig cxl(Changes{
      {"cxl.devices", "2"}, {"cxl.lanes", "8"}, {"cxl.rate", "32"}, {"cxl.link_energy", "0.05"}});
  cxl.time(Command::kRead, 0, Memory::kCxl);
  EXPECT_DOUBLE_EQ(cxl["cxl.idle.energy_nj"], 2 * (2 * 32 * 0.05) * elapsed(cxl));
  EXPECT_EQ(cxl["upi.idle.energy_nj"], 0);

  Rig far(Changes{{"upi.bandwidth", "40"}, {"upi.energy", "0.05"}});
  Request request;
  request.home = 1;
  far.offer(request);
  far.run();
  EXPECT_DOUBLE_EQ(far["upi.idle.energy_nj"], 2 * 40 * 0.05 * elapsed(far));
}

TEST(Costs, CountAllDimmsOfAMemoryInUseAndNoOtherMemory) {
  Rig rig(Changes{{"pmem.dimms", "3"}, {"dimm.write_buffer", "10"}});
  rig.time(Command::kRead, 0);
  EXPECT_DOUBLE_EQ(rig["media.idle.energy_nj"], 3 * 7 * elapsed(rig));
  EXPECT_EQ(rig["read_buffer.buffer_bytes"], 3 * 64 * 256);
  EXPECT_EQ(rig["write_buffer.buffer_bytes"], 3 * 10 * 256);
  EXPECT_EQ(rig["dram.idle.energy_nj"], 0);

  rig.memory.reset_statistics();
  rig.time(Command::kRead, 0, Memory::kDram);
  EXPECT_EQ(rig["media.idle.energy_nj"], 0);
  EXPECT_EQ(rig["write_buffer.buffer_bytes"], 0);
  EXPECT_GT(rig["dram.idle.energy_nj"], 0);
}

TEST(Costs, OfPeriodsThatAreJoinedAreThoseOfOneLongPeriod) {
  const auto at = [](Time ns, std::uint64_t writes) {
    Report report(ns * kNanosecond);
    report.start_memory(writes);
    report.idle_power("part", "", 3);
    report.buffer("part", "", 1000);
    report.wear("part", {});
    report.wear("part", {static_cast<double>(writes) * 1e-12});
    report.wear("part", {static_cast<double>(writes) * 1e-13});
    return report;
  };
  Report joined = at(200, 20).since(at(100, 10));
  joined += at(700, 60).since(at(400, 30));
  const auto found = joined.statistics();
  EXPECT_DOUBLE_EQ(statistic(found, "part.idle.energy_nj"), 3 * 400);
  EXPECT_EQ(statistic(found, "part.buffer_bytes"), 1000);
  EXPECT_DOUBLE_EQ(statistic(found, "part.lifetime_years"), 400 / 40e-12 / kNanosecondsInYear);
}

TEST(Lifetime, IsTheRatedBytesOverTheRateAtTheMedia) {
  Rig rig(Changes{{"media.endurance", "1e6"}, {"pmem.dimms", "2"}});
  rig.time(Command::kRead, 0);
  EXPECT_EQ(rig["dimm0.lifetime_years"], 0) << "reads wear nothing";
  rig.offer(Command::kWrite, 0, 5 * kKiB);  // The second DIMM gets 1 KiB of it.
  rig.run();
  EXPECT_DOUBLE_EQ(rig["dimm0.lifetime_years"], years(rig, 4.0 * kKiB / (4e6 * kGiB)));
  EXPECT_DOUBLE_EQ(rig["dimm1.lifetime_years"], 4 * rig["dimm0.lifetime_years"]);
  EXPECT_EQ(rig["dimm0.hot_block_years"], 0);
}

TEST(Lifetime, AHotBlockIsNamedAmongOtherWrites) {
  Rig rig(Changes{{"media.endurance", "1e6"}, {"pmem.dimms", "2"}});
  for (std::uint64_t round = 0; round < 50; ++round) {
    overwrite(rig, 0x7100, 1);
    rig.offer(Command::kWrite, kMiB + round * 8 * kKiB, 8 * kKiB);
  }
  rig.run();
  EXPECT_EQ(rig["dimm1.hot_block"], 0x7000);
  EXPECT_DOUBLE_EQ(rig["dimm1.hot_block_years"], years(rig, 50 / 1e6));
  EXPECT_EQ(rig["dimm0.hot_block_years"], 0);

  rig.memory.reset_statistics();
  overwrite(rig, 0x9000, 20);
  EXPECT_EQ(rig["dimm1.hot_block"], 0x9000) << "earlier periods do not count";
}

TEST(Lifetime, LevellingSpreadsAHotBlockOverTheDimmAndPaysForItsMoves) {
  Rig rig(Changes{{"media.endurance", "1000"}, {"wear.threshold", "100"}});
  overwrite(rig, 0, 200);
  ASSERT_EQ(rig["wear.stalls"], 2);
  const double xplines = 4.0 * kGiB / 256;
  EXPECT_DOUBLE_EQ(rig["dimm0.lifetime_years"],
                   0.9 * years(rig, (200 + 2 * 16) / xplines / 1000) + 0.1 * years(rig, 0.2));
  EXPECT_DOUBLE_EQ(rig["media.energy_nj"], 200 * 256 * 4 + 2 * 4096 * (1 + 4));
}

TEST(Lifetime, WithoutLevellingTheHotBlockEndsIt) {
  Rig rig(Changes{{"media.endurance", "1000"}, {"wear.threshold", "1e9"}});
  overwrite(rig, 0, 200);
  EXPECT_DOUBLE_EQ(rig["dimm0.lifetime_years"], years(rig, 0.2));
}

// The channels carry 256 B in 32 ns for a read, and in 128 ns for a write.
Changes with_xpline(const std::string& bytes, const Changes& more = {}) {
  return with({{"dimm.xpline", bytes},
               {"media.read_rate", "8"},
               {"media.write_rate", "2"},
               {"media.fixed_energy", "0.25"}},
              more);
}

TEST(XpLineSize, AReadWaitsForTheTransferOfItsWholeXpLine) {
  const auto latency = [](const Changes& changes) { return Rig(changes).time(Command::kRead, 0); };
  EXPECT_EQ(latency(with_xpline("256")), 300);
  EXPECT_EQ(latency(with_xpline("64")), 300 - 24);
  EXPECT_EQ(latency(with_xpline("4K")), 300 + 15 * 32);
  EXPECT_EQ(latency(with_xpline("4K", {{"media.reference_xpline", "4K"}})), 300);
  EXPECT_EQ(latency(with_xpline("64", {{"media.read_rate", "0.1"}})), 300 - 172 + 172.0 / 4)
      << "a quarter of the bytes saves at most three quarters of the time";
  EXPECT_EQ(Rig(with_xpline("4K")).memory.idle_latency({}), 780 * kNanosecond);
}

TEST(XpLineSize, AWriteHoldsItsBankForTheTransfer) {
  const auto time_of_each = [](std::uint64_t bytes) {
    const auto end = [&](std::uint64_t xplines) {
      Rig rig(with_xpline(std::to_string(bytes), {{"media.banks", "1"}, {"pmem.power", "1000"}}));
      rig.offer(Command::kWrite, 0, xplines * bytes);
      rig.run();
      return elapsed(rig);
    };
    return end(5) - end(4);
  };
  EXPECT_EQ(time_of_each(256), 200);
  EXPECT_EQ(time_of_each(64), 200 - 96);
  EXPECT_EQ(time_of_each(1024), 200 + 3 * 128);
}

TEST(XpLineSize, EachAccessHasAFixedEnergy) {
  const auto energy = [](const Changes& changes) {
    Rig rig(changes);
    rig.time(Command::kRead, 0);
    return rig["media.energy_nj"];
  };
  EXPECT_EQ(energy(with_xpline("256")), 256);
  EXPECT_EQ(energy(with_xpline("64")), 64 + 0.75 * 64);
  EXPECT_EQ(energy(with_xpline("4K")), 64 + 0.75 * 4096);
  EXPECT_EQ(energy(with_xpline("64", {{"media.fixed_energy", "0"}})), 64);
}

TEST(XpLineSize, TheFixedEnergyComesOutOfThePowerBudget) {
  Rig rig(with_xpline("64"));
  rig.offer(Command::kWrite, 0, 2000 * kLineBytes);
  rig.run();
  EXPECT_NEAR(elapsed(rig) / 2000, 4 * (64 + 0.75 * 64) / 8, 0.5);
}

TEST(XpLineSize, BuffersGrowWithItUnlessTheyKeepTheirBytes) {
  const auto scattered = [](const Changes& changes) {
    Rig rig(with_xpline("4K", changes));
    for (std::uint64_t page = 0; page < 10; ++page) rig.time(Command::kWrite, page * kPageBytes);
    return std::pair(rig["write_buffer.buffer_bytes"], rig["write_buffer.evictions"]);
  };
  EXPECT_EQ(scattered({{"dimm.write_policy", "lru"}}), std::pair(64.0 * 4096, 0.0));
  const auto [bytes, evictions] = scattered({{"dimm.buffers_keep_bytes", "true"}});
  EXPECT_EQ(bytes, 64 * 256);
  EXPECT_GE(evictions, 10 - 4);
  EXPECT_THROW(scattered({{"dimm.buffers_keep_bytes", "true"}, {"dimm.write_buffer", "8"}}), Error);
}

}  // namespace
}  // namespace xpsim::test
