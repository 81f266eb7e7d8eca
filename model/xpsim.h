// The public C++ interface of xpsim: load a Machine, build a MemorySystem, send it requests.
// The model is timing only. It stores no data.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace xpsim {

/// Simulated time in picoseconds.
using Time = std::int64_t;
constexpr Time kNanosecond = 1000;
constexpr Time kNever = std::numeric_limits<Time>::max();

/// Every request moves one cache line.
constexpr std::uint64_t kLineBytes = 64;

/// Bad input. The message names the place and the cause, and is fit to show to a user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Catalogue;

/// A value for every parameter.
class Machine {
 public:
  /// The declared defaults.
  Machine();

  /// Reads a shipped machine by name, or a machine file by path. Names are looked up in
  /// `directory`, else in $XPSIM_MACHINES, else in the checkout that this was compiled from.
  static Machine load(const std::string& name_or_path, const std::string& directory = "");
  /// The same with compiled plugins, whose policies and parameters the file may then name.
  static Machine load(const std::string& name_or_path, const std::string& directory,
                      const std::vector<std::string>& plugins);

  /// Makes the policies of a compiled plugin known to this machine and to its later copies.
  void add_plugin(const std::string& path);

  /// Sets a parameter from text with its unit, such as ("pmem.power", "18W").
  void set(const std::string& key, const std::string& value);

  /// The value in the parameter's declared unit; 0 or 1 for a flag, the position for a choice, and
  /// 256 * A + B for the weights A:B.
  [[nodiscard]] double get(const std::string& key) const;

  /// The value as set() reads it.
  [[nodiscard]] std::string text(const std::string& key) const;

  /// Whether the key is not set and so has another's value, as cxl.dram.latency has that of
  /// dram.latency. Setting it to "inherit" makes it so again.
  [[nodiscard]] bool inherits(const std::string& key) const;

  /// Throws if parameters contradict each other. MemorySystem calls it.
  void check() const;

  /// For xpsim's own parts; not part of the public interface.
  [[nodiscard]] const Catalogue& catalogue() const { return *catalogue_; }

 private:
  std::shared_ptr<const Catalogue> catalogue_;
  std::vector<std::optional<double>> values_;  ///< Those that have been set.
};

/// The pages of kTiered lie in DRAM and in CXL memory or PMem. It is volatile.
enum class Memory : std::uint8_t { kPmem, kDram, kCxl, kTiered };

enum class Command : std::uint8_t {
  kRead,
  kWrite,      ///< A whole line that bypassed the caches: a non-temporal store.
  kWriteBack,  ///< A dirty line that a cache evicts or flushes.
};

struct Request {
  std::uint64_t address = 0;  ///< Offset into `memory` of socket `home`; need not be aligned.
  std::uint64_t tag = 0;      ///< The sender's own; returned unchanged.
  std::uint32_t source = 0;   ///< Whose credits it uses: a core or a stream, below kMaxSources.
  Command command = Command::kRead;
  Memory memory = Memory::kPmem;
  std::uint8_t home = 0;    ///< The socket that holds the memory.
  std::uint8_t socket = 0;  ///< The socket that asks.
  /// Accept this write only if it enters the WPQ, and so is durable, at once. Over a link it
  /// cannot. It is then refused but sent on, and accepted when it is offered again after the retry.
  bool durable_at_once = false;
};

constexpr std::uint32_t kMaxSources = 4096;

/// Is called from MemorySystem::advance_to(), never from send(). It may call send().
class Client {
 public:
  virtual ~Client() = default;
  /// A read has its data, or a write is durable. Called once for each accepted request.
  virtual void complete(const Request& request) = 0;
  /// What refused a request of this source has eased. Called once after one or more refusals.
  virtual void retry(std::uint32_t source) = 0;
};

struct Statistic {
  std::string name;
  std::string unit;
  std::string meaning;
  double value = 0;
};

/// Everything behind the last-level cache: links, controllers, Optane DIMMs and DRAM.
class MemorySystem {
 public:
  MemorySystem(const Machine& machine, Client& client, std::uint64_t seed = 1);
  ~MemorySystem();
  MemorySystem(const MemorySystem&) = delete;
  MemorySystem& operator=(const MemorySystem&) = delete;

  /// Offers a request at now(). If it is refused, Client::retry() follows for its source.
  /// Throws Error for an address, memory, socket or source that the machine does not have.
  [[nodiscard]] bool send(const Request& request);

  /// Runs every event up to and including `time`, which becomes now(). Time cannot go back.
  /// With kNever it runs until nothing is left, and now() is the time of the last event.
  void advance_to(Time time);

  [[nodiscard]] Time now() const;
  /// When advance_to() next has work; kNever if there is none.
  [[nodiscard]] Time next_event() const;
  /// Requests accepted but not yet completed.
  [[nodiscard]] std::uint64_t in_flight() const;
  /// Bytes of that memory on one socket; 0 if the machine has none.
  [[nodiscard]] std::uint64_t capacity(Memory memory) const;
  /// What a request takes when nothing else is in flight, for hosts' untimed modes.
  [[nodiscard]] Time idle_latency(const Request& request) const;

  /// The counters since the last reset. Names and their order depend on the machine alone.
  [[nodiscard]] std::vector<Statistic> statistics() const;
  void reset_statistics();

  /// Records the journeys of the requests that are sent from `start` on for `length`, and the
  /// levels of the queues. It changes no result. Throws Error if it has been called before.
  void record_journeys(Time start, Time length);
  /// What has been recorded so far, as JSON that Perfetto opens; empty without record_journeys().
  [[nodiscard]] std::string perfetto_trace() const;

  class Impl;
  /// For xpsim's own cores; not part of the public interface.
  Impl& impl() { return *impl_; }

 private:
  std::unique_ptr<Impl> impl_;
};

}  // namespace xpsim
