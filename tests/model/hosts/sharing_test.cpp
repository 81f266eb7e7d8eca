// What a host and the model have in common: the way to the memory, and one machine for its ports.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "common/bridge.h"
#include "rig.h"
#include "script.h"

namespace xpsim::hosts {
namespace {

Settings settings_with(std::initializer_list<const char*> changes) {
  Settings settings;
  for (const char* change : {"machine=fast20", "pmem.dimms=1"}) settings.set(change);
  for (const char* change : changes) settings.set(change);
  return settings;
}

Access load(std::uint64_t address, std::size_t port = 0) {
  Access access;
  access.address = address;
  access.port = port;
  return access;
}

Tick finish(Bridge& bridge, Tick now) {
  while (bridge.busy()) bridge.run(now = bridge.next_wake());
  return now;
}

TEST(HostLatency, AChaseBehindTheHostsCachesTakesWhatItTakesOnXpsimsCore) {
  constexpr Tick kCaches = 30'000;
  constexpr std::uint64_t kLoads = 200;
  const auto address = [](std::uint64_t number) { return number * 7919 % 4096 * 4160; };
  for (const char* memory : {"memory=pmem", "memory=dram"}) {
    const auto in_host = [&](const char* share) {
      Bridge bridge(settings_with({memory, share}), {1, 1});
      Tick now = 0;
      for (std::uint64_t number = 0; number < kLoads; ++number) {
        EXPECT_TRUE(bridge.offer(now + kCaches, load(address(number))));
        now = finish(bridge, now);
      }
      return static_cast<double>(now);
    };
    const Settings plain = settings_with({memory, "cache.size=1M"});
    std::vector<xpsim::Access> chase(kLoads);
    for (std::uint64_t number = 0; number < kLoads; ++number) {
      chase[number].address = address_of(plain.memory, 0, address(number));
      chase[number].size = 8;
      chase[number].dependent = true;
    }
    const auto alone = static_cast<double>(test::Execution({chase}, plain.load_machine(), 1).end());
    EXPECT_NEAR(in_host("host_latency=30ns") / alone, 1, 0.02) << memory;
    EXPECT_GT(in_host("host_latency=0") / alone, 1.05) << memory;
  }
}

/// The time in which PMem serves a few reads, while DRAM has many to serve on the same channel.
double pmem_beside_dram(bool shared) {
  Bridge pmem(settings_with({"bus.channels=1", "bus.controllers=1"}), {1, 1});
  Bridge own(settings_with({"bus.channels=1", "bus.controllers=1", "memory=dram"}), {1, 1});
  const std::size_t port = shared ? pmem.add_port(settings_with({"memory=dram"})) : 0;
  for (std::uint64_t line = 0; line < 400; ++line) {
    Access access = load(line * kLineBytes, port);
    access.sender = line % 10;
    EXPECT_TRUE((shared ? pmem : own).offer(0, access));
  }
  EXPECT_TRUE(pmem.offer(0, load(0)));
  const Tick end = finish(pmem, 0);
  return test::statistic(pmem.statistics(end), "port.read_latency_ns");
}

TEST(SharedMachine, DramTrafficHoldsUpPmemOnTheirChannel) {
  // 400 lines take 8 transfers each at no more than 2933 MT/s.
  EXPECT_GT(pmem_beside_dram(true) - pmem_beside_dram(false), 400 * 8 / 2.933);
}

TEST(SharedMachine, EachPortGetsItsOwnCompletionsRetriesAndCounters) {
  std::array<bool, 2> blocked{};
  std::array<int, 2> left{700, 500};
  std::array<int, 2> done{};
  Bridge bridge(settings_with({"backlog=2"}), {1, 1}, [&] { blocked[0] = false; });
  ASSERT_EQ(
      bridge.add_port(settings_with({"memory=dram", "backlog=0"}), [&] { blocked[1] = false; }),
      1U);
  std::mt19937_64 random(3);
  for (Tick now = 0; left[0] + left[1] > 0 || bridge.busy();) {
    for (const std::size_t port : {0, 1}) {
      while (left[port] > 0 && !blocked[port]) {
        Access access = load(random() % 8192, port);  // The ports' addresses often coincide.
        access.command = static_cast<Command>(random() % 3);
        access.sender = 0;
        blocked[port] = !bridge.offer(now, access, [&done, port] { ++done[port]; });
        left[port] -= blocked[port] ? 0 : 1;
      }
    }
    ASSERT_NE(now = bridge.next_wake(), kNoTick) << "a port waits for a retry that never comes";
    bridge.run(now);
  }
  EXPECT_EQ(done, (std::array{700, 500}));
  for (const std::size_t port : {0, 1}) {
    const std::vector<Statistic> all = bridge.statistics(Tick{1} << 40U, port);
    EXPECT_EQ(test::statistic(all, "port.completed"), done[port]);
    EXPECT_GT(test::statistic(all, "port.refusals"), 0);
    EXPECT_EQ(test::statistic(all, "dram.read_bytes") + test::statistic(all, "dram.write_bytes"),
              500 * kLineBytes);
  }
}

TEST(SharedMachine, TwoPortsToOneMemoryDoNotShareLines) {
  Bridge bridge(settings_with({"pmem.mode=memory", "pmem.dimm_capacity=128G"}), {1, 1});
  bridge.require_size(kGiB);
  const std::size_t second = bridge.add_port(settings_with({"memory=dram"}));
  Tick now = 0;
  for (const std::size_t port : {std::size_t{0}, second, second}) {
    ASSERT_TRUE(bridge.offer(now, load(0, port)));
    now = finish(bridge, now);
  }
  EXPECT_EQ(test::statistic(bridge.statistics(now), "dram_cache.misses"), 2);
  EXPECT_NO_THROW(bridge.require_size(127 * kGiB, second));
  EXPECT_THROW(bridge.require_size(128 * kGiB, second), Error);
  EXPECT_THROW(bridge.add_port(settings_with({"memory=cxl"})), Error);
}

}  // namespace
}  // namespace xpsim::hosts
