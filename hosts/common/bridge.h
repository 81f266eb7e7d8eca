// Everything that the adapters share: it stands between a host's single port and MemorySystem.
//
// A host offers accesses, and calls run() at next_wake(). In return the bridge promises that
//   - each accepted access completes once, from run() and never from offer();
//   - accesses to the same line complete in the order in which they were accepted;
//   - a refusal is followed by a retry, also from run().
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "common/clock.h"
#include "common/settings.h"
#include "xpsim.h"

namespace xpsim::hosts {

struct Access {
  std::uint64_t address = 0;  ///< Offset into the memory; need not be aligned.
  std::uint32_t bytes = 1;    ///< Every line that these bytes touch is moved whole.
  Command command = Command::kRead;
  std::optional<std::uint64_t> sender;  ///< The host's number for the core, if it gives one.
  /// For a host that ends a flush on acceptance: refuse this line unless it is durable at once.
  bool durable_at_once = false;
};

class Bridge : private Client {
 public:
  using Callback = std::function<void()>;

  /// Throws Error for a bad machine, or a memory or socket that it does not have.
  /// A host that polls needs no `retry`.
  Bridge(const Settings& settings, Clock clock, Callback retry = {});

  /// Throws unless every address below `bytes` can be served.
  void require_size(std::uint64_t bytes) const;

  /// False if refused. `done` may be empty. Throws Error for an address out of range.
  [[nodiscard]] bool offer(Tick now, const Access& access, Callback done = {});

  /// Makes the callbacks that are due. They may call offer(). An early call is harmless.
  void run(Tick now);

  /// When run() next has work; kNoTick unless busy(). Ask again after offer() and run().
  [[nodiscard]] Tick next_wake() const;

  /// Whether a completion or a retry is still owed.
  [[nodiscard]] bool busy() const;

  /// What the access takes in an idle memory, for untimed modes. The model does not move.
  [[nodiscard]] Tick idle_latency(const Access& access) const;

  /// The bridge's counters, named "port.*" and "amplification.*", then the model's.
  [[nodiscard]] std::vector<Statistic> statistics(Tick now);
  void reset_statistics(Tick now);

  /// Writes the file that the setting `perfetto` names, if it names one, with what has been
  /// recorded so far. A host calls it when it ends. Throws Error if it cannot.
  void write_perfetto(Tick now);

  /// Those of the declared default machine, for a host that wants their names in advance.
  [[nodiscard]] static std::vector<Statistic> common_statistics();

 private:
  /// An accepted access, which its lines share.
  struct Transfer {
    Callback done;
    Time accepted = 0;
    std::uint64_t lines_left = 0;
  };
  struct Line {
    std::uint64_t tag = 0;
    std::shared_ptr<Transfer> transfer;
    bool write = false;
    bool finished = false;
  };
  /// A host has one port for all its cores. Lines wait here, so that a source without credits
  /// holds up itself alone, as a core does.
  struct Source {
    std::deque<Request> backlog;
    bool owed_retry = false;
  };
  struct Traffic {
    std::uint64_t lines = 0;
    double latency = 0;
  };
  struct Counters {
    Time since = 0;
    Time last = 0;  ///< Of a completion.
    std::uint64_t accepted = 0;
    std::uint64_t completed = 0;
    std::uint64_t refusals = 0;
    std::uint64_t flushes = 0;
    Traffic reads;
    Traffic writes;
  };

  Bridge(const Machine& machine, Settings settings, Clock clock, Callback retry);

  void complete(const Request& request) override;
  void retry(std::uint32_t source) override;

  void catch_up(Tick now);
  void retire(const Line& line);
  [[nodiscard]] std::uint32_t source_of(const Access& access);
  [[nodiscard]] Request request_for(const Access& access, std::uint64_t line) const;

  Settings settings_;
  Clock clock_;
  Callback retry_host_;
  MemorySystem model_;
  std::uint64_t capacity_;

  std::unordered_map<std::uint64_t, std::uint32_t> source_numbers_;
  std::vector<Source> sources_;
  std::unordered_map<std::uint64_t, std::vector<Line>> open_lines_;  ///< By address, oldest first.
  std::deque<Callback> due_;
  std::uint64_t next_tag_ = 0;
  std::uint32_t retries_owed_ = 0;
  Tick now_ = 0;
  Counters counters_;
};

}  // namespace xpsim::hosts
