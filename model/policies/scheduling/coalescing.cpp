// Keeps the lines of an XPLine together, so that the DIMM can combine them into one media write.
#include <algorithm>

#include "xpsim_policy.h"

namespace xpsim {
namespace {

class Coalescing final : public Scheduler {
 public:
  explicit Coalescing(const Setup& setup)
      : window_(static_cast<std::size_t>(setup.get("coalescing.window"))),
        xpline_lines_(setup.xpline_lines) {}

  std::size_t pick(WriteQueue& waiting) override {
    const std::size_t sibling = find_sibling(waiting);
    const std::size_t place = sibling == kWait ? 0 : sibling;
    if (!waiting.has_room(place)) return kWait;
    lines_left_ = (sibling == kWait ? xpline_lines_ : lines_left_) - 1;
    last_ = waiting[place];
    searched_ = 0;
    return place;
  }

 private:
  /// A write to the XPLine that was admitted last, or kWait. The count of lines keeps an XPLine
  /// that is written again and again from starving the others.
  std::size_t find_sibling(const WriteQueue& waiting) {
    const std::size_t end = lines_left_ > 0 ? std::min(window_, waiting.size()) : 0;
    for (; searched_ < end; ++searched_) {
      const WaitingWrite write = waiting[searched_];
      if (write.xpline == last_.xpline && write.dimm == last_.dimm) return searched_;
    }
    return kWait;
  }

  std::size_t window_;
  int xpline_lines_;
  int lines_left_ = 0;
  WaitingWrite last_;
  /// No sibling comes before this place. Until a write is picked, new ones only join at the end.
  std::size_t searched_ = 0;
};

XPSIM_POLICY(Coalescing, "coalescing",
             "Admits the oldest write, and right behind it the waiting lines of its XPLine.",
             {{"coalescing.window", Parameter::Kind::kCount, 128, 1, 65536,
               "The oldest writes among which those lines are looked for."}});

}  // namespace
}  // namespace xpsim
