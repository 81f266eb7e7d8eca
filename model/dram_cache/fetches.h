// The lines that are on their way into a cache, and the requests that wait for them.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "kernel/event_queue.h"
#include "kernel/tag_index.h"

namespace xpsim {

class Fetches {
 public:
  explicit Fetches(int most) : index_(most), fetches_(most), free_(most) {
    std::iota(free_.begin(), free_.end(), 0);
  }

  [[nodiscard]] bool has(std::uint64_t line) const {
    return index_.find(line) != TagIndex::kAbsent;
  }

  void start(std::uint64_t line, std::uint64_t pieces) {
    index_.insert(free_.back(), line);
    fetches_[free_.back()].missing = pieces;
    free_.pop_back();
  }

  void wait_for(std::uint64_t line, Event& arrival) {
    fetches_[index_.find(line)].waiting.push_back(&arrival);
  }

  /// Returns whether that was the line's last piece, which lets those go on that wait for it.
  bool take_piece(std::uint64_t line, EventQueue& events) {
    const int entry = index_.find(line);
    Fetch& fetch = fetches_[entry];
    if (--fetch.missing > 0) return false;
    for (Event* arrival : fetch.waiting) events.schedule(*arrival, events.now());
    fetch.waiting.clear();
    index_.erase(entry);
    free_.push_back(entry);
    return true;
  }

 private:
  struct Fetch {
    std::uint64_t missing = 0;
    std::vector<Event*> waiting;
  };

  TagIndex index_;
  std::vector<Fetch> fetches_;
  std::vector<int> free_;
};

}  // namespace xpsim
