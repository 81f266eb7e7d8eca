// The record of a stretch of time, read back from the file that Perfetto gets.
#include "kernel/journeys.h"

#include <gtest/gtest.h>

#include <cmath>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "kernel/perfetto.h"
#include "kernel/relay.h"
#include "rig.h"
#include "system/memory_system.h"

namespace xpsim::test {
namespace {

/// Each slice's name and length in ns, in the order in which they end.
using Slices = std::vector<std::pair<std::string, long>>;

/// The value of a key in one event, which is one line.
std::string field(const std::string& event, const std::string& key) {
  const std::size_t found = event.find('"' + key + "\":");
  if (found == std::string::npos) return "";
  const std::size_t start = event.find_first_not_of('"', found + key.size() + 3);
  return event.substr(start, event.find_first_of("\",}", start) - start);
}

Slices slices_of(const std::string& json, int journey) {
  Slices slices;
  std::vector<double> open;
  std::istringstream lines(json);
  for (std::string event; std::getline(lines, event);) {
    if (field(event, "id") != std::to_string(journey)) continue;
    const double ns = std::stod(field(event, "ts")) * 1000;
    if (field(event, "ph") == "b") {
      open.push_back(ns);
    } else {
      slices.emplace_back(field(event, "name"), std::lround(ns - open.back()));
      open.pop_back();
    }
  }
  return slices;
}

struct Recorded : Rig {
  explicit Recorded(const Changes& changes = {}, Interval stretch = {0, 5 * kMicrosecond})
      : Rig(changes), journeys(memory.impl().record_journeys(stretch)) {}
  [[nodiscard]] Slices slices(int journey) const {
    return slices_of(memory.perfetto_trace(), journey);
  }

  const Journeys& journeys;
};

TEST(Journeys, AReadOfOptaneHasALegForEachLatency) {
  Recorded rig;
  rig.offer(Command::kRead, 0, 2 * kLineBytes);
  rig.run();
  EXPECT_EQ(rig.slices(1), (Slices{{"way into the DIMM", 8},
                                   {"media read", 172},
                                   {"way out of the DIMM", 50},
                                   {"mesh", 70},
                                   {"read", 300}}));
  // The second waits for the bus, and gets its line of the same XPLine a replay later.
  EXPECT_EQ(rig.slices(2), (Slices{{"way into the DIMM", 16},
                                   {"wait for the XPLine", 180},
                                   {"way out of the DIMM", 50},
                                   {"mesh", 70},
                                   {"read", 316}}));
}

TEST(Journeys, AReadOfDramWaitsForItsRow) {
  Recorded rig;
  rig.time(Command::kRead, 0, Memory::kDram);
  EXPECT_EQ(rig.slices(1),
            (Slices{{"wait for DRAM", 20}, {"DRAM read", 18}, {"mesh", 70}, {"read", 108}}));
}

TEST(Journeys, AWriteThatFindsTheWpqFullWaitsForIt) {
  Recorded rig;
  rig.offer(Command::kWriteBack, 0, 10 * kLineBytes);
  rig.run();
  EXPECT_EQ(rig.slices(9), (Slices{{"mesh", 100}, {"write-back", 100}}));
  const long wait = std::lround(rig.times(0).back()) - 100;
  EXPECT_GT(wait, 0);
  EXPECT_EQ(rig.slices(10),
            (Slices{{"wait for the WPQ", wait}, {"mesh", 100}, {"write-back", wait + 100}}));
}

/// A memory that knows nothing of journeys.
struct Slow final : Tier {
  explicit Slow(Context& context) : Tier(kGiB, false), context(context) {}
  void access(Packet& packet) override {
    context.events.schedule(packet, context.now() + 30 * kNanosecond + context.round_trip(packet));
  }
  [[nodiscard]] bool has_room(std::uint64_t /*address*/) const override { return true; }
  void warm(const Request& /*request*/) override {}
  [[nodiscard]] Time idle_latency(const Request& /*request*/) const override { return 0; }

  Context& context;
};

/// A part in front of it that knows nothing either. It reads two lines, and writes one.
struct Front final : Responder {
  void access(Packet& packet) { relay.with_credit(credits, relay.open(packet), &Front::cross); }
  void cross(Job& job) { relay.at(context.now() + 10 * kNanosecond, job, &Front::fetch); }
  void fetch(Job& job) {
    relay.ask(slow, Command::kWriteBack, 0, job, nullptr);
    relay.ask(slow, Command::kRead, 0, job, &Front::reply);
    relay.ask(slow, Command::kRead, kLineBytes, job, &Front::reply);
  }
  void reply(Job& job) {
    if (job.packet != nullptr) relay.answer(job, context.now() + 5 * kNanosecond);
  }
  void respond(Packet& packet) override { context.packets.give_back(packet); }

  Context context{{70 * kNanosecond, 0, 0}};
  Slow slow{context};
  Credits credits{1};
  Relay<Front> relay{context, *this};
};

TEST(Journeys, PartsThatKnowNothingOfThemHaveLegs) {
  Front front;
  Journeys journeys(front.context.events, {0, kMicrosecond}, [] { return Report(); });
  front.context.journeys = &journeys;
  for (int count = 0; count < 2; ++count) {
    Packet& packet = front.context.packets.take({}, front, 0);
    journeys.begin(packet, typeid(Front));
    front.access(packet);
  }
  front.context.events.run(kNever);
  const std::string json = to_perfetto(journeys).json;
  EXPECT_EQ(slices_of(json, 2), (Slices{{"Front: credit", 40},
                                        {"Front", 10},
                                        {"Slow", 30},
                                        {"Front", 5},
                                        {"mesh", 70},
                                        {"read", 155}}));
  // What nobody waits for, and what runs beside the request's own read, are journeys of their own.
  EXPECT_EQ(slices_of(json, 3), (Slices{{"Slow", 30}, {"write-back by Front", 30}}));
  EXPECT_EQ(slices_of(json, 4), (Slices{{"Slow", 30}, {"read by Front", 30}}));
  EXPECT_EQ(journeys.all().size(), 6U);
}

TEST(Journeys, OnlyRequestsThatBeginInTheStretchAreRecordedButToTheirEnd) {
  Recorded rig({}, {kMicrosecond, 100 * kNanosecond});
  for (const Time ns : {999, 1000, 1099, 1100}) {
    rig.memory.advance_to(ns * kNanosecond);
    rig.offer(Command::kRead, ns * kPageBytes);
  }
  EXPECT_FALSE(rig.journeys.complete());
  EXPECT_NE(rig.memory.perfetto_trace().find("unfinished"), std::string::npos);
  rig.run();
  EXPECT_TRUE(rig.journeys.complete());
  EXPECT_EQ(rig.memory.perfetto_trace().find("unfinished"), std::string::npos);
  ASSERT_EQ(rig.journeys.all().size(), 2U);
  EXPECT_EQ(rig.journeys.all().back().began, 1099 * kNanosecond);
  EXPECT_EQ(rig.journeys.all().back().ended, rig.done[2].time);
}

TEST(Journeys, ALevelIsTheAverageOfOnePartOverEachStep) {
  Recorded rig(Changes{{"pmem.dimms", "2"}, {"cpu.sockets", "1"}});  // A step lasts 10 ns.
  rig.memory.advance_to(25 * kNanosecond);
  rig.offer(Command::kRead, kPageBytes);
  rig.memory.advance_to(10 * kMicrosecond);
  using Changed = std::vector<std::pair<Time, double>>;
  std::vector<Changed> rpqs;
  for (const auto& [name, changes] : rig.journeys.levels()) {
    if (name == "rpq.occupancy") rpqs.push_back(changes);
  }
  const Changed used{{0, 0}, {20'000, 0.5}, {30'000, 1}, {320'000, 0.5}, {330'000, 0}};
  EXPECT_EQ(rpqs, (std::vector<Changed>{{{0, 0}}, used}));
}

TEST(Journeys, AFullRecordEndsTheStretch) {
  Recorded rig({}, {0, 1'000'000 * kMicrosecond});
  constexpr std::size_t kEntriesOfARead = 3;
  constexpr std::size_t kFitting = Journeys::kMostEntries / kEntriesOfARead;
  for (std::uint64_t row = 0; row < kFitting + 1000; ++row) {
    rig.time(Command::kRead, row * 40'960 % kGiB, Memory::kDram);
  }
  EXPECT_TRUE(rig.journeys.cut_short() && rig.journeys.complete());
  EXPECT_NEAR(rig.journeys.all().size(), kFitting, 500);
  EXPECT_EQ(rig.journeys.stretch().length, rig.journeys.all().back().ended);
}

TEST(Journeys, RefusesAnEmptyAPastOrASecondStretch) {
  Rig rig;
  rig.memory.advance_to(10);
  EXPECT_THROW(rig.memory.record_journeys(10, 0), Error);
  EXPECT_THROW(rig.memory.record_journeys(9, 1), Error);
  EXPECT_THROW(rig.memory.record_journeys(10, kNever), Error);
  EXPECT_EQ(rig.memory.perfetto_trace(), "");
  rig.memory.record_journeys(10, 1);
  EXPECT_THROW(rig.memory.record_journeys(20, 1), Error);
}

}  // namespace
}  // namespace xpsim::test
