// What FIFO and LRU share: the entries in a line, of which the first goes.
#pragma once

#include <algorithm>
#include <list>
#include <vector>

#include "xpsim_policy.h"

namespace xpsim {

class AgeOrder : public Replacement {
 public:
  explicit AgeOrder(const Setup& setup) {
    for (int entry = 0; entry < setup.entries; ++entry) {
      places_.push_back(order_.insert(order_.end(), entry));
    }
  }

  int victim(const Buffer& buffer) override {
    if (!buffer.unused.empty()) return buffer.unused.back();
    return *std::find_if(order_.begin(), order_.end(),
                         [&](int entry) { return !buffer.entries[entry].leaving; });
  }

 protected:
  void make_youngest(int entry) { order_.splice(order_.end(), order_, places_[entry]); }

 private:
  std::list<int> order_;
  std::vector<std::list<int>::iterator> places_;
};

}  // namespace xpsim
