// Everything that the adapters share: it stands between a host's ports and MemorySystem.
//
// A host offers accesses, and calls run() at next_wake(). In return the bridge promises that
//   - each accepted access completes once, from run() and never from offer();
//   - accesses to the same line complete in the order in which they were accepted;
//   - a refusal is followed by a retry, also from run().
#pragma once

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "common/clock.h"
#include "common/settings.h"
#include "kernel/pool.h"
#include "xpsim.h"

namespace xpsim::hosts {

struct Access {
  std::uint64_t address = 0;  ///< Offset into the memory; need not be aligned.
  std::uint32_t bytes = 1;    ///< Every line that these bytes touch is moved whole.
  Command command = Command::kRead;
  std::optional<std::uint64_t> sender;  ///< The host's number for the core, if it gives one.
  /// For a host that ends a flush on acceptance: refuse this line unless it is durable at once.
  bool durable_at_once = false;
  std::size_t port = 0;  ///< The bridge's first, or one from add_port().
};

class Bridge : private Client {
 public:
  using Callback = std::function<void()>;

  /// Throws Error for a bad machine, or a memory or socket that it does not have.
  /// A host that polls needs no `retry`.
  Bridge(const Settings& settings, Clock clock, Callback retry = {});

  /// Adds a port to another memory of the same machine, so that the two contend for its channels
  /// and links, and returns the port's number. Only the settings that are not the machine's count.
  std::size_t add_port(const Settings& settings, Callback retry = {});

  /// Throws unless every address below `bytes` can be served. A port that is added later to the
  /// same memory has its addresses above these.
  void require_size(std::uint64_t bytes, std::size_t port = 0);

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

  /// The port's counters, named "port.*", then "amplification.*" and the model's, which all ports
  /// share.
  [[nodiscard]] std::vector<Statistic> statistics(Tick now, std::size_t port = 0);
  void reset_statistics(Tick now);

  /// Writes the file that the setting `perfetto` names, if it names one, with what has been
  /// recorded so far. A host calls it when it ends. Throws Error if it cannot.
  void write_perfetto(Tick now);

  /// Those of the declared default machine, for a host that wants their names in advance.
  [[nodiscard]] static std::vector<Statistic> common_statistics();

 private:
  /// A line's address has room for its port's number in its low bits, and so has a request's tag.
  static constexpr std::size_t kMostPorts = kLineBytes;

  /// An accepted access, which its lines share.
  struct Transfer {
    Callback done;
    Time accepted = 0;
    std::uint64_t lines_left = 0;
  };
  struct Line {
    std::uint64_t tag = 0;
    Transfer* transfer = nullptr;
    bool write = false;
    bool finished = false;
  };
  /// By address and port, oldest first.
  using OpenLines = std::unordered_map<std::uint64_t, std::vector<Line>>;
  /// A host has one port for all its cores. Lines wait here, so that a source without credits
  /// holds up itself alone, as a core does.
  struct Source {
    std::deque<Request> backlog;
    std::bitset<kMostPorts> owed_retry;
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

  struct Port {
    [[nodiscard]] std::uint64_t room() const { return capacity - std::min(base, capacity); }

    Settings settings;
    Callback retry;
    std::uint64_t capacity = 0;  ///< Of its memory.
    std::uint64_t base = 0;      ///< Where its addresses start in that.
    std::uint64_t size = 0;
    Counters counters = {};
  };

  Bridge(const Machine& machine, const Settings& settings, Clock clock, Callback retry);

  void complete(const Request& request) override;
  void retry(std::uint32_t source) override;

  void catch_up(Tick now);
  std::vector<Line>& lines_at(std::uint64_t place);
  void retire(const Line& line, Counters& counters);
  [[nodiscard]] std::uint32_t source_of(const Access& access);
  [[nodiscard]] Request request_for(const Access& access, std::uint64_t line) const;

  Clock clock_;
  MemorySystem model_;
  std::vector<Port> ports_;

  std::unordered_map<std::uint64_t, std::uint32_t> source_numbers_;
  std::vector<Source> sources_;
  Pool<Transfer> transfers_;
  OpenLines open_lines_;
  /// Entries that have left that map. They are used again, so that an access allocates nothing.
  std::vector<OpenLines::node_type> spare_entries_;
  std::deque<Callback> due_;
  std::uint64_t next_tag_ = 0;
  std::uint32_t retries_owed_ = 0;
  Tick now_ = 0;
};

}  // namespace xpsim::hosts
