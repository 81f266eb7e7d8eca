// The Optane DIMM, seen through MemorySystem, so that the buffers' policies stay free to change.
#include <gtest/gtest.h>

#include <string>

#include "rig.h"
#include "xpsim_policy.h"

namespace xpsim::test {
namespace {

struct Outcome {
  double gb_s;
  double amplification;
};

Outcome finish(Rig& rig, Command command) {
  const std::string bytes = command == kRead ? ".read_bytes" : ".write_bytes";
  const double time = rig.run();
  return {rig["pmem" + bytes] / time, rig["media" + bytes] / rig["pmem" + bytes]};
}

/// One source's accesses to scattered XPLines.
Outcome scattered(Command command, std::uint64_t size, const Changes& changes = {}) {
  Rig rig(changes);
  Random random(1);
  for (int access = 0; access < 3000; ++access) rig.offer(command, random.below(kMiB) * 1024, size);
  return finish(rig, command);
}

/// Visits the first line of so many XPLines, then the second of each, and so on.
double amplification_in_turns(Command command, std::uint64_t xplines, const Changes& changes = {}) {
  Rig rig(changes);
  for (std::uint64_t base = 0; base < 2048; base += xplines) {
    for (std::uint64_t index = 0; index < 4 * xplines; ++index) {
      rig.offer(command, (base + index % xplines) * 256 + index / xplines * 64);
    }
  }
  return finish(rig, command).amplification;
}

TEST(ReadBuffer, AnswersTheOtherLinesOfAnXpLine) {
  Rig rig;
  EXPECT_EQ(rig.time(kRead, 0), 300);
  EXPECT_EQ(rig.time(kRead, 192), 300 - 172);
  EXPECT_EQ(rig["media.read_bytes"], 256);
  EXPECT_EQ(rig.time(kRead, 256), 300);
}

TEST(ReadBuffer, HandsEachLineOutOnce) {
  Rig rig;
  EXPECT_EQ(rig.time(kRead, 0), 300);
  EXPECT_EQ(rig.time(kRead, 0), 300);
}

TEST(ReadBuffer, ReadsThatWaitForOneXpLineAreAnsweredOneAfterAnother) {
  Rig rig;
  rig.offer(kRead, 0, 256);
  rig.run();
  EXPECT_EQ(rig.times(0), (Times{300, 316, 332, 348}));
}

TEST(ReadBuffer, AnswersReadsWhoseEntryWasReplacedWhileTheyWaitedForTheMedia) {
  Rig rig(Changes{{"dimm.read_buffer", "1"}, {"media.read_rate", "0.256"}});
  for (const std::uint64_t address : {0, 256, 320, 512}) rig.offer(kRead, address);
  rig.run();
  EXPECT_EQ(rig.times(0), (Times{300, 1300, 1316, 2300}));
}

TEST(ReadBuffer, ForgetsALineThatIsWritten) {
  Rig rig(Changes{{"dimm.forwarding", "false"}});
  rig.time(kRead, 0);
  rig.time(kWrite, 64);
  EXPECT_EQ(rig.time(kRead, 128), 300 - 172);
  EXPECT_EQ(rig.time(kRead, 64), 300);
}

TEST(ReadBuffer, LosesXpLinesThatAreOpenTooLong) {
  EXPECT_NEAR(amplification_in_turns(kRead, 8), 1, 0.1);
  EXPECT_GT(amplification_in_turns(kRead, 256), 3.5);
  EXPECT_NEAR(amplification_in_turns(kRead, 256, {{"dimm.read_buffer", "4096"}}), 1, 0.1);
}

TEST(Dimm, TakesInReadsNoFasterThanItsInterval) {
  EXPECT_NEAR(scattered(kRead, 256, {{"dimm.read_interval", "32"}}).gb_s, 2, 0.06);
  EXPECT_GT(scattered(kRead, 256).gb_s, 4);
}

TEST(WriteBuffer, CombinesFourLinesIntoOneMediaWrite) {
  Rig rig;
  rig.offer(kWrite, 0, 256 * kKiB);
  EXPECT_NEAR(finish(rig, kWrite).amplification, 1, 0.07);
  EXPECT_EQ(rig["media.merge_bytes"], 0);
}

TEST(WriteBuffer, APartialXpLineIsReadModifiedAndWritten) {
  Rig rig;
  for (std::uint64_t index = 0; index < 2000; ++index) rig.offer(kWrite, index * 256);
  EXPECT_NEAR(finish(rig, kWrite).amplification, 4, 0.15);
  EXPECT_EQ(rig["media.merge_bytes"], rig["media.write_bytes"]);
}

TEST(WriteBuffer, EvictsXpLinesThatAreOpenTooLong) {
  EXPECT_NEAR(amplification_in_turns(kWrite, 8), 1, 0.1);
  EXPECT_GT(amplification_in_turns(kWrite, 256), 3);
  EXPECT_LT(amplification_in_turns(kWrite, 256, {{"dimm.write_buffer", "4096"}}), 1.1);
}

TEST(WriteBuffer, AnswersReadsOfTheLinesThatItHolds) {
  Rig rig;
  rig.offer(kWrite, 0);
  rig.memory.advance_to(200 * kNanosecond);
  EXPECT_EQ(rig.time(kRead, 0), 300 - 172);
  EXPECT_EQ(rig.time(kRead, 64), 300);
}

TEST(WriteBuffer, ItsAnswersMayBeSlowerThanTheReadBuffers) {
  Rig rig(Changes{{"dimm.forward_latency", "80"}});
  rig.time(kWrite, 0);
  EXPECT_EQ(rig.time(kRead, 0), 300 - 172 + 80);
  rig.time(kRead, 256);
  EXPECT_EQ(rig.time(kRead, 320), 300 - 172);
}

TEST(WriteBuffer, WithoutForwardingTheyAreReadFromTheMedia) {
  Rig rig(Changes{{"dimm.forwarding", "false"}});
  rig.offer(kWrite, 0);
  rig.memory.advance_to(200 * kNanosecond);
  EXPECT_EQ(rig.time(kRead, 0), 300);
}

TEST(WriteBuffer, ManySourcesCollapseItUnlessItIsLarge) {
  const auto rate = [](std::uint32_t sources, const std::string& buffer) {
    Rig rig(Changes{{"dimm.write_buffer", buffer}, {"controller.write_disorder", "1"}});
    for (std::uint32_t source = 0; source < sources; ++source) {
      rig.offer(kWrite, source * kMiB, kMiB / sources, source);
    }
    return finish(rig, kWrite).gb_s;
  };
  EXPECT_NEAR(rate(1, "64"), 2, 0.1);
  EXPECT_LT(rate(32, "64"), 1);
  EXPECT_NEAR(rate(32, "16384"), 2, 0.2);
}

TEST(Media, AnAccessCostsAWholeXpLine) {
  for (const Command command : {kRead, kWrite}) {
    const double whole = scattered(command, 256).gb_s;
    EXPECT_NEAR(scattered(command, 64).gb_s / whole, 0.25, 0.03);
    EXPECT_NEAR(scattered(command, 64, {{"dimm.xpline", "64"}}).amplification, 1, 0.03);
    EXPECT_NEAR(scattered(command, 64, {{"dimm.xpline", "1K"}}).amplification, 16, 0.5);
  }
}

TEST(Media, BandwidthFollowsThePowerAboveIdle) {
  EXPECT_NEAR(scattered(kWrite, 256).gb_s, 2, 0.06);
  EXPECT_NEAR(scattered(kWrite, 256, {{"pmem.power", "11"}}).gb_s, 1, 0.03);
  EXPECT_NEAR(scattered(kRead, 256, {{"pmem.power", "11"}}).gb_s, 4, 0.12);
}

TEST(Media, ReadsAndWritesShareThePower) {
  Rig rig(Changes{{"pmem.power", "11"}});
  rig.offer(kRead, 0, kMiB);
  rig.offer(kWrite, kGiB, kMiB / 4, 1);
  EXPECT_NEAR(rig.run(), kMiB / 2.0, kMiB / 40.0);  // Each alone would take half of that.
}

TEST(Media, ItsChannelsBoundTheRateWhateverThePower) {
  const Changes narrow = {
      {"pmem.power", "1000"}, {"media.read_rate", "3"}, {"media.write_rate", "1"}};
  EXPECT_NEAR(scattered(kRead, 256, narrow).gb_s, 3, 0.1);
  EXPECT_NEAR(scattered(kWrite, 256, narrow).gb_s, 1, 0.04);
}

TEST(Media, ABankDoesOneThingAtATime) {
  EXPECT_NEAR(scattered(kRead, 64, {{"media.banks", "1"}}).gb_s, 64 / 50.0, 0.03);
  EXPECT_NEAR(scattered(kWrite, 256, {{"media.banks", "1"}}).gb_s, 256 / 200.0, 0.04);
}

/// Every access is an XPLine of its own, and takes the media's channels for 1000 ns.
const Changes kSlowMedia = {{"dimm.xpline", "64"},
                            {"media.reference_xpline", "64"},
                            {"pmem.power", "1000"},
                            {"media.read_rate", "0.064"},
                            {"media.write_rate", "0.064"}};

/// Four writes reach an idle media 8 ns apart, and a read 108 ns after the first. Returns the ns
/// from the first write until the read begins.
double read_begins_after_writes(const Changes& changes) {
  Rig rig(with(kSlowMedia, changes));
  rig.memory.advance_to(1000 * kNanosecond);
  rig.offer(kWrite, 0, 256);
  rig.memory.advance_to(1100 * kNanosecond);
  return 100 + rig.time(kRead, 256) - (300 - 8);
}

TEST(MediaScheduler, InOrderServesEveryEarlierWriteFirst) {
  EXPECT_EQ(read_begins_after_writes({}), 4000);
}

TEST(MediaScheduler, ReadFirstPassesTheWritesThatAreNotTooOld) {
  for (const auto& [patience, begins] : {std::pair{"100", 1000}, {"90", 3000}, {"0", 4000}}) {
    EXPECT_EQ(read_begins_after_writes(
                  {{"media.scheduler", "read-first"}, {"media.write_patience", patience}}),
              begins);
  }
}

TEST(MediaScheduler, WriteDrainTurnsAfterABurstOfEitherKind) {
  const Changes bursts = {
      {"media.scheduler", "write-drain"}, {"media.write_burst", "3"}, {"media.read_burst", "2"}};
  EXPECT_EQ(read_begins_after_writes(bursts), 3000);
  Rig rig(with(kSlowMedia, bursts));
  rig.offer(kRead, 0, 256);
  rig.offer(kWrite, 256, 64, 1);  // It waits at the media with the last three reads.
  rig.run();
  EXPECT_EQ(rig.times(0), (Times{300, 1300, 3300, 4300}));
}

TEST(Media, TurningRoundTakesTimeUnlessItHasBeenIdle) {
  EXPECT_EQ(read_begins_after_writes({{"media.turnaround", "30"}}), 4000 + 30);
  Rig rig(with(kSlowMedia, {{"media.turnaround", "30"}}));
  rig.offer(kWrite, 0);
  rig.memory.advance_to(2000 * kNanosecond);
  EXPECT_EQ(rig.time(kRead, 64), 300);
}

TEST(Media, AnXpLineCannotBeReadUntilItsWriteHasSettled) {
  Rig rig(Changes{{"media.settling", "1000"}});
  rig.offer(kWrite, 0, 256);  // The last line arrives at 24 ns, and the write takes 200.
  rig.memory.advance_to(500 * kNanosecond);
  rig.offer(kRead, 0, 64, 1);
  rig.memory.advance_to(600 * kNanosecond);
  rig.offer(kRead, 256, 64, 2);
  rig.run();
  EXPECT_EQ(rig.times(1), Times{24 + 200 + 1000 + (300 - 8)});
  EXPECT_EQ(rig.times(2), Times{600 + 300});
  EXPECT_EQ(rig.time(kRead, 0), 300);
  EXPECT_EQ(rig["media.unsettled_reads"], 1);
}

TEST(Media, AReadAlsoWaitsForAnXpLineThatHasNoWriteSlotYet) {
  Rig rig(Changes{{"media.settling", "1000"}, {"media.write_slots", "1"}});
  rig.offer(kWrite, 0, 512);  // The second XPLine is whole at 56 ns.
  rig.memory.advance_to(100 * kNanosecond);
  rig.offer(kRead, 256, 64, 1);
  rig.run();
  EXPECT_EQ(rig.times(1), Times{56 + 200 + 1000 + (300 - 8)});
}

TEST(Ait, AMissAddsItsLatencyOncePerBlock) {
  Rig rig(Changes{{"ait.miss_latency", "80"}});
  EXPECT_EQ(rig.time(kRead, 0), 380);
  EXPECT_EQ(rig.time(kRead, 4096 - 256), 300);
  EXPECT_EQ(rig.time(kRead, 4096), 380);
}

TEST(Ait, HoldsTheBlocksWithinItsReach) {
  const auto second_pass_misses = [](std::uint64_t size) {
    Rig rig(Changes{{"ait.reach", "1M"}});
    for (int pass = 0; pass < 2; ++pass) {
      rig.memory.reset_statistics();
      for (std::uint64_t block = 0; block < size; block += kPageBytes) rig.time(kRead, block);
    }
    return rig["ait.misses"];
  };
  EXPECT_EQ(second_pass_misses(kMiB), 0);
  EXPECT_GT(second_pass_misses(4 * kMiB), 900);
}

TEST(Wear, AHotBlockStallsTheDimmAndAScanDoesNot) {
  const auto write = [](Rig& rig, std::uint64_t stride) {
    for (std::uint64_t index = 0; index < 350; ++index) {
      rig.offer(kWrite, index * stride, 256);
      rig.memory.advance_to(rig.memory.now() + 100 * kNanosecond);
      rig.time(kRead, kGiB + index * 256);
    }
  };
  const Changes wear = {{"wear.threshold", "100"}, {"wear.stall", "50us"}};
  Rig hot(wear);
  write(hot, 0);
  EXPECT_EQ(hot["wear.stalls"], 3);
  EXPECT_NEAR(hot["read.latency_max"], 50'000, 1000);
  Rig scan(wear);
  write(scan, 256);
  EXPECT_EQ(scan["wear.stalls"], 0);
  EXPECT_LT(scan["read.latency_max"], 1000);
}

}  // namespace
}  // namespace xpsim::test
