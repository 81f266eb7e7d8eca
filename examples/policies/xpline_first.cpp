// A write scheduler that finishes one XPLine on each DIMM before it starts another. Its lines then
// reach the write buffer together, which removes most of the write collapse:
//
//   xpsim sweep --op ntstore --fence none --threads 16 --set pmem.dimms=1 --plugin THIS_FILE
//               --set controller.scheduler=overtaking,xpline-first
#include "xpsim_policy.h"

class XplineFirst : public xpsim::Scheduler {
 public:
  explicit XplineFirst(const xpsim::Setup& setup)
      : longest_run_(static_cast<int>(setup.get("xpline_first.run"))), runs_(setup.dimms) {}

  std::size_t pick(xpsim::WriteQueue& waiting) override {
    std::size_t oldest = kWait;
    for (std::size_t place = 0; place < waiting.size(); ++place) {
      if (!waiting.has_room(place)) continue;
      const xpsim::WaitingWrite write = waiting[place];
      Run& run = runs_[write.dimm];
      if (write.xpline == run.xpline && run.lines < longest_run_) {
        ++run.lines;
        return place;
      }
      if (oldest == kWait) oldest = place;
    }
    if (oldest != kWait) runs_[waiting[oldest].dimm] = {waiting[oldest].xpline, 1};
    return oldest;
  }

 private:
  /// The XPLine that a DIMM was given last, and how many of its lines in a row.
  struct Run {
    std::uint64_t xpline = 0;
    int lines = 0;
  };

  int longest_run_;
  std::vector<Run> runs_;
};

XPSIM_POLICY(XplineFirst, "xpline-first", "Finishes an XPLine before it starts the next.",
             {{"xpline_first.run", xpsim::Parameter::Kind::kCount, 4, 1, 64,
               "Lines of one XPLine that may overtake older writes in a row."}});
