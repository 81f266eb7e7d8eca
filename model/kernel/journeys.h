// Records a stretch of time: the journeys of the requests that begin in it, and the parts' levels.
// It only looks on. It schedules no event and draws no random number, so it changes no result.
//
// A part needs no code for this. The entrance and the Relay begin a leg for each tier and step, and
// the levels are the averages of each part's report(). Packet::reach() names finer legs.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include "kernel/event_queue.h"
#include "kernel/journey.h"
#include "kernel/packet.h"
#include "kernel/report.h"

namespace xpsim {

struct Interval {
  Time start = 0;
  Time length = 0;
};

class Journeys {
 public:
  /// Journeys, legs and changes of a level. The stretch ends early once there are so many.
  static constexpr std::size_t kMostEntries = 250'000;
  static constexpr std::size_t kMostLegs = 64;
  /// The levels are averages over each of so many steps of the stretch.
  static constexpr Time kSteps = 500;

  /// The values of one average of one part, each with the time from which it holds.
  struct Series {
    std::string name;
    std::vector<std::pair<Time, double>> changes;
  };

  /// Throws Error for a stretch that is empty or has begun already.
  Journeys(EventQueue& events, Interval stretch, std::function<Report()> report);
  Journeys(const Journeys&) = delete;  // Packets refer to its journeys.
  Journeys& operator=(const Journeys&) = delete;

  /// The packet is about to enter a tier of that class. `sender` is null for a core or a host.
  [[gnu::cold]] void begin(Packet& packet, const std::type_info& tier,
                           const std::type_info* sender = nullptr);
  /// The same for a packet that a tier sends. It goes on with the journey of the packet that waits
  /// for it. If none does, or that journey is under way in another, it has a journey of its own.
  [[gnu::cold]] void relay(Packet& packet, const Packet* waiting, const std::type_info& tier,
                           const std::type_info& sender);

  /// Whether the stretch is over, and every request of it is answered.
  [[nodiscard]] bool complete() const { return now() >= end_ && under_way_ == 0; }
  [[nodiscard]] Time now() const { return events_.now(); }
  [[nodiscard]] Interval stretch() const { return {start_, end_ - start_}; }
  [[nodiscard]] bool cut_short() const { return cut_; }
  [[nodiscard]] const std::deque<Journey>& all() const { return journeys_; }
  [[nodiscard]] const std::vector<Series>& levels() const { return levels_; }

 private:
  friend struct Journey;

  void look();
  void note_levels();
  void end_if_full();

  EventQueue& events_;
  std::function<Report()> report_;
  Time start_;
  Time end_;
  Time step_;
  bool cut_ = false;
  Alarm<Journeys, &Journeys::look> look_{*this};

  std::deque<Journey> journeys_;
  std::size_t under_way_ = 0;
  std::size_t entries_ = 0;
  Report last_;
  std::vector<Series> levels_;
};

}  // namespace xpsim
