// Objects that are used again and again, so that a request allocates nothing. They never move.
#pragma once

#include <deque>
#include <vector>

namespace xpsim {

template <typename Item>
class Pool {
 public:
  /// The item is as its last user left it.
  Item& take() {
    if (free_.empty()) return all_.emplace_back();
    Item& item = *free_.back();
    free_.pop_back();
    return item;
  }

  void give_back(Item& item) { free_.push_back(&item); }

 private:
  std::deque<Item> all_;
  std::vector<Item*> free_;
};

}  // namespace xpsim
