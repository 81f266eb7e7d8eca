// A set of small numbers that can be listed, and changed in constant time.
#pragma once

#include <numeric>
#include <vector>

namespace xpsim {

class IndexSet {
 public:
  /// Holds every number below `limit` at first.
  explicit IndexSet(int limit) : members_(limit) {
    std::iota(members_.begin(), members_.end(), 0);
    places_ = members_;
  }

  [[nodiscard]] const std::vector<int>& members() const { return members_; }

  /// The number must be absent.
  void add(int number) {
    places_[number] = static_cast<int>(members_.size());
    members_.push_back(number);
  }

  /// The number must be present. The last member takes its place.
  void remove(int number) {
    places_[members_.back()] = places_[number];
    members_[places_[number]] = members_.back();
    members_.pop_back();
  }

 private:
  std::vector<int> members_;
  std::vector<int> places_;
};

}  // namespace xpsim
