#include "drivers/sampled/run.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>

#include "tiering/tiered_memory.h"

namespace xpsim {
namespace {

constexpr std::uint64_t kSliceLines = 256;
constexpr std::uint64_t kSlicesBetweenPolls = 256;
constexpr std::uint64_t kWarmingsBetweenPolls = 16'384;
constexpr std::size_t kWarmingLag = 8;
constexpr Time kStagger = 1000 * kNanosecond;
/// A recorded request that starves is left unfinished so long after its stretch.
constexpr Time kLongestJourney = 10'000'000 * kNanosecond;
/// The lines from which the groups' shares of the caches, or the wasted prefetches, are judged.
constexpr double kShareLines = 40'000;
/// The lines from which the threads' speeds are judged.
constexpr double kSpeedLines = 10'000;
/// The caches are filled in batches of lines, until fewer than this share of a batch misses.
constexpr double kWarmingBatch = 16'384;
constexpr double kSteadyMisses = 0.0002;
/// Lines for each access. A smaller change in the wasted prefetches is not worth filling again.
constexpr double kSteadyWaste = 0.01;
/// Times the lines that have to enter the caches.
constexpr std::uint64_t kLongestFilling = 8;

/// The bytes that one thread of the group may access. Steps often share a range.
double bytes_in_reach(const Group& group) {
  std::map<Address, double> sizes;
  for (const Operation& operation : group.operations) {
    for (const Step& step : operation.steps) {
      if (!step.range) continue;
      double& size = sizes[address_of(step.range->memory, step.range->socket, step.range->base)];
      size = std::max(size, static_cast<double>(step.range->size));
    }
  }
  double bytes = 0;
  for (const auto& [start, size] : sizes) bytes += size;
  return bytes;
}

}  // namespace

Window& Window::operator+=(const Window& other) {
  if (bytes.empty()) return *this = other;
  period += other.period;
  lines += other.lines;
  for (std::size_t group = 0; group < bytes.size(); ++group) {
    for (std::size_t thread = 0; thread < bytes[group].size(); ++thread) {
      std::vector<double>& own = bytes[group][thread];
      std::transform(own.begin(), own.end(), other.bytes[group][thread].begin(), own.begin(),
                     std::plus<>());
    }
  }
  return *this;
}

double Window::group_bytes(std::size_t group) const {
  double sum = 0;
  for (const auto& thread : bytes[group]) sum = std::accumulate(thread.begin(), thread.end(), sum);
  return sum;
}

Run::Run(const Workload& workload, const Machine& machine, const Footprint& footprint,
         std::uint64_t seed, const std::function<void()>& poll)
    : workload_(workload),
      footprint_(footprint),
      poll_(poll),
      processor_(machine, seed),
      history_(workload, machine, processor_, seed),
      habits_(workload, machine, processor_.memory().impl().topology(), seed),
      random_(~seed) {
  for (std::size_t group = 0; group < workload.size(); ++group) {
    for (int thread = 0; thread < workload[group].count; ++thread) {
      socket_of_.push_back(workload[group].socket_of(thread, processor_.parameters().sockets));
      const int number = processor_.add_thread(
          generators_.emplace_back(workload[group], thread, footprint.stretch, random_.next()),
          socket_of_.back());
      processor_.assume_pages(number, bytes_in_reach(workload[group]));
      group_of_.push_back(group);
      core_of_.push_back(&processor_.core_of(number));
    }
  }
  stagger();
  // Where pages settle depends on the threads' speeds, and those on the pages and the caches.
  settle_pages();
  construct_steady_state();
  settle_pages();
  spread();
}

// Puts the pages of tiered memories where their policy would, at the threads' present speeds.
void Run::settle_pages() {
  caveats_.clear();
  std::vector<double> speeds;
  for (int home = 0; home < processor_.parameters().sockets; ++home) {
    TieredMemory& memory = processor_.memory().impl().topology().tiered(home);
    if (!memory.moves_pages()) continue;
    const PageDemand& demand =
        demands_.try_emplace(home, workload_, history_, home, footprint_.stretch.shows_ranks)
            .first->second;
    if (demand.empty()) continue;
    if (speeds.empty()) speeds = measure_speeds();
    for (const std::string& caveat : demand.caveats()) caveats_.insert(caveat);
    if (footprint_.caches_tier) {
      caveats_.insert(
          "The device's cache starts as if no page had moved, so the sample may misjudge how often "
          "the slow tier hits it.");
    }
    if (!memory.settle(demand.at(speeds)).settled) {
      caveats_.insert(
          "The pages of the tiered memory settle too slowly for a sample to find where they end.");
    }
  }
}

// For each group, the bytes that one of its threads accesses in a second.
std::vector<double> Run::measure_speeds() {
  simulate(kSpeedLines + double(footprint_.window_lines));
  const Window window = measure(kSpeedLines + double(footprint_.window_lines));
  std::vector<double> speeds;
  speeds.reserve(workload_.size());
  for (std::size_t group = 0; group < workload_.size(); ++group) {
    speeds.push_back(window.group_bytes(group) / workload_[group].count * kSecond /
                     double(window.period.duration()));
  }
  return speeds;
}

// Starts each thread at another time, and at another point of its operation.
void Run::stagger() {
  constexpr std::uint64_t kMostPieces = 1 << 18;
  for (std::size_t thread = 0; thread < generators_.size(); ++thread) {
    std::uint64_t pieces = 0;
    for (const Step& step : workload_[group_of_[thread]].operations.front().steps) {
      pieces += (step.size / Generator::kPieceBytes + 1) * (step.flush ? 2 : 1);
    }
    for (auto left = random_.below(std::min(pieces, kMostPieces)); left > 0; --left) {
      warm(thread, footprint_.cycle_lines > 0);
    }
  }
}

// Threads that walk in order may start in a convoy, all on the same DIMM. Over a real run they
// drift apart, but that takes far longer than a sample. So they are dealt evenly to the DIMMs.
void Run::spread() {
  const std::uint64_t ways = footprint_.stretch.ways;
  std::vector<std::uint64_t> free_ways;
  for (std::size_t thread = 0; thread < generators_.size(); ++thread) {
    const Group& group = workload_[group_of_[thread]];
    if (free_ways.empty() || group_of_[thread] != group_of_[thread - 1]) {
      free_ways.resize(ways);
      std::iota(free_ways.begin(), free_ways.end(), 0);
    }
    std::swap(free_ways[random_.below(free_ways.size())], free_ways.back());
    if (ways > 1 && in_sequence(group.operations.front().steps.front().range->order)) {
      pass_on_to(free_ways.back(), thread);
    }
    free_ways.pop_back();
    generators_[thread].pause(static_cast<Time>(random_.below(kStagger)));
  }
}

// Passes over a thread's accesses until it is at a random point of its stay on that DIMM.
void Run::pass_on_to(std::uint64_t way, std::size_t thread) {
  const Stretch& stretch = footprint_.stretch;
  const bool caches = footprint_.cache_lines + footprint_.cycle_lines > 0;
  const std::uint64_t stay = std::min(stretch.block, stretch.bytes);
  const std::uint64_t target = random_.below(stay);
  // A walk with a long stride may never get there.
  for (std::uint64_t left = 4 * stay * stretch.ways / kLineBytes; left > 0;) {
    left -= std::min(left, std::max<std::uint64_t>(warm(thread, caches), 1));
    const std::uint64_t offset = offset_of(skipped_.address);
    const bool there = offset / stretch.block % stretch.ways == way &&
                       (target + stay - offset % stay) % stay < skipped_.size;
    if (there && skipped_.op <= Op::kNtStore) return;
  }
}

// Groups share the caches in proportion to their rates, which short timed runs find.
void Run::construct_steady_state() {
  if (footprint_.cache_lines == 0 || workload_.size() == 1) {
    fill_caches(std::vector(generators_.size(), 1.0 / double(generators_.size())));
  } else {
    for (int round = 0; round < 2; ++round) fill_caches(measure_shares());
  }
  // Wasted prefetches take room too. Without them, too many of the lines would be dirty or useful.
  // They and the evictions depend on each other, so it may take several rounds until they agree.
  for (int lesson = 0; lesson < footprint_.lessons; ++lesson) {
    const std::vector<double> shares = measure_shares();
    if (!learn_waste()) break;
    fill_caches(shares);
  }
}

// Returns whether the cores waste a clearly different share of prefetches than they had assumed.
bool Run::learn_waste() {
  const std::set<Core*> cores(core_of_.begin(), core_of_.end());
  for (Core* core : cores) core->begin_lesson();
  simulate(kShareLines);
  double change = 0;
  for (Core* core : cores) change += core->end_lesson();
  return std::abs(change) > kSteadyWaste * kShareLines;
}

void Run::fill_caches(const std::vector<double>& shares) {
  std::vector<SteadyHistory::BySocket> speeds(workload_.size());
  SteadyHistory::BySocket totals{};
  for (std::size_t thread = 0; thread < shares.size(); ++thread) {
    speeds[group_of_[thread]][socket_of_[thread]] += shares[thread];
    totals[socket_of_[thread]] += shares[thread];
  }
  history_.assume_speeds(speeds);
  if (footprint_.cache_lines == 0 || totals[0] == 0 || totals[1] == 0) {
    return pass_over(shares, footprint_.cache_lines, footprint_.ait_accesses);
  }
  // Each socket fills its caches alone, since a slow one would hardly begin beside a fast one.
  for (const int socket : {0, 1}) {
    std::vector<double> own(shares.size());
    for (std::size_t thread = 0; thread < shares.size(); ++thread) {
      if (socket_of_[thread] == socket) own[thread] = shares[thread] / totals[socket];
    }
    pass_over(own, footprint_.cache_lines, 0);
  }
  pass_over(shares, 0, footprint_.ait_accesses);
}

// The caches are steady once enough lines have entered them, or once hardly any still do.
[[gnu::flatten]] void Run::pass_over(const std::vector<double>& shares, std::uint64_t cache_lines,
                                     std::uint64_t ait_accesses) {
  const bool caches = footprint_.cache_lines > 0;
  const std::uint64_t first_miss = misses_;
  const std::uint64_t first_line = lines();
  std::uint64_t accesses = 0;
  std::vector<double> owed(shares.size());
  const auto turn = static_cast<double>(8 * shares.size());
  for (bool filling = cache_lines > 0; filling || accesses < ait_accesses;) {
    const std::uint64_t misses = misses_;
    for (double done = 0; done < kWarmingBatch; done += turn) {
      for (std::size_t thread = 0; thread < shares.size(); ++thread) {
        for (owed[thread] += shares[thread] * turn; owed[thread] > 0; ++accesses) {
          owed[thread] -= static_cast<double>(warm(thread, caches));
        }
      }
    }
    filling = double(misses_ - misses) > kSteadyMisses * kWarmingBatch &&
              misses_ - first_miss < cache_lines &&
              lines() - first_line < kLongestFilling * cache_lines;
  }
}

std::vector<double> Run::measure_shares() {
  std::vector<double> shares;
  for (const Generator& generator : generators_) shares.push_back(-double(generator.lines()));
  const std::uint64_t before = simulated_;
  simulate(kShareLines);
  for (std::size_t thread = 0; thread < shares.size(); ++thread) {
    shares[thread] =
        (shares[thread] + double(generators_[thread].lines())) / double(simulated_ - before);
  }
  return shares;
}

// Passes over a thread's next access, and returns its loads and stores. The access takes effect a
// little later, which only speeds up the simulator: see Cache::expect().
std::uint64_t Run::warm(std::size_t thread, bool caches) {
  Generator& generator = generators_[thread];
  const std::uint64_t before = generator.lines();
  generator.skip(skipped_);
  const Warming warming{core_of_[thread], Core::Touch(skipped_, caches)};
  warming.core->expect(warming.touch);
  warmings_.push(warming);
  finish_warming(kWarmingLag);
  if (++warmed_ % kWarmingsBetweenPolls == 0 && poll_) poll_();
  return generator.lines() - before;
}

void Run::finish_warming(std::size_t keep) {
  while (warmings_.size() > keep) {
    const Warming warming = warmings_.pop();
    misses_ += warming.core->warm(warming.touch);
  }
}

void Run::simulate(double lines) {
  finish_warming(0);
  const Time start = processor_.now();
  const std::uint64_t before = simulated_;
  do {
    const std::uint64_t earlier = simulated_;
    run_until(processor_.now() + slice_);
    if (simulated_ - earlier < kSliceLines / 2) slice_ *= 2;
    if (simulated_ - earlier > kSliceLines * 2) slice_ = slice_ / 2 + 1;
  } while (double(simulated_ - before) < std::max(lines, 1.0));
  time_per_line_ = double(processor_.now() - start) / double(simulated_ - before);
}

Window Run::measure(double lines, Latencies* latencies) {
  std::vector<std::vector<std::uint64_t>> before;
  for (std::size_t thread = 0; thread < generators_.size(); ++thread) {
    before.push_back(generators_[thread].bytes());
    if (latencies != nullptr) generators_[thread].record(&(*latencies)[group_of_[thread]]);
  }
  const std::uint64_t simulated = simulated_;
  processor_.reset_statistics();
  simulate(lines);

  Window window{processor_.period(), simulated_ - simulated, {}};
  window.bytes.resize(workload_.size());
  for (std::size_t thread = 0; thread < generators_.size(); ++thread) {
    Generator& generator = generators_[thread];
    generator.record(nullptr);
    auto& bytes = window.bytes[group_of_[thread]].emplace_back(before[thread].size());
    std::transform(generator.bytes().begin(), generator.bytes().end(), before[thread].begin(),
                   bytes.begin(), std::minus<>());
  }
  return window;
}

// The longest pause is the time of one turn, so each thread ends up anywhere in its turn.
void Run::scatter() {
  const double longest = time_per_line_ * double(footprint_.turn_lines + footprint_.cycle_lines);
  for (Generator& generator : generators_) {
    generator.pause(static_cast<Time>(random_.uniform() * longest));
  }
  const Time end = processor_.now() + static_cast<Time>(longest);
  while (processor_.now() < end) run_until(std::min(end, processor_.now() + slice_));
  // On uneven ground, where a thread is depends on where it was slow, and must not be drawn.
  if (!footprint_.uneven) {
    for (Generator& generator : generators_) generator.move_on();
  }
  spread();
}

PerfettoTrace Run::record_journeys(Interval stretch) {
  stretch.start += processor_.now();
  const Journeys& journeys = processor_.memory().impl().record_journeys(stretch);
  const Time latest = stretch.start + stretch.length + kLongestJourney;
  while (!journeys.complete() && processor_.now() < latest) run_until(processor_.now() + slice_);
  return to_perfetto(journeys);
}

void Run::run_until(Time time) {
  if (time > kNever / 8) throw Error("the run is too long; lower the precision");
  const std::uint64_t before = lines();
  if (!processor_.run_until(time)) {
    throw std::logic_error("the simulation has stalled; this is a fault in xpsim");
  }
  simulated_ += lines() - before;
  if (++slices_ % kSlicesBetweenPolls == 0 && poll_) poll_();
}

std::uint64_t Run::lines() const {
  std::uint64_t total = 0;
  for (const Generator& generator : generators_) total += generator.lines();
  return total;
}

}  // namespace xpsim
