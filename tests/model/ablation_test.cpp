// Effects that the hardware shows, each with its cause alone removed. Every test sets the values
// that it depends on, so no fit moves it.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "script.h"

namespace xpsim::test {
namespace {

/// The ns for an update that loads a line, and then persists two with a fence each.
double update_takes(float spills, const Changes& changes) {
  Access load = op(Op::kLoad);
  load.spills = spills;
  return period(
      {load, op(Op::kNtStore, kGiB), op(Op::kSfence), op(Op::kNtStore, 2 * kGiB), op(Op::kSfence)},
      changes);
}

TEST(Ablation, FencedUpdatesStopOverlappingOnceSpillsFillTheStoreBuffer) {
  // The next load starts only when the store buffer has drained, or else beside the writes.
  EXPECT_NEAR(update_takes(64, {}), 300 + 2 * 150, 3);
  EXPECT_NEAR(update_takes(64, {{"cpu.store_buffer", "1024"}}), 2 * 150, 3);
  EXPECT_NEAR(update_takes(0, {}), 2 * 150, 3);
}

TEST(Ablation, FencedUpdatesStopOverlappingAtTheLimitOfFences) {
  // With one fence at a time, the next load overlaps only the second write.
  EXPECT_NEAR(update_takes(0, {{"cpu.fences", "1"}}), 300 + 150, 3);
  EXPECT_NEAR(update_takes(0, {{"cpu.fences", "64"}}), 2 * 150, 3);
}

/// The mean ns of one read at a time, while so many sources keep the DIMM busy with `command`.
double read_beside(Command command, std::uint32_t sources, Memory where, const Changes& changes) {
  Rig rig(with({{"bus.controllers", "1"}}, changes));
  for (std::uint32_t source = 1; source <= sources; ++source) {
    rig.offer(command, source * kMiB, 512 * kKiB / sources, source);
  }
  constexpr std::size_t kReads = 10;
  constexpr Time kStart = 10'000 * kNanosecond;
  rig.memory.advance_to(kStart);
  for (std::size_t read = 0; read < kReads; ++read) {
    rig.offer(kRead, read * kXpLine, kLineBytes, 0, where);
    for (std::size_t seen = rig.done.size();;) {
      while (seen == rig.done.size()) rig.memory.advance_to(rig.memory.next_event());
      if (rig.done[seen++].request.source == 0) break;
    }
  }
  EXPECT_GT(rig.memory.in_flight(), 0U) << "the others ended too early";
  return nanoseconds(rig.memory.now() - kStart) / kReads;
}

TEST(Ablation, AReaderBesideWritersWaitsInTheMediasQueue) {
  // Of the 16 write slots, all but the last few wait for 128 ns of power each.
  EXPECT_GT(read_beside(kWrite, 2, Memory::kPmem, {}), 300 + 10 * 128);
  EXPECT_LT(read_beside(kWrite, 2, Memory::kPmem, {{"media.scheduler", "read-first"}}), 300 + 128);
}

TEST(Ablation, DramBesideASaturatedDimmWaitsAtTheSharedController) {
  for (const Command command : {kRead, kWrite}) {
    EXPECT_GT(read_beside(command, 16, Memory::kDram, {}), 1000);
    EXPECT_LT(read_beside(command, 16, Memory::kDram, {{"controller.shared", "false"}}), 500);
  }
}

TEST(Ablation, AReadOfOptaneWaitsForEachBatchOfWritesToDram) {
  const auto read_after = [](std::uint64_t writes, const std::string& mode_switch) {
    Rig rig({{"bus.channels", "1"},
             {"bus.controllers", "1"},
             {"bus.write_batch", "4"},
             {"bus.mode_switch", mode_switch}});
    for (std::uint64_t write = 0; write < writes; ++write) rig.time(kWrite, 0, kDram);
    return rig.time(kRead, 0);
  };
  // The last write was sent 150 ns before the read.
  EXPECT_EQ(read_after(4, "400"), 300 + 400 - 150);
  EXPECT_EQ(read_after(3, "400"), 300);
  EXPECT_EQ(read_after(4, "0"), 300);
}

TEST(Ablation, TheRefreshOfTheAitGivesATailWhateverItsInterval) {
  const auto share_held_up = [](const std::string& refresh, int interval) {
    Rig rig({{"ait.refresh", refresh}, {"ait.refresh_interval", std::to_string(interval)}});
    constexpr int kReads = 3000;
    double slow = 0;
    for (int read = 0; read < kReads; ++read) slow += rig.time(kRead, read * kPageBytes) > 300;
    return slow / kReads;
  };
  // Reads of 300 ns would step over every evenly spaced refresh of one of these intervals.
  for (const int interval : {3000, 3100, 3200}) {
    EXPECT_NEAR(share_held_up("150", interval), 150.0 / interval, 0.01);
  }
  EXPECT_EQ(share_held_up("0", 3000), 0);
}

TEST(Ablation, AReadOfALineJustPersistedWaitsForTheMediaToSettle) {
  const auto read_takes = [](const std::string& settling) {
    return span({op(Op::kNtStore, 0, kXpLine)}, {op(Op::kLoad)}, {{"media.settling", settling}});
  };
  // The write keeps its bank from 24 to 224 ns, and the read reaches the DIMM at 158 ns.
  EXPECT_NEAR(read_takes("1000"), 300 + 66 + 1000, 1);
  EXPECT_NEAR(read_takes("0"), 300 + 66, 1);
}

/// The media's bytes over the controller's, in the last of four rounds over that many XPLines. A
/// round of reads asks for the first line of each and then the second; writes touch only the first.
double amplification(Command command, std::uint64_t xplines, const Changes& changes) {
  Rig rig(changes);
  for (int round = 0; round < 4; ++round) {
    rig.memory.reset_statistics();
    for (std::uint64_t index = 0; index < (command == kRead ? 2 : 1) * xplines; ++index) {
      rig.time(command, index % xplines * kXpLine + index / xplines * kLineBytes);
    }
  }
  const std::string bytes = command == kRead ? ".read_bytes" : ".write_bytes";
  return rig["media" + bytes] / rig["pmem" + bytes];
}

TEST(Ablation, TheReadBufferHasACliffBecauseItReplacesInTurn) {
  EXPECT_EQ(amplification(kRead, 64, {{"dimm.read_policy", "circular"}}), 2);
  EXPECT_EQ(amplification(kRead, 65, {{"dimm.read_policy", "circular"}}), 4);
  EXPECT_LT(amplification(kRead, 65, {{"dimm.read_policy", "random"}}), 2.5);
}

TEST(Ablation, WriteAmplificationRisesEarlyBecauseTheVictimIsRandom) {
  const Changes random = {{"dimm.write_policy", "spare-recent"}, {"dimm.write_grace", "200"}};
  const Changes oldest = with(random, {{"dimm.write_policy", "fifo"}});
  EXPECT_GT(amplification(kWrite, 48, random), 1);
  EXPECT_EQ(amplification(kWrite, 64, oldest), 0);
  EXPECT_NEAR(amplification(kWrite, 128, oldest), 4, 0.5);
}

TEST(Ablation, AFencedNonTemporalStoreTakesThePlatformsWayToTheWpq) {
  const Accesses persist = {op(Op::kNtStore), op(Op::kSfence)};
  for (const int way : {96, 175, 242}) {
    EXPECT_NEAR(period(persist, {{"controller.write_latency", std::to_string(way)}}), way, 1);
  }
  EXPECT_LT(period(persist, {{"controller.write_latency", "0"}}), 50);
}

/// The GB/s of sources on a socket that each write a stream of their own to socket 0.
double write_rate(Command command, std::uint32_t sources, std::uint8_t socket,
                  const Changes& changes) {
  constexpr std::uint64_t kBytes = 768 * kKiB;
  Rig rig(changes);
  for (std::uint32_t source = 0; source < sources; ++source) {
    for (std::uint64_t offset = 0; offset < kBytes / sources; offset += kLineBytes) {
      rig.offer({source * kMiB + offset, 0, source, command, Memory::kPmem, 0, socket});
    }
  }
  return kBytes / rig.run();
}

TEST(Ablation, SixDimmsCollapseAsFarAsTheirBacklogIsDisordered) {
  const Changes six = {{"pmem.dimms", "6"},        {"controller.write_disorder", "1"},
                       {"controller.pool", "400"}, {"dimm.write_buffer", "32"},
                       {"dimm.write_queue", "16"}, {"dimm.write_grace", "200"}};
  const double in_order =
      write_rate(kWrite, 24, 0, with(six, {{"controller.write_disorder", "0"}}));
  EXPECT_GT(in_order, 0.8 * 6 * 2);
  EXPECT_LT(write_rate(kWrite, 24, 0, six), 0.7 * in_order);
  EXPECT_GT(write_rate(kWrite, 24, 0, with(six, {{"controller.pool", "8"}})), 0.9 * in_order);
}

TEST(Ablation, FarWritesFallOffACliffOnceTheHomeAgentTurnsThemAway) {
  // A source has 24 in flight, so two fit the 64 buffers. One line in 128 ns is 0.5 GB/s.
  EXPECT_NEAR(write_rate(Command::kWriteBack, 2, 1, {}), 2, 0.1);
  EXPECT_NEAR(write_rate(Command::kWriteBack, 4, 1, {}), 0.5, 0.03);
  EXPECT_NEAR(write_rate(Command::kWriteBack, 4, 1, {{"upi.write_buffers", "96"}}), 2, 0.1);
}

Access chase(Address address = 0) {
  Access load = op(Op::kLoad, address);
  load.dependent = true;
  return load;
}

TEST(Ablation, AChaseOverManyPagesPaysForTheirWalks) {
  const Changes small_pages = {{"tlb.walk", "25"}, {"tlb.page_size", "4K"}};
  EXPECT_NEAR(period({chase()}, small_pages), 300 + 25, 1);
  EXPECT_NEAR(period({chase()}, with(small_pages, {{"tlb.page_size", "1G"}})), 300, 1);
}

TEST(Ablation, ASmallWorkingSetIsQuickBecauseOfL2) {
  const auto hit_takes = [](const std::string& l2_size) {
    Accesses pass;
    for (Address at = 0; at < 8 * kKiB; at += kLineBytes) pass.push_back(chase(at));
    return span(pass, pass, {{"cache.l2_size", l2_size}}) / static_cast<double>(pass.size());
  };
  EXPECT_NEAR(hit_takes("8K"), 5, 0.2);
  EXPECT_NEAR(hit_takes("64"), 20, 0.2);
}

TEST(Ablation, ClflushIsSlowBecauseItIsOrdered) {
  const auto ten_take = [](Op flush) {
    return span({op(Op::kStore, 0, 640)}, {op(flush, 0, 640)});
  };
  EXPECT_NEAR(ten_take(Op::kClflush), 10 * 100, 1);
  EXPECT_NEAR(ten_take(Op::kClflushopt), 9 * 10 + 100, nanoseconds(kRunAhead) + 1);
}

/// The ns of each load of a chase in the first socket's PMem, beside three threads that do this.
double chase_beside(const Accesses& others, const Changes& changes) {
  const Execution run({repeat({chase()}, 50), others, others, others}, round_machine(changes));
  return nanoseconds(run.processor.finished_at(0)) / 50;
}

TEST(Ablation, LatencyFollowsTheTrafficOnTheMeshAndNotTheNumberOfThreads) {
  // Three threads have 30 lines in flight for 150 ns, and for the mesh's wait w. So the load is
  // 1920 / (150 + w) / 19.2 and w = 50 * load / (1 - load), which gives w = 50.
  const Changes mesh = {{"mesh.bandwidth", "19.2"},
                        {"mesh.wait", "50"},
                        {"cpu.base_clock", "2"},
                        {"bus.mts", "8000"}};
  constexpr double kIdle = 300 - 7;  // The bus is so fast that it is not in the way.
  const Accesses writes = {op(Op::kNtStore, address_of(Memory::kDram, 0, 0), 64 * kKiB)};
  EXPECT_NEAR(chase_beside(writes, mesh), kIdle + 50, 8);
  EXPECT_NEAR(chase_beside(writes, with(mesh, {{"mesh.bandwidth", "1e5"}})), kIdle, 3);
  EXPECT_NEAR(chase_beside({}, mesh), kIdle, 2);
}

TEST(Ablation, UnderEadrAFlushDoesNotWaitForRoomInTheWpq) {
  const auto eight_take = [](Op write, const std::string& eadr) {
    return span(
        repeat({op(Op::kStore)}, write == Op::kClwb ? 8 : 0),
        repeat({op(write), op(Op::kSfence)}, 8),
        {{"cpu.eadr", eadr}, {"controller.wpq", "1"}, {"controller.write_interval", "1000"}});
  };
  // Two find room at once, and each of the others 1000 ns after the one before.
  EXPECT_NEAR(eight_take(Op::kClwb, "false"), 6 * 1000 + 100, 2);
  EXPECT_NEAR(eight_take(Op::kClwb, "true"), 8 * 100, 2);
  EXPECT_NEAR(eight_take(Op::kNtStore, "true"), 6 * 1000 + 150, 2);
}

TEST(Ablation, AWriteThatMustBeDurableAtOnceIsAcceptedLateOnlyOverALink) {
  const auto accepted_at = [](std::uint8_t socket) {
    Rig rig(Changes{{"upi.latency", "500"}});
    while (!rig.memory.send({0, 0, 0, Command::kWriteBack, Memory::kPmem, 0, socket, true})) {
      rig.memory.advance_to(rig.memory.next_event());
    }
    return nanoseconds(rig.memory.now());
  };
  EXPECT_NEAR(accepted_at(1), 100 + 2 * 500, 10);
  EXPECT_EQ(accepted_at(0), 0);
}

}  // namespace
}  // namespace xpsim::test
