// Flash in a CXL device.
#include "media/flash.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <vector>

#include "media/flash_log.h"
#include "rig.h"

namespace xpsim::test {
namespace {

constexpr std::uint64_t kSector = 4 * kKiB;
constexpr std::uint64_t kPage = 16 * kKiB;

/// A sector crosses a channel in 1 us. Nothing has to be copied, and erases take no time.
Changes drive(const Changes& changes = {}) {
  return with({{"flash.capacity", "1G"},
               {"flash.spare", "0.25"},
               {"flash.rewritten", "0"},
               {"flash.channels", "1"},
               {"flash.chips", "1"},
               {"flash.channel_rate", "4.096"},
               {"flash.page", "16K"},
               {"flash.sector", "4K"},
               {"flash.block_pages", "10"},
               {"flash.latency", "500"},
               {"flash.read_time", "3us"},
               {"flash.program_time", "96us"},
               {"flash.erase_time", "0"},
               {"flash.write_buffer", "16K"}},
              changes);
}

/// The flash alone, as a cache with lines of 4 KiB uses it.
class Bench final : Responder {
 public:
  explicit Bench(const Changes& changes = {}, std::uint64_t line = kSector)
      : flash_(context_, FlashParameters({round_machine(drive(changes))}), line, Seed(1)) {}

  /// Sends them all now. Returns the us until the last is answered.
  double send(Command command, int count, std::uint64_t stride = kSector, Time stop = kNever) {
    const Time start = context_.now();
    for (int number = 0; number < count; ++number) {
      flash_.access(context_.packets.take({number * stride, 0, 0, command}, *this, start));
    }
    context_.events.run(stop);
    return nanoseconds(last_ - start) / 1000;
  }

  double operator[](const std::string& name) const {
    Report report(context_.now());
    report.start_memory(1);
    flash_.report(report);
    return statistic(report.statistics(), "flash." + name);
  }

  [[nodiscard]] double last_read_us() const { return nanoseconds(last_read_) / 1000; }

 private:
  void respond(Packet& packet) override {
    last_ = context_.now();
    if (packet.is_read()) last_read_ = last_;
    context_.packets.give_back(packet);
  }

  Context context_{{}};
  Flash flash_;
  Time last_ = 0;
  Time last_read_ = 0;
};

TEST(Flash, AReadSensesAPageAndSendsItsSector) {
  EXPECT_EQ(Bench().send(kRead, 1), 0.5 + 3 + 1);
  EXPECT_EQ(Bench().send(kRead, 4, kPage), 0.5 + 4 * (3 + 1));
  EXPECT_EQ(Bench().send(kRead, 4), 0.5 + 3 + 4 * 1) << "the page stays in the chip's register";
  EXPECT_EQ(Bench({}, kPage).send(kRead, 1), 0.5 + 3 + 4);
}

TEST(Flash, ChipsSenseAtOnceAndTakeTurnsOnTheirChannel) {
  EXPECT_EQ(Bench(Changes{{"flash.chips", "8"}}).send(kRead, 8, kPage), 0.5 + 3 + 8 * 1);
  EXPECT_EQ(Bench(Changes{{"flash.channels", "8"}}).send(kRead, 8, kPage), 0.5 + 3 + 1);
}

TEST(Flash, AWriteIsDurableOnceItIsInTheBuffer) {
  EXPECT_EQ(Bench().send(kWrite, 4), 0.5);
  EXPECT_EQ(Bench().send(kWrite, 5), 0.5 + 4 + 96);
  EXPECT_EQ(Bench(Changes{{"flash.write_buffer", "32K"}}).send(kWrite, 5), 0.5);
}

TEST(Flash, AWriteOfLessThanASectorReadsItFirst) {
  Bench bench({}, kLineBytes);
  EXPECT_EQ(bench.send(kWrite, 1), 0.5 + 3 + 1);
  EXPECT_EQ(bench["write_bytes"], kSector);
}

TEST(Flash, AReadWaitsForTheProgramInProgressButNotForTheNext) {
  Bench bench(Changes{{"flash.write_buffer", "64K"}});
  bench.send(kWrite, 16, kSector, 500 * kNanosecond);
  bench.send(kRead, 1);
  EXPECT_EQ(bench.last_read_us(), 0.5 + 100 + 3 + 1);
}

TEST(Flash, ChipsProgramAtOnceAsFarAsTheBufferFeedsThem) {
  const Changes four = {{"flash.channels", "4"}};
  EXPECT_EQ(Bench(with(four, {{"flash.write_buffer", "64K"}})).send(kWrite, 176), 0.5 + 10 * 100);
  EXPECT_EQ(Bench(four).send(kWrite, 164), 0.5 + 40 * 100);
}

TEST(Flash, EachBlockIsErasedOnce) {
  Bench bench(Changes{{"flash.erase_time", "1ms"}});
  EXPECT_NEAR(bench.send(kWrite, 404), 100 * 100 + 10 * 1000, 1001);
  EXPECT_EQ(bench["erases"], 10);
  EXPECT_EQ(bench["copy_bytes"], 0);
}

TEST(Flash, AnErasePausesForReads) {
  for (const auto& [pause, waited] : {std::pair{"50us", 50}, {"1ms", 1000}}) {
    Bench bench(
        {{"flash.block_pages", "1"}, {"flash.erase_time", "1ms"}, {"flash.erase_pause", pause}});
    // The second page needs a new block, whose erase begins after the first page's 100 us.
    bench.send(kWrite, 8, kSector, 101'000 * kNanosecond);
    bench.send(kRead, 1);
    EXPECT_EQ(bench.last_read_us(), 0.5 + 100 + waited + 3 + 1);
  }
}

TEST(Flash, GarbageCollectionCopiesWhatIsStillValid) {
  // With this much spare room, a sector is written once on average while the log comes round. So
  // 1/e of a block is valid, and each page of new data brings 1/(e - 1) of copies.
  const double copies = 1 / (std::exp(1) - 1);
  Bench bench({{"flash.rewritten", "1"}, {"flash.spare", "0.58198"}});
  const double per_page = bench.send(kWrite, 4004) / 1000;
  EXPECT_NEAR(bench["copy_bytes"] / bench["write_bytes"], copies, 0.04);
  // Each page that is cleaned is sensed unless its four sectors are all stale.
  const double senses = (1 + copies) * (1 - std::pow(1 - std::exp(-1), 4));
  EXPECT_NEAR(per_page, (1 + copies) * 100 + senses * 3 + copies * 4, 4);
  EXPECT_NEAR(bench["erases"], (1 + copies) * 100, 5);
}

TEST(Flash, CountsItsEnergyBufferAndLifetime) {
  Bench bench({{"flash.read_energy", "0.5"},
               {"flash.write_energy", "2"},
               {"flash.latency", "0"},
               {"flash.endurance", "1000"}});
  bench.send(kWrite, 40);
  // A page in every 100 us, of 1000 times the 81,920 pages that there are.
  EXPECT_NEAR(bench["lifetime_years"] * 365.25 * 24 * 3600, 8192, 0.01);
  bench.send(kRead, 1);
  EXPECT_EQ(bench["energy_nj"], 10 * kPage * 2 + kPage * 0.5);
  EXPECT_EQ(bench["buffer_bytes"], kPage);
}

/// The valid share of a log that is really written and cleaned. `next` names a sector to write.
template <typename Next>
double valid_in_real_log(int sectors, std::size_t room, Next next) {
  std::deque<int> log;
  std::vector<int> copies(sectors);
  const auto append = [&](int sector) {
    log.push_back(sector);
    ++copies[sector];
  };
  for (int sector = 0; sector < sectors; ++sector) append(sector);
  double cleaned = 0;
  double valid = 0;
  for (int write = 0; write < 40 * sectors; ++write) {
    if (write == 10 * sectors) cleaned = valid = 0;
    for (append(next(write)); log.size() > room; ++cleaned) {
      const int oldest = log.front();
      log.pop_front();
      if (--copies[oldest] > 0) continue;
      append(oldest);
      ++valid;
    }
  }
  return valid / cleaned;
}

TEST(FlashLog, ItsSteadyStateIsThatOfARealLog) {
  Random random(1);
  const auto anywhere = [&](int) { return static_cast<int>(random.below(1000)); };
  EXPECT_NEAR(valid_share({{1000, 1, false}}, 127), valid_in_real_log(1000, 1127, anywhere), 0.01);
  EXPECT_NEAR(valid_share({{1000, 7, false}}, 2000), valid_in_real_log(1000, 3000, anywhere), 0.01);
  // Every other write goes to a journal of 100 sectors.
  const auto both = [&](int write) {
    return write % 2 == 0 ? anywhere(0) : 1000 + write / 2 % 100;
  };
  EXPECT_NEAR(valid_share({{1000, 1, false}, {100, 10, true}}, 400),
              valid_in_real_log(1100, 1500, both), 0.01);
  EXPECT_EQ(valid_share({{1000, 1, true}}, 10), 0);
  EXPECT_EQ(valid_share({}, 10), 0);
}

TEST(Flash, IsAPersistentMemoryInADevice) {
  Rig rig(drive({{"cxl.devices", "2"}, {"cxl.media", "flash"}}));
  EXPECT_EQ(rig.memory.capacity(Memory::kCxl), 2 * kGiB);
  for (const Command command : {kRead, kWrite}) {
    const Request request{command == kRead ? 0 : kMiB, 0, 0, command, Memory::kCxl};
    EXPECT_EQ(rig.time(command, request.address, Memory::kCxl),
              nanoseconds(rig.memory.idle_latency(request)));
  }
  EXPECT_EQ(rig["flash.read_bytes"], 2 * kSector);
  EXPECT_THROW(round_machine(drive({{"flash.sector", "32K"}})).check(), Error);
  EXPECT_THROW(round_machine(drive({{"flash.write_buffer", "8K"}})).check(), Error);
}

}  // namespace
}  // namespace xpsim::test
