// A limit on the requests in progress. Sources that wait for it take turns, so one with a single
// request does not queue behind all the requests of a busy neighbour.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/report.h"
#include "kernel/ring.h"
#include "xpsim.h"

namespace xpsim {

template <typename Item>
class FairCredits {
 public:
  explicit FairCredits(int limit) : limit_(limit) {}

  /// False if the item has to wait. A later give_back() then returns it.
  bool take(std::uint32_t source, const Item& item, Time now) {
    if (used_.value() < limit_) {
      used_.raise(now);
      return true;
    }
    if (source >= waiting_.size()) waiting_.resize(source + 1);
    if (waiting_[source].empty()) turns_.push(source);
    waiting_[source].push(item);
    return false;
  }

  /// Returns the item that has the credit now, if any waited.
  std::optional<Item> give_back(Time now) {
    if (turns_.empty()) {
      used_.lower(now);
      return std::nullopt;
    }
    const std::uint32_t source = turns_.pop();
    if (waiting_[source].size() > 1) turns_.push(source);
    return waiting_[source].pop();
  }

  /// The integral over time of the share in use.
  [[nodiscard]] Time busy(Time now) const { return used_.integral(now) / limit_; }

 private:
  int limit_;
  Level used_;
  std::vector<Ring<Item>> waiting_;  ///< By source.
  Ring<std::uint32_t> turns_;        ///< The sources that wait.
};

}  // namespace xpsim
