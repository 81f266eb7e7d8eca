// What must hold on every machine, for every workload. A failure names its seed.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "machine/catalogue.h"
#include "machine/values.h"
#include "machine/weights.h"
#include "script.h"
#include "xpsim_policy.h"

namespace xpsim::test {
namespace {

constexpr std::uint64_t kSeeds = 100;

template <typename T>
T pick(Random& random, std::initializer_list<T> values) {
  return *(values.begin() + random.below(values.size()));
}

/// The least value, or the present one times 1/16 to 4.
double vary(const Declaration& declaration, double value, Random& random) {
  using Kind = Declaration::Kind;
  if (declaration.kind == Kind::kFlag) return 1 - value;
  if (declaration.kind == Kind::kChoice) return double(random.below(declaration.choices.size()));
  if (declaration.kind == Kind::kWeights) {
    return pick<Weights>(random, {{3, 1}, {1, 7}, {1, 0}, {0, 1}, {255, 255}}).packed();
  }
  value = random.below(3) == 0 ? 0 : std::ldexp(value, static_cast<int>(random.below(7)) - 4);
  if (declaration.kind == Kind::kCount || declaration.kind == Kind::kSize)
    value = std::floor(value);
  return std::clamp(value, declaration.minimum, declaration.maximum);
}

/// Caches and buffers that a short run can fill, in front of any media and behind any link.
void add_device_parts(Machine& machine, Random& random) {
  machine.set("cxl.media", pick(random, {"dram", "optane", "flash", "flash"}));
  machine.set("cxl.cached", pick(random, {"false", "true", "true"}));
  machine.set("cxl.flit", pick(random, {"68", "256"}));
  machine.set("cxl.switches", pick(random, {"0", "1"}));
  machine.set("cxl.dram_capacity", "1M");
  machine.set("cxl.interleave", "4K");
  machine.set("dram_cache.line", pick(random, {"64", "64", "256"}));
  machine.set("dram_cache.ways", pick(random, {"1", "1", "3"}));
  machine.set("cxl.dram_cache.line", pick(random, {"64", "1K", "4K"}));
  machine.set("flash.chips", "1");
  machine.set("flash.block_pages", "8");
  machine.set("flash.write_buffer", "64K");
}

/// Draws every policy, and varies a third of the other parameters, as far as Machine::check()
/// allows. A `plain` machine stays in App Direct mode and has no CXL devices.
Machine random_machine(Random& random, bool plain) {
  // A value of 0 would stay 0, and a short run would never fill a large pool.
  Machine machine = round_machine({{"pmem.dimms", "2"},
                                   {"controller.write_disorder", "0.5"},
                                   {"controller.read_disorder", "0.5"},
                                   {"bus.mode_switch", "200"},
                                   {"ait.refresh", "200"},
                                   {"ait.miss_latency", "70"},
                                   {"cpu.base_clock", "2"},
                                   {"cpu.turbo", random.below(4) == 0 ? "0.5" : "0"},
                                   {"cpu.fences", "4"},
                                   {"cpu.store_priority", "0.5"},
                                   {"cache.size", random.below(2) == 0 ? "64K" : "256K"},
                                   {"cache.eviction", "50"},
                                   {"tlb.walk", "20"},
                                   {"tlb.buffer_time", "30"},
                                   {"cluster.cores", "2"},
                                   {"cluster.reads", "16"},
                                   {"bridge.devices", "2"},
                                   {"bridge.reads", "16"},
                                   {"bridge.writes", "16"},
                                   {"bridge.bandwidth", "10"},
                                   {"mesh.bandwidth", "40"},
                                   {"mesh.wait", "20"},
                                   {"controller.rpq", "16"},
                                   {"controller.pool", "16"},
                                   {"controller.read_pool", "4"},
                                   {"controller.drain_at", "8"},
                                   {"controller.write_patience", "1000"},
                                   {"dimm.forward_latency", "80"},
                                   {"media.settling", "1000"},
                                   {"media.turnaround", "20"},
                                   {"upi.write_buffers", "8"},
                                   {"wear.threshold", "200"},
                                   {"promotion.scan_period", "20us"},
                                   {"promotion.hot_threshold", "10us"},
                                   {"tiering.free_frames", "2"},
                                   {"dram.refresh", "300"}});
  if (!plain) machine.set("cxl.devices", std::to_string(random.below(3)));
  if (!plain) add_device_parts(machine, random);
  for (const Declaration& declaration : Catalogue::shipped()->declarations()) {
    const bool is_policy = !declaration.policies.empty();
    if (!is_policy && (random.below(3) > 0 || (!declaration.choices.empty() && plain))) continue;
    Machine varied = machine;
    const double value = vary(declaration, machine.get(declaration.key), random);
    varied.set(declaration.key, format_value(declaration, value));
    try {
      varied.check();
      machine = varied;
    } catch (const Error&) {
      continue;
    }
  }
  return machine;
}

/// A line in a hot spot, a stream or anywhere, of a memory that the machine has.
class Places {
 public:
  Places(const MemorySystem& memory, Random& random, std::uint64_t sockets)
      : memory_(memory), random_(random), sockets_(sockets) {}

  Request next() {
    Request request;
    do {
      request.memory = pick(
          random_, {Memory::kPmem, Memory::kPmem, Memory::kDram, Memory::kCxl, Memory::kTiered});
    } while (memory_.capacity(request.memory) == 0);
    request.home = random_.below(sockets_);
    request.socket = random_.below(sockets_);
    stream_ += kLineBytes;
    request.address = pick(random_, {random_.below(1024), stream_, random_.next()}) %
                      (memory_.capacity(request.memory) - kPageBytes);
    return request;
  }

 private:
  const MemorySystem& memory_;
  Random& random_;
  std::uint64_t sockets_;
  std::uint64_t stream_ = 0;
};

/// Checks the contract of Client as it goes, and logs all that it sees.
class Witness final : public Rig {
 public:
  Witness(const Machine& machine, std::uint64_t seed) : Rig(machine, seed) {}

  void complete(const Request& request) override {
    EXPECT_FALSE(sending) << "a completion from within send()";
    EXPECT_GE(memory.now(), done.empty() ? 0 : done.back().time);
    log << request.tag << '@' << memory.now() << ' ';
    Rig::complete(request);
  }

  bool sending = false;
  std::ostringstream log;
};

void write_down(std::ostream& log, const std::vector<Statistic>& statistics) {
  for (const Statistic& entry : statistics) {
    EXPECT_TRUE(std::isfinite(entry.value) && entry.value >= 0) << entry.name << " " << entry.value;
    log << entry.name << '=' << std::setprecision(17) << entry.value << ' ';
  }
}

/// Without the copies of pages, each of which is read once and written once.
double bytes_at_memories(const std::vector<Statistic>& statistics, const std::string& direction) {
  return statistic(statistics, "pmem." + direction + "_bytes") +
         statistic(statistics, "dram." + direction + "_bytes") -
         statistic(statistics, "tiering.copied_bytes");
}

/// Caches and directories add traffic of their own, so only a `plain` run has none of them.
template <bool kRecorded = false>
std::string send_random_requests(std::uint64_t seed, bool plain) {
  Random random(seed);
  const Machine machine = random_machine(random, plain);
  Witness rig(machine, seed);
  if (kRecorded) rig.memory.record_journeys(seed % 3 * 100 * kNanosecond, 2'000'000 * kNanosecond);
  Places places(rig.memory, random, plain ? 1 : std::llround(machine.get("cpu.sockets")));
  const auto sources = pick<std::uint64_t>(random, {1, 3, 40});
  const std::uint64_t longest_pause = pick<std::uint64_t>(random, {1, 100, 20'000}) * kNanosecond;
  constexpr std::uint64_t kRequests = 1000;
  double reads = 0;
  std::set<std::uint64_t> xplines_written;
  for (std::uint64_t tag = 0; tag < kRequests; ++tag) {
    Request request = places.next();
    request.tag = tag;
    request.source = random.below(sources);
    request.command = pick(random, {Command::kRead, Command::kWrite, Command::kWriteBack});
    request.durable_at_once = random.below(4) == 0;
    reads += request.command == Command::kRead ? 1 : 0;
    if (request.command != Command::kRead && request.memory == Memory::kPmem) {
      xplines_written.insert(request.address / std::llround(machine.get("dimm.xpline")));
    }
    rig.sending = true;
    rig.offer(request);
    rig.sending = false;
    EXPECT_GE(rig.memory.next_event(), rig.memory.now());
    if (random.below(8) == 0) rig.memory.advance_to(rig.memory.now() + random.below(longest_pause));
  }
  rig.run();

  std::set<std::uint64_t> tags;
  for (const Rig::Completion& completion : rig.done) tags.insert(completion.request.tag);
  EXPECT_EQ(tags.size(), kRequests) << "the run stalled";
  EXPECT_EQ(rig.done.size(), tags.size()) << "a request completed twice";
  EXPECT_EQ(rig.memory.in_flight(), 0U);
  const std::vector<Statistic> statistics = rig.memory.statistics();
  EXPECT_EQ(statistic(statistics, "tiering.copied_bytes"),
            statistic(statistics, "tiering.promotions") * 2 * kPageBytes);
  if (plain) {
    EXPECT_EQ(bytes_at_memories(statistics, "read"), reads * kLineBytes);
    EXPECT_EQ(bytes_at_memories(statistics, "write"), (kRequests - reads) * kLineBytes);
    // Every XPLine that was written has reached the media, or is in a buffer.
    const double at_media = statistic(statistics, "media.write_bytes") / machine.get("dimm.xpline");
    EXPECT_LE(at_media, statistic(statistics, "pmem.write_bytes") / kLineBytes);
    const double room = statistic(statistics, "write_buffer.buffer_bytes");
    EXPECT_GE(at_media + room / machine.get("dimm.xpline"), xplines_written.size());
    // The DIMMs wear out exactly if their media is written.
    double years = 0;
    for (int dimm = 0; dimm < machine.get("pmem.dimms"); ++dimm) {
      years += statistic(statistics, "dimm" + std::to_string(dimm) + ".lifetime_years");
    }
    EXPECT_EQ(years > 0, at_media > 0);
  }
  if (machine.get("cxl.devices") > 0 && machine.text("cxl.media") == "flash") {
    // All that was written has been programmed, but for less than a page in each device.
    const double left = statistic(statistics, "flash.write_bytes") +
                        statistic(statistics, "flash.copy_bytes") -
                        statistic(statistics, "flash.program_bytes");
    EXPECT_GE(left, 0);
    EXPECT_LT(left,
              machine.get("flash.page") * machine.get("cxl.devices") * machine.get("cpu.sockets"));
  }
  if (const Journeys* journeys = rig.memory.impl().context().journeys) {
    EXPECT_FALSE(journeys->all().empty());
    for (const Journey& journey : journeys->all()) EXPECT_LE(journey.ended, rig.memory.now());
  }
  rig.log << rig.memory.now() << ' ';
  write_down(rig.log, statistics);
  return rig.log.str();
}

Access random_access(Places& places, Random& random, bool after_load) {
  const Request place = places.next();
  Access access;
  access.address = address_of(place.memory, place.home, place.address);
  access.size = pick<std::uint32_t>(random, {1, 64, 64, 256, 1000});
  access.op = pick(
      random, {Op::kLoad, Op::kLoad, Op::kLoad, Op::kStore, Op::kStore, Op::kNtStore, Op::kClwb,
               Op::kClflushopt, Op::kClflush, Op::kSfence, Op::kMfence, Op::kClock});
  access.dependent = access.op == Op::kLoad && random.below(2) == 0;
  access.continues = after_load && access.op == Op::kLoad && random.below(4) == 0;
  access.spills = pick<float>(random, {0, 0, 0.5, 2, 100});
  access.line_spills = pick<float>(random, {0, 0, 0, 0.25, 30});
  access.instructions = pick<float>(random, {0, 0, 10, 500});
  access.delay = pick<Time>(random, {0, 0, 0, 100 * kNanosecond});
  return access;
}

std::string run_random_programs(std::uint64_t seed, bool plain) {
  Random random(seed);
  Machine machine = random_machine(random, plain);
  const Rig shape(machine);
  // The cores refuse a cache whose tags do not reach the end of the memory.
  for (const Memory memory : kMemories) {
    const std::uint64_t least = power_of_two_above(shape.memory.capacity(memory) >> 24);
    if (double(least) > machine.get("cache.size")) machine.set("cache.size", std::to_string(least));
  }
  Places places(shape.memory, random, plain ? 1 : std::llround(machine.get("cpu.sockets")));
  const auto most = std::llround(machine.get("cpu.cores") * machine.get("cpu.threads_per_core"));
  std::vector<std::vector<Access>> threads(1 + random.below(std::min(most, 8LL)));
  std::set<Address> lines_stored;
  double stores = 0;
  std::size_t clocks = 0;
  for (std::vector<Access>& accesses : threads) {
    bool dependent = false;
    bool after_load = false;
    while (accesses.size() < 600 / threads.size()) {
      Access& access = accesses.emplace_back(random_access(places, random, after_load));
      if (access.op == Op::kLoad)
        dependent = access.dependent = access.continues ? dependent : access.dependent;
      after_load |= access.op == Op::kLoad;
      clocks += access.op == Op::kClock ? 1 : 0;
      if (access.op != Op::kStore && access.op != Op::kNtStore) continue;
      const Address last = (access.address + access.size - 1) / kLineBytes;
      for (Address line = access.address / kLineBytes; line <= last; ++line, ++stores) {
        lines_stored.insert(line * kLineBytes);
      }
    }
  }

  const Execution run(threads, machine, seed);
  std::ostringstream log;
  EXPECT_NE(run.end(), kNever) << "a thread stalled";
  for (const Script& script : run.scripts) {
    EXPECT_TRUE(std::is_sorted(script.clocks.begin(), script.clocks.end()));
    clocks -= script.clocks.size();
    for (const Time time : script.clocks) log << time << ' ';
  }
  EXPECT_EQ(clocks, 0U);
  EXPECT_TRUE(run.processor.travelling_lines().empty());
  const std::vector<Address> dirty = run.processor.dirty_lines();
  EXPECT_TRUE(std::includes(lines_stored.begin(), lines_stored.end(), dirty.begin(), dirty.end()));
  if (plain) {
    const double kept = bytes_at_memories(run.processor.statistics(), "write") / kLineBytes +
                        static_cast<double>(dirty.size());
    EXPECT_GE(kept, lines_stored.size()) << "a store was lost";
    EXPECT_LE(kept, stores) << "a line was written that nobody stored";
  }
  write_down(log, run.processor.statistics());
  return log.str();
}

void for_many_seeds(std::string (*trial)(std::uint64_t, bool)) {
  for (std::uint64_t seed = 0; seed < kSeeds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const bool plain = seed % 2 > 0;
    const std::string log = trial(seed, plain);
    if (seed % 3 == 0) {
      EXPECT_TRUE(trial(seed, plain) == log) << "the seed does not repeat";
    }
  }
}

TEST(Property, TheMachinesHaveEveryPolicyInEveryPlace) {
  std::set<std::pair<std::string, std::string>> drawn;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Machine machine = random_machine(random, seed % 2 > 0);
    for (const Declaration& key : machine.catalogue().declarations()) {
      if (!key.policies.empty()) drawn.emplace(key.key, machine.text(key.key));
    }
  }
  std::size_t possible = 0;
  for (const Declaration& key : Catalogue::shipped()->declarations())
    possible += key.policies.size();
  EXPECT_GT(possible, 0U);
  EXPECT_EQ(drawn.size(), possible);
}

TEST(Property, TheRunsReachTheRareWaits) {
  // Otherwise the other properties would say nothing about them.
  std::set<std::string> unseen = {"upi.retries",
                                  "media.unsettled_reads",
                                  "write_buffer.forwards",
                                  "dram_cache.late_hits",
                                  "dram_cache.prefetch_hits",
                                  "cxl.dram_cache.write_backs",
                                  "flash.copy_bytes",
                                  "flash.erases",
                                  "flash.waiting_writes",
                                  "cxl.switch_up_utilisation",
                                  "tiering.promotions"};
  for (std::uint64_t seed = 0; seed < kSeeds && !unseen.empty(); seed += 2) {
    std::istringstream log(send_random_requests(seed, false));
    for (std::string name, value; std::getline(log, name, '=') && log >> value;) {
      if (value != "0") unseen.erase(name.substr(name.rfind(' ') + 1));
    }
  }
  EXPECT_EQ(unseen, std::set<std::string>{});
}

TEST(Property, RequestsCompleteOnceInTimeAndConserveBytes) { for_many_seeds(send_random_requests); }

TEST(Property, RecordedJourneysAllEndAndChangeNoResult) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    EXPECT_TRUE(send_random_requests<true>(seed, false) == send_random_requests(seed, false))
        << "seed " << seed;
  }
}

TEST(Property, ProgramsFinishAndLoseNoStore) { for_many_seeds(run_random_programs); }

}  // namespace
}  // namespace xpsim::test
