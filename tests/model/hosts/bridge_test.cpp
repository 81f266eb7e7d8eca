#include "common/bridge.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <initializer_list>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "kernel/sizes.h"

namespace xpsim::hosts {
namespace {

Settings one_dimm(std::initializer_list<const char*> changes) {
  Settings settings;
  settings.set("machine=fast20");
  settings.set("pmem.dimms=1");
  for (const char* change : changes) {
    settings.set(change);
  }
  return settings;
}

Access access_to(std::uint64_t address, Command command = Command::kRead) {
  Access access;
  access.address = address;
  access.command = command;
  return access;
}

/// An event-driven caller with one blocking port: after a refusal it waits for the retry.
struct Port {
  explicit Port(std::initializer_list<const char*> changes = {}, Clock clock = {1, 1})
      : bridge(one_dimm(changes), clock, [this] { blocked = false; }) {}

  bool offer(const Access& access) {
    const std::size_t number = accepted;
    const std::size_t before = completions.size();
    blocked = !bridge.offer(now, access, [this, number] { completions.push_back(number); });
    EXPECT_EQ(completions.size(), before) << "a completion came from offer()";
    accepted += blocked ? 0 : 1;
    return !blocked;
  }

  void step() {
    now = bridge.next_wake();
    if (now == kNoTick) {
      throw Error("the port waits, but the bridge will never wake");
    }
    bridge.run(now);
  }

  void send(const Access& access) {
    while (!offer(access)) {
      while (blocked) {
        step();
      }
    }
  }

  void drain() {
    while (bridge.busy()) {
      step();
    }
  }

  double statistic(const std::string& name) {
    for (const Statistic& each : bridge.statistics(now)) {
      if (each.name == name) {
        return each.value;
      }
    }
    throw Error("no statistic " + name);
  }

  /// Sends sequential streams, a line of each in turn, and gives the bandwidth.
  double stream(std::uint64_t streams, std::uint64_t lines, Command command) {
    for (std::uint64_t i = 0; i < lines; ++i) {
      send(access_to(i % streams * kGiB + i / streams * kLineBytes, command));
    }
    drain();
    return statistic("port.bandwidth_gb_s");
  }

  /// How many accesses, `step` bytes apart, are taken before the first refusal.
  std::size_t fill(Access access, std::uint64_t step = kLineBytes) {
    const std::size_t before = accepted;
    while (accepted < 100'000 && offer(access)) {
      access.address += step;
    }
    return accepted - before;
  }

  Bridge bridge;
  Tick now = 0;
  bool blocked = false;
  std::size_t accepted = 0;
  std::vector<std::size_t> completions;
};

TEST(Bridge, AtSaturationEveryAccessCompletesOnce) {
  for (const char* backlog : {"backlog=0", "backlog=3", "backlog=32"}) {
    for (const Clock clock : {Clock(1, 1), Clock(1000, 3), Clock(50'000, 1), Clock(1, 1000)}) {
      Port port({backlog}, clock);
      std::mt19937_64 random(7);
      for (int i = 0; i < 2000; ++i) {
        Access access =
            access_to(random() % 4 * kGiB + random() % 100'000, static_cast<Command>(random() % 3));
        access.bytes = random() % 130;
        access.durable_at_once = access.command == Command::kWriteBack && random() % 8 == 0;
        port.send(access);
      }
      port.drain();

      std::vector<std::size_t> each(2000);
      std::iota(each.begin(), each.end(), 0);
      std::sort(port.completions.begin(), port.completions.end());
      EXPECT_EQ(port.completions, each);
      EXPECT_GT(port.statistic("port.refusals"), 0);
      EXPECT_EQ(port.statistic("port.completed"), 2000);
      EXPECT_EQ(port.bridge.next_wake(), kNoTick);
    }
  }
}

TEST(Bridge, WritesTheJourneysOfAStretchOfTheHostsTime) {
  const std::string path = testing::TempDir() + "xpsim-" + std::to_string(getpid()) + ".json";
  Port port({("perfetto=" + path).c_str(), "perfetto_from=5us", "perfetto_for=1us"}, {1000, 1});
  for (const Tick ns : {4000, 5000, 6000}) {
    port.now = ns;
    port.send(access_to(ns * kLineBytes));
    port.drain();
  }
  EXPECT_FALSE(std::ifstream(path)) << "it is written only when the host says so";
  port.bridge.write_perfetto(port.now);
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  std::remove(path.c_str());
  EXPECT_NE(text.find(R"("address":"0x4e200")"), std::string::npos);
  EXPECT_EQ(text.find("address"), text.rfind("address"));
}

TEST(Bridge, RefusesAFileForTheJourneysThatItCannotWrite) {
  for (const std::string& path : {testing::TempDir(), testing::TempDir() + "no/such/folder.json"}) {
    EXPECT_THROW(Port({("perfetto=" + path).c_str()}), Error) << path;
  }
}

TEST(Bridge, AWriteDoesNotOvertakeAReadOfItsLine) {
  for (const std::uint64_t written : {8, 4096}) {
    Port port;
    port.send(access_to(0));
    port.send(access_to(written, Command::kWrite));
    port.drain();
    EXPECT_EQ(port.completions.front(), written < kLineBytes ? 0U : 1U);
  }
}

TEST(Bridge, AnAccessMovesEveryLineThatItTouches) {
  for (const auto& [offset, lines] : {std::pair{0, 1}, {56, 1}, {57, 2}}) {
    Port port;
    Access access = access_to(4096 + offset);
    access.bytes = 8;
    port.send(access);
    port.drain();
    EXPECT_EQ(port.completions.size(), 1U);
    EXPECT_NEAR(port.statistic("port.bandwidth_gb_s") * port.statistic("port.elapsed_ns"),
                lines * 64, 1e-6);
  }
}

TEST(Bridge, TheHostsClockDoesNotChangeALatency) {
  Port fine;
  Port coarse({}, Clock(833, 1));
  for (Port* port : {&fine, &coarse}) {
    port->send(access_to(0));
    port->drain();
  }
  EXPECT_EQ(coarse.now, (fine.now + 832) / 833);
  EXPECT_EQ(coarse.statistic("port.read_latency_ns"), static_cast<double>(fine.now) / 1000);
}

TEST(Bridge, ASourceWithoutCreditsHoldsUpItselfAlone) {
  Port without({"backlog=0"});
  const std::size_t credits = without.fill(access_to(0));
  Port port({"backlog=5"});
  EXPECT_EQ(port.fill(access_to(0)), credits + 5);
  EXPECT_TRUE(port.offer(access_to(kGiB)));
}

TEST(Bridge, SourcesAreSendersUnlessRegionsAreAskedFor) {
  for (const bool by_region : {false, true}) {
    Port port({by_region ? "sources=region" : "sources=host", "source_region=1M"});
    Access access = access_to(0);
    access.sender = 0;
    port.fill(access);
    access.address = 1U << 20U;
    EXPECT_EQ(port.offer(access), by_region);
    access.address = 0;
    access.sender = 1;
    EXPECT_EQ(port.offer(access), !by_region);
  }
}

TEST(Bridge, ServesMoreRegionsThanTheModelHasSources) {
  Port port({"source_region=64"});
  for (std::uint64_t line = 0; line < kMaxSources + 100; ++line) {
    port.send(access_to(line * kLineBytes));
  }
  port.drain();
  EXPECT_EQ(port.completions.size(), kMaxSources + 100);
}

TEST(Bridge, AFlushIsRefusedWhileTheWpqIsFull) {
  Access flush = access_to(0, Command::kWriteBack);
  flush.durable_at_once = true;
  Port without({"backlog=0"});
  Port port({"backlog=1000"});
  const std::size_t room = port.fill(flush);
  EXPECT_EQ(room, without.fill(flush)) << "a flush must not wait in the backlog";
  EXPECT_EQ(port.statistic("port.flushes"), static_cast<double>(room));

  port.send(flush);
  EXPECT_GT(port.now, 0U);
  EXPECT_TRUE(Port({"backlog=1000"}).fill(access_to(0, Command::kWriteBack)) > room);
}

TEST(Bridge, AFlushOverALinkIsAcceptedOnlyWhenItIsDurable) {
  for (const char* place : {"home=1", "memory=cxl"}) {
    Port port({"machine=cxl-optane", "mesh.wait=0", place});
    Access flush = access_to(0, Command::kWriteBack);
    flush.durable_at_once = true;
    port.send(flush);
    EXPECT_EQ(port.now, port.bridge.idle_latency(flush)) << place;
    port.drain();
    EXPECT_EQ(port.now, port.bridge.idle_latency(flush)) << place;
    EXPECT_EQ(port.statistic("pmem.write_bytes"), 64);
    EXPECT_EQ(port.completions.size(), 1U);
  }
}

TEST(Bridge, AFlashDeviceServesAStreamAndAFlushDoesNotWaitForItsFlash) {
  Port port({"machine=cxl-flash", "mesh.wait=0", "memory=cxl"});
  Access flush = access_to(0, Command::kWriteBack);
  flush.durable_at_once = true;
  port.send(flush);
  EXPECT_EQ(port.now, port.bridge.idle_latency(flush));
  port.drain();
  EXPECT_EQ(port.statistic("dram_cache.misses"), 1);
  EXPECT_EQ(port.statistic("dram_cache.fills"), 0);
  EXPECT_GT(port.stream(2, 640, Command::kRead), 0);
  EXPECT_EQ(port.statistic("flash.read_bytes"), 640 * 64);
  EXPECT_GE(port.statistic("dram_cache.misses"), 640 / 64);
}

TEST(Bridge, TheWriteCollapseSurvivesOneBlockingPort) {
  Port two;
  Port sixteen;
  EXPECT_LT(sixteen.stream(16, 16'000, Command::kWrite),
            0.65 * two.stream(2, 16'000, Command::kWrite));
  EXPECT_GT(sixteen.statistic("amplification.write"), two.statistic("amplification.write") / 0.65);
}

TEST(Bridge, AnAddressOutOfRangeIsAnErrorUnlessItWraps) {
  const std::uint64_t capacity = 256 * kGiB;
  Port port;
  EXPECT_TRUE(port.offer(access_to(capacity - 1)));
  EXPECT_THROW(port.offer(access_to(capacity)), Error);
  Access straddling = access_to(capacity - 1);
  straddling.bytes = 2;
  EXPECT_THROW(port.offer(straddling), Error);
  EXPECT_NO_THROW(port.bridge.require_size(capacity));
  EXPECT_THROW(port.bridge.require_size(capacity + 1), Error);

  Port wrapping({"wrap=true"});
  wrapping.bridge.require_size(capacity + 1);
  wrapping.send(straddling);
  wrapping.send(access_to(0x7ffd'e068'9818));
  wrapping.drain();
  EXPECT_EQ(wrapping.completions.size(), 2U);
}

TEST(Bridge, AMemoryThatTheMachineLacksIsAnErrorAtOnce) {
  EXPECT_THROW(Port({"memory=cxl"}), Error);
}

TEST(Bridge, TheMemoryAndItsSocketReachTheModel) {
  const auto latency = [](std::initializer_list<const char*> changes) {
    Port port(changes);
    port.send(access_to(0));
    port.drain();
    return port.now;
  };
  EXPECT_LT(latency({"memory=dram"}), latency({}));
  EXPECT_GT(latency({"home=1"}), latency({}));
  EXPECT_GT(latency({"socket=1"}), latency({"home=1", "socket=1"}));
  EXPECT_GT(latency({"machine=cxl-dram", "memory=cxl"}), latency({"memory=dram"}));
}

TEST(Bridge, StartsAtARestoredTime) {
  Port fresh;
  Port restored;
  restored.now = 3'600'000'000'000'000;
  restored.bridge.reset_statistics(restored.now);
  const double expected = fresh.stream(2, 4000, Command::kRead);
  EXPECT_NEAR(restored.stream(2, 4000, Command::kRead), expected, 0.03 * expected);
}

TEST(Bridge, AnUntimedAccessLeavesNoTrace) {
  Port port;
  EXPECT_GT(port.bridge.idle_latency(access_to(0)), 100 * kNanosecond);
  EXPECT_FALSE(port.bridge.busy());
  EXPECT_EQ(port.statistic("port.accepted"), 0);
}

TEST(Bridge, ServesTieredMemoryAndMovesItsPages) {
  Port port({"memory=tiered", "tiering.weights=3:1", "tiering.policy=promotion",
             "promotion.scan_period=1ms"});
  EXPECT_LT(port.bridge.idle_latency(access_to(0)),
            port.bridge.idle_latency(access_to(3 * kPageBytes)));
  for (std::uint64_t page = 0; page < 4; ++page) port.send(access_to(page * kPageBytes));
  port.drain();
  EXPECT_EQ(port.statistic("tiering.dram_bytes"), 3 * 64);
  EXPECT_EQ(port.statistic("tiering.slow_bytes"), 64);

  port.now += 2'000'000 * kNanosecond;
  port.send(access_to(3 * kPageBytes));
  port.drain();
  EXPECT_EQ(port.completions.size(), 5U);
  EXPECT_EQ(port.statistic("tiering.promotions"), 1);
  EXPECT_EQ(port.statistic("tiering.dram_bytes"), 4 * 64);
}

}  // namespace
}  // namespace xpsim::hosts
