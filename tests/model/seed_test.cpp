// Each part draws from a stream of its own, so a change to one part leaves the others' luck alone.
#include "kernel/seed.h"

#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "script.h"

namespace xpsim::test {
namespace {

TEST(Seed, DiffersWithTheRunAndWithEachStepOfAPartsPlace) {
  const Seed run(1);
  std::set<std::uint64_t> first_draws;
  const std::vector<Seed> seeds = {run,
                                   run.of("dimm"),
                                   run.of("dimm", 1),
                                   run.of("mmid"),
                                   run.of("a").of("b"),
                                   run.of("b").of("a"),
                                   run.of("ab"),
                                   Seed(2).of("dimm")};
  for (const Seed& seed : seeds) first_draws.insert(seed.stream().next());
  EXPECT_EQ(first_draws.size(), seeds.size());
  EXPECT_EQ(run.of("dimm", 3).stream().next(), Seed(1).of("dimm", 3).stream().next());
}

/// When each of a stream of partial writes to DIMM 0 is durable, beside so many to DIMM 1.
std::vector<Time> times_at_first_dimm(int others, std::uint64_t seed) {
  Rig rig(round_machine({{"pmem.dimms", "2"}, {"controller.write_disorder", "1"}}), seed);
  for (const std::uint32_t dimm : {0, 1}) {
    for (int write = 0; write < (dimm == 0 ? 500 : others); ++write) {
      rig.offer(Command::kWrite, (2 * write + dimm) * kPageBytes, kLineBytes, dimm);
    }
  }
  rig.run();
  std::vector<Time> times;
  for (const Rig::Completion& done : rig.done) {
    if (done.request.source == 0) times.push_back(done.time);
  }
  return times;
}

TEST(Seed, ADimmIsNotMovedByAnothersDraws) {
  EXPECT_EQ(times_at_first_dimm(0, 1), times_at_first_dimm(500, 1));
  EXPECT_NE(times_at_first_dimm(0, 1), times_at_first_dimm(0, 2));
}

TEST(Seed, TheCacheEvictsTheSameLinesWhateverTheMemoryDraws) {
  std::vector<Access> stores(20'000);
  for (std::size_t line = 0; line < stores.size(); ++line) {
    stores[line].address = line * kLineBytes;
    stores[line].op = Op::kStore;
  }
  const auto left_in_cache = [&](const char* policy, std::uint64_t seed) {
    const Machine machine = round_machine({{"dimm.write_policy", policy}});
    return Execution({stores}, machine, seed).processor.dirty_lines();
  };
  EXPECT_EQ(left_in_cache("spare-recent", 1), left_in_cache("fifo", 1));
  EXPECT_NE(left_in_cache("fifo", 1), left_in_cache("fifo", 2));
}

}  // namespace
}  // namespace xpsim::test
