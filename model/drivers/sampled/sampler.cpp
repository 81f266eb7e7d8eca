#include "drivers/sampled/sampler.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "cpu/processor.h"
#include "drivers/sampled/footprint.h"
#include "drivers/sampled/generator.h"
#include "drivers/sampled/steady_history.h"

namespace xpsim {
namespace {

// At precision 1, in lines. Shorter runs are not extended, since their point is to be cheap.
constexpr double kShortestRun = 100'000;
constexpr int kBatches = 16;
constexpr int kLongestRun = 10;  // Times the shortest.
constexpr double kTolerance = 0.004;
constexpr double kWarmUp = 0.4;  // Times the shortest.
constexpr double kLongestCycles = 2e6;

constexpr std::uint64_t kSliceLines = 512;
constexpr std::uint64_t kSlicesBetweenPolls = 256;
constexpr std::size_t kWarmingLag = 8;
constexpr Time kStagger = 1000 * kNanosecond;

std::uint64_t sum(const std::vector<std::uint64_t>& values) {
  return std::accumulate(values.begin(), values.end(), std::uint64_t{0});
}

/// The standard error of a rate that is measured in batches, over that rate.
class RateError {
 public:
  void add(double bytes, double time) { batches_.emplace_back(bytes, time); }

  [[nodiscard]] double relative() const {
    double bytes = 0;
    double time = 0;
    for (const auto& batch : batches_) {
      bytes += batch.first;
      time += batch.second;
    }
    double squares = 0;
    for (const auto& batch : batches_) {
      squares += std::pow(batch.first - bytes / time * batch.second, 2);
    }
    const auto count = static_cast<double>(batches_.size());
    return bytes > 0 && count > 1 ? std::sqrt(squares * count / (count - 1)) / bytes : 1;
  }

 private:
  std::vector<std::pair<double, double>> batches_;
};

class Sampler {
 public:
  Sampler(const Workload& workload, const Machine& machine, const Sampling& sampling)
      : workload_(workload),
        sampling_(sampling),
        processor_(machine, sampling.seed),
        footprint_(workload, machine),
        history_(workload, machine, processor_.memory().impl().topology(), sampling.seed),
        random_(~sampling.seed) {
    for (std::size_t group = 0; group < workload.size(); ++group) {
      for (int thread = 0; thread < workload[group].count; ++thread) {
        processor_.add_thread(generators_.emplace_back(workload[group], thread, random_.next()),
                              workload[group].socket_of(thread, processor_.parameters().sockets));
        group_of_.push_back(group);
      }
    }
  }

  Sample run() {
    const double cycles = std::min(2.0 * double(footprint_.cycle_lines), kLongestCycles);
    const double shortest = std::max(kShortestRun, cycles) * sampling_.precision;
    stagger();
    construct_steady_state(shortest);

    Sample sample;
    for (const Group& group : workload_) {
      sample.groups.emplace_back().latencies.resize(group.operations.size());
    }
    for (std::size_t thread = 0; thread < generators_.size(); ++thread) {
      const std::size_t group = group_of_[thread];
      generators_[thread].time(workload_[group].timed_every, sample.groups[group].latencies);
    }
    simulate(kWarmUp * shortest + 200.0 * double(generators_.size()));
    for (GroupSample& group : sample.groups) {
      std::fill(group.latencies.begin(), group.latencies.end(), Histogram());
    }
    measure(std::max(shortest, cycles), sample);
    return sample;
  }

 private:
  struct Warming {
    int thread;
    Access access;
    bool caches;
  };

  /// Starts each thread at another time, and at another point of its operation.
  void stagger() {
    constexpr std::uint64_t kMostPieces = 1 << 18;
    for (std::size_t thread = 0; thread < generators_.size(); ++thread) {
      std::uint64_t pieces = 0;
      for (const Step& step : workload_[group_of_[thread]].operations.front().steps) {
        pieces += (step.size / Generator::kPieceBytes + 1) * (step.flush ? 2 : 1);
      }
      for (auto left = random_.below(std::min(pieces, kMostPieces)); left > 0; --left) {
        warm(thread, footprint_.cycle_lines > 0);
      }
      generators_[thread].pause(static_cast<Time>(random_.below(kStagger)));
    }
  }

  /// Groups share the caches in proportion to their rates, which short timed runs find.
  void construct_steady_state(double shortest) {
    const bool caches = footprint_.cache_lines > 0;
    std::vector<double> shares(generators_.size(), 1.0 / double(generators_.size()));
    for (int round = caches && workload_.size() > 1 ? 0 : 1; round < 2; ++round) {
      if (caches && workload_.size() > 1) shares = measure_shares(kWarmUp * shortest);
      const auto target =
          static_cast<double>(caches ? footprint_.cache_lines : footprint_.ait_accesses);
      std::vector<double> owed(shares.size());
      const auto turn = static_cast<double>(8 * shares.size());
      for (double done = 0; done < target; done += turn) {
        for (std::size_t thread = 0; thread < shares.size(); ++thread) {
          owed[thread] += shares[thread] * turn;
          while (owed[thread] > 0) {
            const std::uint64_t lines = warm(thread, caches);
            owed[thread] -= static_cast<double>(caches ? lines : 1);
          }
        }
      }
      if (sampling_.poll) sampling_.poll();
    }
  }

  std::vector<double> measure_shares(double length) {
    std::vector<double> shares;
    for (const Generator& generator : generators_) shares.push_back(-double(generator.lines()));
    const auto total = static_cast<double>(simulate(length));
    for (std::size_t thread = 0; thread < shares.size(); ++thread) {
      shares[thread] = (shares[thread] + double(generators_[thread].lines())) / total;
    }
    return shares;
  }

  /// Passes over a thread's next access, and returns its loads and stores. The access takes effect
  /// a little later, which only speeds up the simulator: see Cache::expect().
  std::uint64_t warm(std::size_t thread, bool caches) {
    Generator& generator = generators_[thread];
    const std::uint64_t before = generator.lines();
    Warming warming{static_cast<int>(thread), {}, caches};
    generator.next(warming.access);
    if (caches) processor_.expect(warming.thread, warming.access);
    warmings_.push(warming);
    finish_warming(kWarmingLag);
    return generator.lines() - before;
  }

  void finish_warming(std::size_t keep) {
    while (warmings_.size() > keep) {
      const Warming warming = warmings_.pop();
      processor_.warm(warming.thread, warming.access, warming.caches);
    }
  }

  void measure(double shortest, Sample& sample) {
    processor_.reset_statistics();
    sample.warm_up_lines = simulated_;
    const Time start = processor_.now();
    std::vector<std::vector<std::uint64_t>> at_start;
    for (const Generator& generator : generators_) at_start.push_back(generator.bytes());

    std::vector<RateError> errors(workload_.size());
    const double longest = shortest * (sampling_.precision < 1 ? 1 : kLongestRun);
    const double tolerance = kTolerance / std::sqrt(sampling_.precision);
    do {
      const Time batch_start = processor_.now();
      const std::vector<double> before = group_bytes();
      sample.lines += simulate(shortest / kBatches);
      const std::vector<double> after = group_bytes();
      sample.relative_error = 0;
      for (std::size_t group = 0; group < errors.size(); ++group) {
        errors[group].add(after[group] - before[group], double(processor_.now() - batch_start));
        sample.relative_error = std::max(sample.relative_error, errors[group].relative());
      }
    } while (double(sample.lines) < (sample.relative_error > tolerance ? longest : shortest));

    sample.duration = processor_.now() - start;
    sample.statistics = processor_.statistics();
    for (std::size_t thread = 0; thread < generators_.size(); ++thread) {
      add_rates(thread, at_start[thread], sample);
    }
  }

  void add_rates(std::size_t thread, const std::vector<std::uint64_t>& at_start, Sample& sample) {
    const double seconds = static_cast<double>(sample.duration) * 1e-12;
    const std::vector<Operation>& operations = workload_[group_of_[thread]].operations;
    const std::vector<std::uint64_t>& bytes = generators_[thread].bytes();
    GroupSample& group = sample.groups[group_of_[thread]];
    group.thread_bytes_per_second.push_back(double(sum(bytes) - sum(at_start)) / seconds);
    group.operations_per_second.resize(operations.size());
    for (std::size_t index = 0; index < operations.size(); ++index) {
      double size = 0;
      for (const Step& step : operations[index].steps) size += static_cast<double>(step.size);
      group.operations_per_second[index] += double(bytes[index] - at_start[index]) / size / seconds;
    }
  }

  /// Simulates at least that many lines, and returns how many.
  std::uint64_t simulate(double length) {
    finish_warming(0);
    const std::uint64_t start = lines();
    std::uint64_t done = 0;
    do {
      if (processor_.now() > kNever / 8) throw Error("the run is too long; lower the precision");
      if (!processor_.run_until(processor_.now() + slice_)) {
        throw std::logic_error("the simulation has stalled; this is a fault in xpsim");
      }
      const std::uint64_t sliced = lines() - start - done;
      done += sliced;
      if (sliced < kSliceLines / 2) slice_ *= 2;
      if (sliced > kSliceLines * 2) slice_ = slice_ / 2 + 1;
      if (++slices_ % kSlicesBetweenPolls == 0 && sampling_.poll) sampling_.poll();
    } while (static_cast<double>(done) < length || done == 0);
    simulated_ += done;
    return done;
  }

  [[nodiscard]] std::uint64_t lines() const {
    std::uint64_t total = 0;
    for (const Generator& generator : generators_) total += generator.lines();
    return total;
  }

  [[nodiscard]] std::vector<double> group_bytes() const {
    std::vector<double> bytes(workload_.size());
    for (std::size_t thread = 0; thread < generators_.size(); ++thread) {
      bytes[group_of_[thread]] += static_cast<double>(sum(generators_[thread].bytes()));
    }
    return bytes;
  }

  const Workload& workload_;
  const Sampling& sampling_;
  std::deque<Generator> generators_;
  std::vector<std::size_t> group_of_;
  Processor processor_;
  Footprint footprint_;
  SteadyHistory history_;
  Random random_;
  Ring<Warming> warmings_;
  Time slice_ = 100 * kNanosecond;
  std::uint64_t slices_ = 0;
  std::uint64_t simulated_ = 0;
};

}  // namespace

Sample sample(const Workload& workload, const Machine& machine, const Sampling& sampling) {
  check(workload, machine);
  return Sampler(workload, machine, sampling).run();
}

}  // namespace xpsim
