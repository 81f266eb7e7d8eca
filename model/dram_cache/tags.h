// Which lines a DRAM cache holds. A set's tags are made when it is first met, so the simulator's
// memory does not depend on the cache's size.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>

#include "kernel/habits.h"
#include "kernel/history.h"
#include "kernel/page_map.h"
#include "kernel/part.h"

namespace xpsim {

/// A cache's geometry, and its place in the machine.
struct CacheShape {
  std::uint64_t line;
  int ways;
  std::uint64_t period;  ///< The bytes of one way. Lines this far apart share a set.
  std::uint64_t cached;  ///< The bytes of the memory behind it.
  /// The memory has one in this many blocks of the addresses that requests name.
  std::uint64_t devices;
  Locator locate;  ///< Empty if its addresses are those of the requests.
};

class Tags {
 public:
  struct Outcome {
    bool hit = false;
    bool first_use = false;  ///< Of a line that was prefetched.
    int way = 0;
    bool replaces = false;
    std::optional<std::uint64_t> dirty_victim = {};  ///< Its first address.
  };

  explicit Tags(CacheShape shape) : shape_(std::move(shape)) {}
  Tags(const Tags&) = delete;
  Tags& operator=(const Tags&) = delete;
  virtual ~Tags() = default;

  /// Starts from the steady state of a workload, instead of empty.
  virtual void assume(const Habits& habits) { habits_ = &habits; }
  /// The same for Memory Mode's own organisation. It takes the place of the habits.
  void assume(const History& history) { history_ = &history; }

  /// Finds the request's line, or gives it a way. A prefetch does not count as a use.
  virtual Outcome use(const Request& request, bool prefetch, Time now) = 0;

  /// Groups of sets whose tags were dropped to save memory, and accesses that needed one.
  [[nodiscard]] virtual std::uint64_t forgotten() const = 0;
  [[nodiscard]] std::uint64_t guesses() const { return guesses_; }

 protected:
  /// A line's address divided by the period, plus 1, so that 0 can mean an empty way.
  using Tag = std::uint32_t;
  static constexpr Tag kEmpty = 0;
  static constexpr Tag kDirty = 1U << 31;
  static constexpr Tag kPrefetched = 1U << 30;
  /// The way holds some line from before the run, which need not be the one that the tag names.
  static constexpr Tag kStandIn = 1U << 29;

  [[nodiscard]] Tag tag_of(std::uint64_t address) const {
    return static_cast<Tag>(address / shape_.period) + 1;
  }
  static bool holds(Tag way, Tag tag) { return (way & ~kDirty & ~kPrefetched) == tag; }

  /// Lets the way hold the request's line.
  Outcome enter(Tag& way, int number, const Request& request, bool prefetch) const {
    const Tag tag = tag_of(request.address);
    const Tag dirty = request.command == Command::kRead ? 0 : kDirty;
    if (holds(way, tag)) {
      const bool first_use = !prefetch && (way & kPrefetched) != 0;
      if (!prefetch) way = (way & ~kPrefetched) | dirty;
      return {true, first_use, number};
    }
    const Tag victim = std::exchange(way, tag | (prefetch ? kPrefetched : dirty));
    Outcome outcome{false, false, number, victim != kEmpty};
    if ((victim & kDirty) != 0) {
      outcome.dirty_victim = (victim % kStandIn - 1) * shape_.period +
                             request.address % shape_.period / shape_.line * shape_.line;
    }
    return outcome;
  }

  /// The request's line as the workload knows it.
  [[nodiscard]] Habits::Line line_of(Request request, Retention retention) const {
    request.address -= request.address % shape_.line;
    if (shape_.locate) {
      const Location location = shape_.locate(request.address);
      request.memory = location.memory;
      request.address = location.offset;
    }
    return {request, shape_.line, shape_.period * shape_.devices, retention};
  }

  [[nodiscard]] Tag stand_in(const Habits::Rival& rival, std::uint64_t address) const {
    const std::uint64_t own = address + rival.distance * shape_.period;
    return tag_of(own < shape_.cached ? own : address) | kStandIn | (rival.dirty ? kDirty : 0);
  }

  /// Notes that the group of sets has tags now, and says whether it has had some before.
  bool met_before(std::uint64_t group) {
    auto met = met_[group / kGroupsInRegion][group % kGroupsInRegion];
    const bool before = met;
    met = true;
    return before;
  }

  [[nodiscard]] const CacheShape& shape() const { return shape_; }
  [[nodiscard]] const Habits* habits() const { return habits_; }
  [[nodiscard]] const History* history() const { return history_; }
  void count_guess() { ++guesses_; }

 private:
  static constexpr std::size_t kGroupsInRegion = 1 << 15;

  CacheShape shape_;
  const Habits* habits_ = nullptr;
  const History* history_ = nullptr;
  std::unordered_map<std::uint64_t, std::bitset<kGroupsInRegion>> met_;
  std::uint64_t guesses_ = 0;
};

}  // namespace xpsim
