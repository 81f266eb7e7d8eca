// Cores and caches, seen through Processor. An idle read of the round machine takes 300 ns.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "script.h"

namespace xpsim::test {
namespace {

TEST(Core, FillBuffersLimitTheLoadsThatOverlap) {
  EXPECT_NEAR(period({op(Op::kLoad)}), 30, 2);
  EXPECT_NEAR(period({op(Op::kLoad)}, {{"cpu.fill_buffers", "5"}}), 60, 3);
}

TEST(Core, ExtraLoadsOverlapBeyondTheFillBuffersButStoresDoNot) {
  const Changes extra = {{"cpu.extra_loads", "5"}};
  EXPECT_NEAR(period({op(Op::kLoad)}, extra), 300.0 / 15, 2);
  for (const Op store : {Op::kStore, Op::kNtStore}) {
    EXPECT_EQ(period({op(store)}, extra), period({op(store)}));
  }
}

TEST(Core, DependentLoadsDoNotOverlap) {
  Access load = op(Op::kLoad);
  load.dependent = true;
  EXPECT_NEAR(period({load}), 300, 3);
}

TEST(Core, ChainsThatDependOnEarlierLoadsOverlap) {
  Access load = op(Op::kLoad);
  load.dependent = true;
  for (const int chains : {2, 5}) {
    load.distance = chains;
    EXPECT_NEAR(period({load}), 300.0 / chains, 3);
  }
  load.distance = 60000;
  EXPECT_EQ(period({load}), period({op(Op::kLoad)}));
}

TEST(Core, ManyLoadsMayWaitForOne) {
  Accesses accesses = repeat({op(Op::kLoad)}, 6);
  for (int index = 1; index < 6; index += 2) {
    accesses[index].dependent = true;
    accesses[index].distance = index;
  }
  EXPECT_NEAR(nanoseconds(execute(accesses, kAmple).end()), 600, 40);
}

TEST(Core, APieceOfADependentLoadMayFollowAFence) {
  Access first = op(Op::kLoad, kMiB);
  first.dependent = true;
  Access second = first;
  second.address += kPageBytes;
  second.continues = true;
  const Execution run = execute({op(Op::kLoad), first, op(Op::kSfence), second}, kAmple);
  EXPECT_NEAR(nanoseconds(run.end()), 600, 10);
}

TEST(Core, TheWindowLimitsLoadsThatAreFarApart) {
  Access load = op(Op::kLoad);
  load.instructions = 99;
  EXPECT_NEAR(period({load}), 150, 12);
  EXPECT_NEAR(period({load}, {{"cpu.window", "4000"}}), 30, 3);
}

TEST(Core, InstructionsAndDelaysTakeTheirTime) {
  Access work = op(Op::kSfence);
  work.instructions = 999;
  work.delay = 50 * kNanosecond;
  EXPECT_NEAR(period({work}), 150, 1);
}

TEST(Core, HyperThreadsShareTheFillBuffers) {
  const auto time = [](const std::string& cores) {
    Changes changes = kAmple;
    changes["cpu.cores"] = cores;
    const Accesses load = {op(Op::kLoad)};
    const Execution run({repeat(load, 500), repeat(load, 500, kGiB)}, round_machine(changes));
    return nanoseconds(run.end()) / 500;
  };
  EXPECT_NEAR(time("2"), 30, 3);
  EXPECT_NEAR(time("1"), 60, 4);
}

TEST(Core, StorePriorityGivesFreedFillBuffersToAHyperThreadsStores) {
  const auto writer_ends_at = [](const std::string& priority) {
    const Changes one_buffer = {
        {"cpu.cores", "1"}, {"cpu.fill_buffers", "1"}, {"cpu.store_priority", priority}};
    const Execution run({repeat({op(Op::kLoad)}, 400), repeat({op(Op::kNtStore)}, 200, kGiB)},
                        round_machine(with(kAmple, one_buffer)));
    return nanoseconds(run.processor.finished_at(1));
  };
  // A store holds the buffer for 150 ns, and a load for 300. The first load is there first.
  EXPECT_NEAR(writer_ends_at("1"), 300 + 200 * 150, 5);
  EXPECT_NEAR(writer_ends_at("0.5"), 200 * (150 + 300 / 3.0), 8000);
  EXPECT_NEAR(writer_ends_at("0"), 200 * (150 + 300), 15'000);
}

TEST(Core, TheClockFallsFromItsTurboValueAsMoreCoresRun) {
  const auto time = [](std::size_t threads, const Changes& changes) {
    Access work = op(Op::kSfence);
    work.instructions = 9999;
    return nanoseconds(
        Execution(std::vector<Accesses>(threads, {work}), round_machine(changes)).end());
  };
  EXPECT_NEAR(time(1, {{"cpu.turbo_clock", "5"}}), 800, 0.1);
  const Changes clocks = {{"cpu.base_clock", "2"}, {"cpu.turbo_left", "0.25"}};
  EXPECT_NEAR(time(1, clocks), 1000, 0.1);
  EXPECT_NEAR(time(2, clocks), 1000 * 4 / 3.5, 0.1);
  EXPECT_NEAR(time(4, clocks), 1000 * 4 / 2.5, 0.1);
  EXPECT_NEAR(time(4, with(clocks, {{"cpu.turbo", "1"}})), 2000, 0.1);
}

TEST(Core, ASocketHasOnlySoManyThreads) {
  EXPECT_EQ(Execution(std::vector<Accesses>(8), round_machine()).end(), 0);
  EXPECT_THROW(Execution(std::vector<Accesses>(9), round_machine()), Error);
}

TEST(Core, AThreadThatWaitsGoesOnWhenItIsWoken) {
  struct Waiting final : Program {
    Fetch next(Access& /*access*/) override { return std::exchange(answer, Fetch::kEnd); }
    Fetch answer = Fetch::kWait;
  } program;
  Processor processor(round_machine(), 1);
  const int thread = processor.add_thread(program);
  EXPECT_FALSE(processor.run_until(kNever));
  EXPECT_EQ(processor.finished_at(thread), kNever);
  processor.wake(thread);
  processor.run_until(kNever);
  EXPECT_EQ(processor.finished_at(thread), 0);
}

TEST(Stores, ANonTemporalStoreReadsNothingAndLeavesNothingDirty) {
  const Execution run = execute({op(Op::kNtStore, 32, 256)});
  EXPECT_EQ(run["pmem.write_bytes"], 5 * 64);
  EXPECT_EQ(run["pmem.read_bytes"], 0);
  EXPECT_TRUE(run.processor.dirty_lines().empty());
}

TEST(Stores, AnOrdinaryStoreReadsItsLineAndKeepsItDirty) {
  const Address in_dram = address_of(Memory::kDram, 0, 3 * kGiB + 64);
  const Execution run = execute({op(Op::kStore, 128), op(Op::kStore, in_dram), op(Op::kSfence)});
  EXPECT_EQ(run["pmem.read_bytes"], 64);
  EXPECT_EQ(run["pmem.write_bytes"], 0);
  EXPECT_EQ(run.processor.dirty_lines(), (std::vector<Address>{128, in_dram}));
}

TEST(Stores, AFlushWritesOnlyADirtyLineAndOnlyOnce) {
  for (const Op flush : {Op::kClwb, Op::kClflushopt, Op::kClflush}) {
    const Execution run =
        execute({op(Op::kStore), op(Op::kLoad, 64), op(flush, 0, 256), op(flush, 0, 256)});
    EXPECT_EQ(run["pmem.write_bytes"], 64);
    EXPECT_TRUE(run.processor.dirty_lines().empty());
  }
}

TEST(Stores, ClwbKeepsTheLineOnlyOnProcessorsThatImplementIt) {
  const auto reload = [](Op flush, const std::string& keeps) {
    return last_takes({op(Op::kStore), op(flush), op(Op::kLoad)}, {{"cpu.clwb_keeps_line", keeps}});
  };
  EXPECT_LT(reload(Op::kClwb, "true"), 25);
  EXPECT_GT(reload(Op::kClwb, "false"), 100);
  EXPECT_GT(reload(Op::kClflushopt, "true"), 100);
}

TEST(Stores, AnSfenceHoldsLaterStoresUntilEarlierOnesAreDurable) {
  EXPECT_NEAR(period({op(Op::kNtStore)}), 15, 1);
  EXPECT_NEAR(period({op(Op::kNtStore), op(Op::kSfence)}), 150, 2);
}

TEST(Stores, OnlyAnMfenceHoldsLoads) {
  EXPECT_NEAR(period({op(Op::kLoad), op(Op::kSfence)}), 30, 2);
  EXPECT_NEAR(period({op(Op::kLoad), op(Op::kMfence)}), 300, 3);
}

TEST(Stores, LinesAreFetchedPastAFenceUnlessTheProcessorForbidsIt) {
  const Accesses persist = {op(Op::kStore), op(Op::kClwb), op(Op::kSfence)};
  EXPECT_LT(period(persist), 250);
  EXPECT_GE(period(persist, {{"cpu.fence_stops_lookahead", "true"}}), 400);
}

TEST(Stores, WritesThatHandTheirLineOnAreLimitedOnlyByCredits) {
  const Changes credits = {{"source.write_credits", "25"}};
  EXPECT_NEAR(period({op(Op::kNtStore)}, credits), 150.0 / 10, 0.5);
  EXPECT_NEAR(period({op(Op::kNtStore)}, with(credits, {{"cpu.writes_hold_buffers", "false"}})),
              150.0 / 25, 0.5);
}

TEST(Stores, AFenceBeyondTheLimitHoldsUpTheLoadsBehindIt) {
  // One more load than there may be fences is under way.
  EXPECT_NEAR(period({op(Op::kLoad), op(Op::kSfence)}, {{"cpu.fences", "1"}}), 300 / 2.0, 2);
  EXPECT_NEAR(period({op(Op::kLoad), op(Op::kSfence)}, {{"cpu.fences", "4"}}), 300 / 5.0, 2);
}

TEST(Spills, TakeEntriesOfTheStoreBufferUntilTheirLoadRetires) {
  for (float Access::*const spills : {&Access::spills, &Access::line_spills}) {
    Access load = op(Op::kLoad);
    load.*spills = 16;
    EXPECT_NEAR(period({load}), 300 / 4.0, 2);
    load.*spills = 100;  // More than the buffer holds.
    EXPECT_NEAR(period({load}), 300, 2);
    load.*spills = 0.5;  // Every second load has one.
    EXPECT_NEAR(period({load}, {{"cpu.store_buffer", "4"}}), 300 / 8.0, 2);
  }
}

TEST(Spills, OfAClockReadWaitBehindAFenceOnceTheStoreBufferIsFull) {
  const auto second_read_at = [](const std::string& stores) {
    const Accesses timed = {op(Op::kNtStore), op(Op::kSfence), op(Op::kClock), op(Op::kClock)};
    return nanoseconds(execute(timed, {{"cpu.clock_stores", stores}}).scripts[0].clocks.at(1));
  };
  EXPECT_NEAR(second_read_at("31"), 0, 1);  // The fence and both reads take 63 of 64 entries.
  EXPECT_NEAR(second_read_at("32"), 150, 1);
}

TEST(Flush, OfACleanLineIsAnsweredByTheSharedCache) {
  EXPECT_NEAR(span({op(Op::kLoad)}, {op(Op::kClflushopt)}), 2 * 20, 1);
}

TEST(Flush, OfAnAbsentLineReadsTheMemoryAndBringsNothing) {
  const Accesses flush = {op(Op::kClflushopt)};
  EXPECT_NEAR(span({}, flush), 300, 1);
  EXPECT_NEAR(span(flush, {op(Op::kLoad)}), 300, 1);
  EXPECT_EQ(execute(flush)["pmem.read_bytes"], 64);
  EXPECT_NEAR(period(flush, {{"source.read_credits", "2"}}), 300 / 2.0, 2);
  EXPECT_NEAR(span({}, flush, {{"cpu.flush_reads", "false"}}), 2 * 20, 1);
  EXPECT_EQ(execute(flush, {{"cpu.flush_reads", "false"}})["pmem.read_bytes"], 0);
}

TEST(Flush, RightBehindANonTemporalStoreToItsLineAddsNothing) {
  const Access store = op(Op::kNtStore);
  for (const Op flush : {Op::kClwb, Op::kClflushopt, Op::kClflush}) {
    EXPECT_NEAR(span({}, {store, op(flush)}), span({}, {store}), 1);
    EXPECT_EQ(execute({store, op(flush)})["pmem.read_bytes"], 0);
    // After a fence the line has left, and the flush is one of an absent line.
    EXPECT_EQ(execute({store, op(Op::kSfence), op(flush)})["pmem.read_bytes"], 64);
  }
}

TEST(Flush, AFenceBehindAClflushCountsAsWaiting) {
  const Execution run = execute({op(Op::kClflush), op(Op::kSfence)});
  EXPECT_NEAR(run["thread.fence_wait"], 1, 0.05);
}

TEST(Flush, ALineLeavesBeforeAStoreFetchesItAgain) {
  const Accesses again = {op(Op::kClwb), op(Op::kStore)};
  EXPECT_NEAR(span({op(Op::kStore)}, again), 100 + (300 - 172), 1);
  EXPECT_NEAR(span({op(Op::kStore)}, again, {{"cpu.clwb_keeps_line", "true"}}), 100, 1);
  EXPECT_NEAR(span({op(Op::kStore)}, {op(Op::kClwb), op(Op::kStore, kMiB)}), 8 + 300, 1);
}

TEST(Flush, CloseBehindItsStoreItHoldsOneOfAFewSlots) {
  const auto sixty_take = [](std::uint32_t lines_in_a_row) {
    const std::uint32_t size = lines_in_a_row * kLineBytes;
    Accesses loop;
    for (Address at = 0; at < 60 * kLineBytes; at += size) {
      loop.insert(loop.end(), {op(Op::kStore, at, size), op(Op::kClwb, at, size)});
    }
    return span({op(Op::kLoad, 0, 60 * kLineBytes)}, loop,
                with(kAmple, {{"cpu.flush_slots", "2"}, {"cpu.flush_hold", "400"}}));
  };
  EXPECT_NEAR(sixty_take(1), 29 * 400 + 10 + 100, 15);
  EXPECT_NEAR(sixty_take(4), 29 * 400 + 10 + 100, 15);
  EXPECT_NEAR(sixty_take(5), 59 * 10 + 100, 15);
}

TEST(Tlb, AWalkDelaysTheFirstAccessToAPage) {
  const Changes walk = {{"tlb.walk", "25"}};
  EXPECT_NEAR(span({op(Op::kLoad)}, {op(Op::kLoad, kMiB)}, walk), 300, 1);
  EXPECT_NEAR(span({op(Op::kLoad)}, {op(Op::kLoad, 2 * kMiB)}, walk), 25 + 300, 1);
  EXPECT_NEAR(span({}, {op(Op::kNtStore)}, walk), 25 + 150, 1);
}

TEST(Tlb, TwoWalksOverlap) {
  EXPECT_NEAR(period({op(Op::kLoad)}, {{"tlb.page_size", "4K"}, {"tlb.walk", "200"}}), 100, 2);
}

TEST(Tlb, HoldsThePagesWithinItsReach) {
  const auto misses = [](int pages) {
    const Accesses pass = repeat({op(Op::kLoad), op(Op::kMfence)}, pages);
    return execute(joined({pass, pass}),
                   {{"tlb.page_size", "4K"}, {"tlb.entries", "6"}})["tlb.misses"];
  };
  EXPECT_EQ(misses(6), 6);
  EXPECT_EQ(misses(12), 2 * 12);
}

TEST(Tlb, TheSameOffsetsOfTwoMemoriesDoNotEvictEachOther) {
  const Accesses both = {op(Op::kLoad), op(Op::kLoad, address_of(Memory::kDram, 0, 0))};
  EXPECT_EQ(execute(repeat(both, 50))["tlb.misses"], 2);
}

TEST(Tlb, CanStartAsIfItHadLongBeenUsed) {
  const auto misses = [](std::uint64_t pages) {
    Tlb tlb(TlbParameters({round_machine()}), Seed(1));
    tlb.assume(static_cast<double>(pages * 2 * kMiB));
    for (Line page = 0; page < 2000; ++page) tlb.translate(page * 2 * kMiB / kLineBytes, 0);
    return static_cast<double>(tlb.misses());
  };
  EXPECT_EQ(misses(2048), 0);
  EXPECT_NEAR(misses(4 * 2048), 2000 * 0.75, 60);
}

TEST(Cache, L2HoldsWhatLeavesL1) {
  EXPECT_NEAR(last_takes({op(Op::kLoad, 0, 8 * kKiB), op(Op::kLoad)}), 5, 1);
}

TEST(Cache, FillBuffersLimitTheHitsThatOverlap) {
  const Accesses pass = {op(Op::kLoad, 0, 64 * kKiB)};
  EXPECT_NEAR(span(pass, pass) / 1024, 20.0 / 10, 0.1);
}

TEST(Cache, ALineThatAnotherCoreFetchedIsNotInL2) {
  const auto hit_after = [](Accesses own) {
    Access pause = op(Op::kMfence);
    pause.delay = 2000 * kNanosecond;
    own.insert(own.end(), {pause, op(Op::kClock), op(Op::kLoad), op(Op::kClock)});
    Access others = op(Op::kLoad);
    others.delay = 1000 * kNanosecond;
    const Execution run({own, {others}}, round_machine());
    return nanoseconds(run.scripts[0].clocks.at(1) - run.scripts[0].clocks.at(0));
  };
  EXPECT_NEAR(hit_after({}), 20, 1);
  EXPECT_NEAR(hit_after({op(Op::kLoad), op(Op::kLoad, 4 * kKiB)}), 5, 1);
  for (const Op evicts : {Op::kClflush, Op::kClflushopt, Op::kClwb, Op::kNtStore}) {
    EXPECT_NEAR(hit_after({op(Op::kLoad), op(evicts)}), 20, 1);
  }
}

TEST(Cache, HitsAreQuickAndQuickestInL1) {
  EXPECT_NEAR(last_takes({op(Op::kLoad)}), 300, 2);
  EXPECT_NEAR(last_takes({op(Op::kLoad), op(Op::kLoad)}), 1, 1);
  EXPECT_NEAR(last_takes({op(Op::kLoad, 0, 16 * kKiB), op(Op::kLoad)}), 20, 2);
}

TEST(Cache, HoldsWhatFitsAndNoMore) {
  const auto passes_read = [](std::uint32_t size) {
    return execute({op(Op::kLoad, 0, size), op(Op::kLoad, 0, size)})["pmem.read_bytes"] / size;
  };
  EXPECT_NEAR(passes_read(64 * kKiB), 1, 0.01);
  EXPECT_GT(passes_read(kMiB), 1.9);
}

TEST(Cache, EveryStoredLineIsEvictedOnceOrStillDirty) {
  const Execution run = execute({op(Op::kStore, 0, kMiB)});
  const auto dirty = static_cast<double>(run.processor.dirty_lines().size() * kLineBytes);
  EXPECT_NEAR(dirty, 256 * kKiB, 8 * kKiB);
  EXPECT_EQ(run["pmem.write_bytes"] + dirty, kMiB);
}

TEST(Cache, AMissThatEvictsADirtyLineKeepsItsFillBufferLonger) {
  const auto load_takes = [](Op filled_by) {
    const Changes slow = {{"cache.size", "64K"},
                          {"cache.disorder", "0"},
                          {"cache.eviction", "200"},
                          {"media.write_busy", "1"}};
    return span({op(filled_by, kGiB, 128 * kKiB)}, repeat({op(Op::kLoad)}, 200),
                with(kAmple, slow)) /
           200;
  };
  EXPECT_NEAR(load_takes(Op::kStore), (300 + 200) / 10.0, 2);
  EXPECT_NEAR(load_takes(Op::kLoad), 300 / 10.0, 2);
}

TEST(Cache, DisorderedEvictionsSplitXpLines) {
  const auto amplification = [](const std::string& disorder) {
    const Execution run = execute({op(Op::kStore, 0, kMiB)}, {{"cache.disorder", disorder}});
    return run["media.write_bytes"] / run["pmem.write_bytes"];
  };
  EXPECT_GT(amplification("1"), 3);
  EXPECT_LT(amplification("0"), 1.2);
}

Changes with_prefetcher(bool on) {
  Changes changes = {{"cpu.prefetcher", on ? "true" : "false"},
                     {"prefetch.trigger", "4"},
                     {"prefetch.degree", "4"},
                     {"prefetch.distance", "16"},
                     {"prefetch.queue", "32"}};
  changes.insert(kAmple.begin(), kAmple.end());
  return changes;
}

TEST(Prefetcher, SpeedsUpAStreamAndStopsAtTheEndOfThePage) {
  Changes on = with_prefetcher(true);
  Changes off = with_prefetcher(false);
  on["cpu.fill_buffers"] = off["cpu.fill_buffers"] = "4";
  const Accesses scan = {op(Op::kLoad, 0, 64 * kKiB)};
  const Execution ahead = execute(scan, on);
  EXPECT_LT(ahead.end(), execute(scan, off).end() * 2 / 3);
  EXPECT_EQ(ahead["pmem.read_bytes"], 64 * kKiB);
}

TEST(Prefetcher, OverrunsAnAccessThatLooksLikeAStream) {
  const auto bytes_read = [](std::uint32_t size, bool on) {
    return execute({op(Op::kLoad, 0, size)}, with_prefetcher(on))["pmem.read_bytes"];
  };
  EXPECT_GT(bytes_read(1024, true), 1536);
  EXPECT_EQ(bytes_read(1024, false), 1024);
  EXPECT_EQ(bytes_read(128, true), 128);
}

}  // namespace
}  // namespace xpsim::test
