// The entrance of the memory system, the controller and DRAM.
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "kernel/mesh.h"
#include "rig.h"

namespace xpsim::test {
namespace {

Request write_of(std::uint64_t address, std::uint32_t source = 0, bool durable_at_once = false) {
  return {address, 0, source, kWrite, Memory::kPmem, 0, 0, durable_at_once};
}

TEST(Entrance, CompletesLaterAndReturnsTheRequestUnchanged) {
  Rig rig;
  ASSERT_TRUE(rig.memory.send({4099, 77, 5}));
  EXPECT_TRUE(rig.done.empty());
  EXPECT_EQ(rig.memory.in_flight(), 1U);
  rig.run();
  ASSERT_EQ(rig.done.size(), 1U);
  const Request& back = rig.done[0].request;
  EXPECT_TRUE(back.address == 4099 && back.tag == 77 && back.source == 5);
  EXPECT_EQ(rig.memory.in_flight(), 0U);
}

TEST(Entrance, IdleLatencyIsWhatALoneRequestTakes) {
  for (const Memory memory : {Memory::kPmem, kDram}) {
    for (const Command command : {kRead, kWrite, Command::kWriteBack}) {
      Rig rig;
      const Time idle = rig.memory.idle_latency({0, 0, 0, command, memory});
      EXPECT_EQ(rig.time(command, 0, memory), nanoseconds(idle));
    }
  }
}

TEST(Entrance, RefusesOnlyTheSourceWithoutCreditAndCallsItBackOnce) {
  Rig rig(Changes{{"source.write_credits", "2"}});
  EXPECT_TRUE(rig.memory.send(write_of(0)) && rig.memory.send(write_of(64)));
  EXPECT_FALSE(rig.memory.send(write_of(128)));
  EXPECT_FALSE(rig.memory.send(write_of(128)));
  EXPECT_TRUE(rig.memory.send(write_of(128, 1)));
  EXPECT_TRUE(rig.memory.send({}));  // Reads have credits of their own.
  rig.run();
  EXPECT_EQ(rig.retries, std::vector<std::uint32_t>{0});
  EXPECT_EQ(rig.done.size(), 4U);
}

TEST(Entrance, RejectsWhatTheMachineDoesNotHave) {
  Rig rig;
  const std::uint64_t end = rig.memory.capacity(Memory::kPmem);
  EXPECT_EQ(end, 4 * kGiB);
  for (const Request& request :
       {Request{end}, Request{0, 0, kMaxSources}, Request{0, 0, 0, kRead, Memory::kCxl},
        Request{0, 0, 0, kRead, kDram, 9}}) {
    EXPECT_THROW(static_cast<void>(rig.memory.send(request)), Error);
    EXPECT_EQ(rig.memory.in_flight(), 0U);
  }
  EXPECT_TRUE(rig.memory.send({end - 1}));
  rig.memory.advance_to(10);
  EXPECT_THROW(rig.memory.advance_to(9), Error);
}

TEST(Entrance, StatisticsCountFromTheLastReset) {
  Rig rig;
  rig.time(kWrite, 0);
  rig.memory.reset_statistics();
  EXPECT_EQ(rig.time(kRead, kMiB), 300);
  EXPECT_EQ(rig["pmem.write_bytes"], 0);
  EXPECT_EQ(rig["pmem.read_bytes"], 64);
  EXPECT_EQ(rig["read.latency"], 300);
  EXPECT_EQ(rig["read.in_flight"], 1);
}

TEST(Interleave, GivesEachDimmABlockInTurn) {
  for (const std::uint64_t block : {256U, 4096U}) {
    Rig rig(Changes{{"pmem.dimms", "3"}, {"pmem.interleave", std::to_string(block)}});
    rig.offer(kRead, block, 4 * block);
    rig.run();
    EXPECT_EQ(rig["dimm0.bytes"], block);
    EXPECT_EQ(rig["dimm1.bytes"], 2 * block);
    EXPECT_EQ(rig["dimm2.bytes"], block);
  }
}

TEST(Controller, AWriteDoesNotWaitForTheMedia) {
  Rig rig(Changes{{"media.write_busy", "100us"}});
  rig.offer(kWrite, 0, 256);
  EXPECT_EQ(rig.run(), 150);
  EXPECT_EQ(rig.time(Command::kWriteBack, 4096), 100);
}

/// How many scattered writes are durable before a very slow media has written any.
std::size_t writes_absorbed(const std::string& wpq) {
  Rig rig(Changes{{"controller.wpq", wpq}, {"media.write_busy", "1ms"}});
  for (std::uint64_t index = 0; index < 200; ++index) rig.offer(kWrite, index * 256);
  rig.memory.advance_to(500'000 * kNanosecond);
  return rig.done.size();
}

TEST(Controller, AFullDimmFillsTheWpqAndThenHoldsWritersBack) {
  EXPECT_LE(writes_absorbed("8"), 64U + 8);
  EXPECT_EQ(writes_absorbed("20"), writes_absorbed("8") + 12);
}

TEST(Controller, AWriteThatMustBeDurableAtOnceIsRefusedInsteadOfPooled) {
  Rig rig(Changes{{"controller.wpq", "2"}});
  std::uint32_t accepted = 0;
  while (rig.memory.send(write_of(accepted * 64ULL, accepted, true))) ++accepted;
  EXPECT_LE(accepted, 3U);  // One may have gone on to the DIMM already.
  EXPECT_TRUE(rig.memory.send(write_of(4096, 100)));
  rig.run();
  EXPECT_EQ(rig.retries, std::vector<std::uint32_t>{accepted});
  for (std::uint32_t index = 0; index < accepted; ++index) {
    EXPECT_EQ(rig.done[index].time, 150 * kNanosecond);
  }
  EXPECT_GT(rig.done.back().time, 150 * kNanosecond);
}

bool stay_in_order(Command command, const Changes& changes) {
  Rig rig(changes);
  rig.offer(command, 0, 64 * kKiB);
  rig.run();
  return std::is_sorted(rig.done.begin(), rig.done.end(), [](const auto& one, const auto& other) {
    return one.request.address < other.request.address;
  });
}

TEST(Controller, WritesThatWaitForTheWpqOvertakeEachOther) {
  EXPECT_FALSE(stay_in_order(kWrite, {{"controller.write_disorder", "1"}}));
  EXPECT_TRUE(stay_in_order(kWrite, {{"controller.write_disorder", "0"}}));
}

TEST(Controller, ReadsThatWaitForTheRpqOvertakeEachOther) {
  EXPECT_FALSE(stay_in_order(kRead, {{"controller.rpq", "1"}, {"controller.read_disorder", "1"}}));
  EXPECT_TRUE(stay_in_order(kRead, {{"controller.rpq", "1"}, {"controller.read_disorder", "0"}}));
}

TEST(Controller, TheRpqLimitsTheReadsThatOverlap) {
  const auto time = [](const std::string& rpq) {
    Rig rig(Changes{{"controller.rpq", rpq}});
    for (std::uint64_t index = 0; index < 8; ++index) rig.offer(kRead, index * 256);
    return rig.run();
  };
  EXPECT_EQ(time("1"), 8 * 300);
  EXPECT_LT(time("8"), 2 * 300);
}

TEST(Controller, ReadsThatWaitForOneDimmHoldUpThoseForItsNeighbour) {
  const auto neighbour_done_at = [](const std::string& controllers) {
    Rig rig(
        Changes{{"pmem.dimms", "2"}, {"controller.rpq", "1"}, {"bus.controllers", controllers}});
    for (std::uint64_t index = 0; index < 8; ++index) rig.offer(kRead, index * 256);
    rig.offer(kRead, 4096, 64, 1);
    rig.run();
    const auto is_neighbour = [](const auto& done) { return done.request.source == 1; };
    return nanoseconds(std::find_if(rig.done.begin(), rig.done.end(), is_neighbour)->time);
  };
  EXPECT_GT(neighbour_done_at("1"), 2 * 300);
  EXPECT_EQ(neighbour_done_at("2"), 300);
}

TEST(Controller, ReadsAndWritesShareTheBus) {
  const auto time = [](bool writes) {
    Rig rig(Changes{{"bus.mts", "100"}});  // 80 ns a line.
    rig.offer(kRead, 0, 64 * kKiB);
    if (writes) rig.offer(kWrite, kMiB, 64 * kKiB, 1);
    return rig.run();
  };
  EXPECT_NEAR(time(false), 1024 * 80, 2000);
  EXPECT_NEAR(time(true), 2048 * 80, 2000);
}

TEST(Controller, DramWaitsBehindWritesThatFindThePoolFull) {
  const auto dram_read_ends_at = [](const Changes& changes) {
    Rig rig(with(
        {{"bus.controllers", "1"}, {"controller.wpq", "1"}, {"controller.write_interval", "100"}},
        changes));
    // One goes to the DIMM, one is in the WPQ, and four wait. One of them moves every 100 ns.
    for (std::uint64_t index = 0; index < 6; ++index) rig.offer(kWrite, index * 256);
    rig.offer(kRead, 0, 64, 1, kDram);
    rig.run();
    return rig.times(1);
  };
  EXPECT_EQ(dram_read_ends_at({{"controller.pool", "2"}}), Times{200 + 108});
  EXPECT_EQ(dram_read_ends_at({{"controller.pool", "4"}}), Times{108});
  EXPECT_EQ(dram_read_ends_at({{"controller.pool", "2"}, {"controller.shared", "false"}}),
            Times{108});
}

TEST(Controller, OnlyDramReadsWaitBehindReadsThatFindTheirPoolFull) {
  const auto dram_ends_at = [](Command command, const std::string& pool) {
    Rig rig(
        Changes{{"bus.controllers", "1"}, {"controller.rpq", "1"}, {"controller.read_pool", pool}});
    // One is in the RPQ, and three wait. One of them moves every 300 ns.
    for (std::uint64_t index = 0; index < 4; ++index) rig.offer(kRead, index * 256);
    rig.offer(command, 0, 64, 1, kDram);
    rig.run();
    return rig.times(1);
  };
  EXPECT_EQ(dram_ends_at(kRead, "0"), Times{900 + 108});
  EXPECT_EQ(dram_ends_at(kRead, "1"), Times{600 + 108});
  EXPECT_EQ(dram_ends_at(kRead, "3"), Times{108});
  EXPECT_EQ(dram_ends_at(kWrite, "0"), Times{150});
}

TEST(Mesh, ItsWaitIsThatOfAQueueAndHasALimit) {
  for (const auto& [lines, wait] : {std::pair{100, 10}, {250, 40}, {400, 160}, {1000, 760}}) {
    Mesh mesh(kNanosecond, 40 * kNanosecond);
    for (int line = 1; line <= lines; ++line) mesh.carry_line(500 * kNanosecond * line / lines);
    EXPECT_NEAR(nanoseconds(mesh.wait()), wait, 0.01) << lines << " lines in 500 ns";
  }
}

TEST(Mesh, SlowsOnlyTheBusySocketAndOnlyWhileItIsBusy) {
  Rig rig(Changes{{"mesh.bandwidth", "6.4"}, {"mesh.wait", "40"}});
  for (std::uint64_t line = 0; line <= 100; ++line) {  // Half of what it can carry.
    rig.memory.advance_to(static_cast<Time>(line) * 20 * kNanosecond);
    rig.offer(kWrite, line * kLineBytes, kLineBytes, 0, kDram);
  }
  rig.offer({0, 0, 1, kWrite, kDram, 1, 1});
  rig.run();
  EXPECT_EQ(rig.times(0).front(), 150);
  EXPECT_NEAR(rig.times(0).back(), 2000 + 150 + 40, 0.01);
  EXPECT_NEAR(rig.times(1).at(0), 2000 + 150, 0.5);
  rig.memory.advance_to(1'000'000 * kNanosecond);
  EXPECT_NEAR(rig.time(kWrite, 0, kDram), 150, 0.01);
}

TEST(Dram, AnOpenRowIsQuicker) {
  Rig rig;
  EXPECT_EQ(rig.time(kRead, 0, kDram), 70 + 20 + 8 + 10);
  EXPECT_EQ(rig.time(kRead, 64, kDram), 70 + 8 + 10);
  EXPECT_EQ(rig["dram.row_misses"], 1);
  EXPECT_EQ(rig["pmem.read_bytes"], 0);
}

double dram_rate(Command command, const Changes& changes) {
  Rig rig(changes);
  for (std::uint32_t source = 0; source < 16; ++source) {
    rig.offer(command, source * kMiB, 64 * kKiB, source, kDram);
  }
  return 16 * 64 * kKiB / rig.run();
}

TEST(Dram, StreamsFillEveryChannel) {
  EXPECT_NEAR(dram_rate(kRead, {{"bus.channels", "1"}}), 8, 0.4);
  EXPECT_NEAR(dram_rate(kRead, {{"bus.channels", "4"}}), 32, 1.6);
  EXPECT_NEAR(dram_rate(kWrite, {{"bus.channels", "4"}}), 16, 0.8);
}

TEST(Dram, RowsOfOneBankOpenOneAfterAnother) {
  const auto time = [](const std::string& banks) {
    Rig rig(Changes{{"bus.channels", "1"}, {"dram.banks", banks}});
    for (std::uint64_t row = 0; row < 100; ++row) rig.offer(kRead, row * 8 * kKiB, 64, 0, kDram);
    return rig.run();
  };
  EXPECT_GE(time("1"), 100 * 40);
  EXPECT_LT(time("32"), 100 * 15);
}

TEST(Dram, TwoStreamsInOneBankNeedNotOpenARowForEachLine) {
  const auto rows_opened = [](const std::string& hits_first) {
    Rig rig(
        Changes{{"bus.channels", "1"}, {"dram.banks", "1"}, {"dram.row_hits_first", hits_first}});
    for (std::uint64_t line = 0; line < 4; ++line) {
      for (const std::uint64_t row : {0, 1})
        rig.offer(kRead, row * 8 * kKiB + line * 64, 64, 0, kDram);
    }
    rig.run();
    return rig["dram.row_misses"];
  };
  EXPECT_EQ(rows_opened("false"), 8);
  EXPECT_EQ(rows_opened("true"), 2);
}

TEST(Dram, ARowThatHasClosedIsOpenedAgain) {
  Rig rig(Changes{{"bus.channels", "1"}, {"dram.banks", "1"}, {"dram.row_hits_first", "true"}});
  for (const std::uint64_t row : {0, 1, 0}) {
    EXPECT_EQ(rig.time(kRead, row * 8 * kKiB, kDram), 70 + 20 + 8 + 10);
  }
}

TEST(Dram, RefreshLengthensTheTail) {
  const auto slowest = [](const std::string& refresh) {
    Rig rig(Changes{{"dram.refresh", refresh}, {"dram.refresh_interval", "5us"}});
    for (int read = 0; read < 200; ++read) rig.time(kRead, 0, kDram);
    EXPECT_NEAR(rig["read.latency_p50"], 88, 2);
    return rig["read.latency_max"];
  };
  EXPECT_GT(slowest("400"), 400);
  EXPECT_EQ(slowest("0"), 108);
}

}  // namespace
}  // namespace xpsim::test
