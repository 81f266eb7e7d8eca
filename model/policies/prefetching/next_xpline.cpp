// Hides the media from a slow scan, and wastes its time on random reads.
#include <algorithm>

#include "xpsim_policy.h"

namespace xpsim {
namespace {

class NextXpLine final : public DimmPrefetcher {
 public:
  explicit NextXpLine(const Setup& setup)
      : degree_(static_cast<std::uint64_t>(setup.get("next_xpline.degree"))),
        xplines_(setup.xplines) {}

  void observe(const DimmRead& read, std::vector<std::uint64_t>& wanted) override {
    if (!read.first) return;
    const std::uint64_t end = std::min(read.xpline + 1 + degree_, xplines_);
    for (std::uint64_t xpline = read.xpline + 1; xpline < end; ++xpline) wanted.push_back(xpline);
  }

 private:
  std::uint64_t degree_;
  std::uint64_t xplines_;
};

XPSIM_POLICY(NextXpLine, "next-xpline",
             "The first read of an XPLine fetches those that follow it on the DIMM.",
             {{"next_xpline.degree", Parameter::Kind::kCount, 1, 1, 64,
               "XPLines that are fetched ahead."}});

}  // namespace
}  // namespace xpsim
