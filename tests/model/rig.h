// What the tests of the model share: a machine with round figures, and a patient client.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "kernel/sizes.h"
#include "xpsim.h"

namespace xpsim::test {

constexpr Command kRead = Command::kRead;
constexpr Command kWrite = Command::kWrite;
constexpr Command kWriteBack = Command::kWriteBack;
constexpr Memory kDram = Memory::kDram;
constexpr Memory kCxl = Memory::kCxl;
constexpr std::uint64_t kXpLine = 256;
constexpr Time kMicrosecond = 1000 * kNanosecond;

using Changes = std::map<std::string, std::string>;
using Times = std::vector<double>;

/// The second changes override the first.
Changes with(Changes changes, const Changes& more);

/// One DIMM with round figures, so that no fit moves what a test expects. A transfer takes 1 ns.
Machine round_machine(const Changes& changes = {});

/// Throws if there is none of that name.
double statistic(const std::vector<Statistic>& statistics, const std::string& name);

inline double nanoseconds(Time time) { return static_cast<double>(time) / kNanosecond; }

/// Offers each source's requests in order, and again when it is told to retry.
class Rig : public Client {
 public:
  struct Completion {
    Request request;
    Time time;
  };

  explicit Rig(const Machine& machine, std::uint64_t seed = 1) : memory(machine, *this, seed) {}
  explicit Rig(const Changes& changes = {}) : Rig(round_machine(changes)) {}

  void offer(const Request& request);
  /// Offers every line of [address, address + size).
  void offer(Command command, std::uint64_t address, std::uint64_t size = kLineBytes,
             std::uint32_t source = 0, Memory where = Memory::kPmem);
  /// Runs until nothing is left. Returns the ns from the call to the last completion.
  double run();
  /// When each request of the source has completed, in ns.
  [[nodiscard]] Times times(std::uint32_t source) const;
  /// The ns that one request takes.
  double time(Command command, std::uint64_t address, Memory where = Memory::kPmem);

  double operator[](const std::string& name) const { return statistic(memory.statistics(), name); }

  void complete(const Request& request) override { done.push_back({request, memory.now()}); }
  void retry(std::uint32_t source) override;

  MemorySystem memory;
  std::vector<Completion> done;
  std::vector<std::uint32_t> retries;

 private:
  void send_waiting(std::uint32_t source);

  std::map<std::uint32_t, std::deque<Request>> waiting_;
};

}  // namespace xpsim::test
