// A state for each 4 KiB page that has been met. It grows with use up to a fixed number of pages,
// and from then on forgets the oldest, so its size does not depend on the memory that it describes.
#pragma once

#include <cstdint>
#include <deque>
#include <utility>

#include "kernel/tag_index.h"

namespace xpsim {

template <typename State>
class PageMap {
 public:
  /// Pages of 1 GiB.
  static constexpr int kMostPages = (1 << 18) - 1;

  /// Null if the page is new or forgotten.
  State* find(std::uint64_t page) {
    const int entry = index_.find(page);
    return entry == TagIndex::kAbsent ? nullptr : &states_[entry];
  }

  /// A page that is new or forgotten starts as State().
  State& operator[](std::uint64_t page) {
    if (State* state = find(page)) return *state;
    if (states_.size() < kMostPages) {
      if (static_cast<int>(states_.size()) == room_) grow();
      index_.insert(static_cast<int>(states_.size()), page);
      return states_.emplace_back();
    }
    const auto oldest = static_cast<int>(forgotten_++ % kMostPages);
    index_.erase(oldest);
    index_.insert(oldest, page);
    return states_[oldest] = State();
  }

  [[nodiscard]] std::uint64_t forgotten() const { return forgotten_; }

 private:
  void grow() {
    TagIndex larger(2 * room_ + 1);
    for (int entry = 0; entry < room_; ++entry) larger.insert(entry, index_.tag(entry));
    index_ = std::move(larger);
    room_ = 2 * room_ + 1;
  }

  int room_ = 1;
  TagIndex index_{room_};
  std::deque<State> states_;
  std::uint64_t forgotten_ = 0;
};

}  // namespace xpsim
