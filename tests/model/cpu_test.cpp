// Cores and caches, seen through Processor. An idle read of the round machine takes 300 ns.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "script.h"

namespace xpsim::test {
namespace {

using Accesses = std::vector<Access>;

/// With this, the memory is never the limit.
const Changes kAmple = {{"pmem.dimms", "6"}, {"pmem.power", "1000"}};

Execution execute(const Accesses& accesses, const Changes& changes = {}) {
  return {{accesses}, round_machine(changes)};
}

Access op(Op op, Address address = 0, std::uint32_t size = kLineBytes) {
  return {address, size, op};
}

/// The pattern, once for each of `count` places in different pages.
Accesses repeat(const Accesses& pattern, int count, Address base = 0) {
  Accesses accesses;
  for (int index = 0; index < count; ++index) {
    for (Access access : pattern) {
      access.address += base + index * (kPageBytes + kLineBytes);
      accesses.push_back(access);
    }
  }
  return accesses;
}

/// The ns that one repetition takes in a long loop.
double period(const Accesses& pattern, Changes changes = {}) {
  changes.insert(kAmple.begin(), kAmple.end());
  return nanoseconds(execute(repeat(pattern, 500), changes).end()) / 500;
}

/// The ns that the last access takes once the others are over.
double last_takes(Accesses accesses, const Changes& changes = {}) {
  accesses.insert(accesses.end() - 1, {op(Op::kMfence), op(Op::kClock)});
  accesses.push_back(op(Op::kClock));
  const Execution run = execute(accesses, changes);
  return nanoseconds(run.scripts[0].clocks.at(1) - run.scripts[0].clocks.at(0));
}

TEST(Core, FillBuffersLimitTheLoadsThatOverlap) {
  EXPECT_NEAR(period({op(Op::kLoad)}), 30, 2);
  EXPECT_NEAR(period({op(Op::kLoad)}, {{"cpu.fill_buffers", "5"}}), 60, 3);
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
  for (const Op flush : {Op::kClwb, Op::kClflushopt}) {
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
