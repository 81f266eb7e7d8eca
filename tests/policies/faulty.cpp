// Policies that do what no policy may.
#include <stdexcept>

#include "xpsim_policy.h"

namespace {

using namespace xpsim;

struct NoSuchEntry : Replacement {
  int victim(const Buffer& /*buffer*/) override { return -1; }
};
XPSIM_POLICY(NoSuchEntry, "no-such-entry", "");

struct AlwaysFirst : Replacement {
  int victim(const Buffer& /*buffer*/) override { return 0; }
};
XPSIM_POLICY(AlwaysFirst, "always-first", "");

struct Throws : Replacement {
  int victim(const Buffer& /*buffer*/) override { throw std::runtime_error("out of ideas"); }
};
XPSIM_POLICY(Throws, "throws", "");

struct Undeclared : AlwaysFirst {
  explicit Undeclared(const Setup& setup) : depth(setup.get("my.depth")) {}
  double depth;
};
XPSIM_POLICY(Undeclared, "undeclared", "");

struct PastTheEnd : Scheduler {
  std::size_t pick(WriteQueue& waiting) override { return waiting.size(); }
};
XPSIM_POLICY(PastTheEnd, "past-the-end", "");

struct Peeks : Scheduler {
  std::size_t pick(WriteQueue& waiting) override { return waiting[waiting.size()].source; }
};
XPSIM_POLICY(Peeks, "peeks", "");

struct Pushy : Scheduler {
  std::size_t pick(WriteQueue& /*waiting*/) override { return 0; }
};
XPSIM_POLICY(Pushy, "pushy", "");

struct Idle : Scheduler {
  std::size_t pick(WriteQueue& /*waiting*/) override { return kWait; }
};
XPSIM_POLICY(Idle, "idle", "");

struct Undecided : MediaScheduler {
  bool writes_next(const MediaQueues& /*waiting*/) override { throw Error("cannot decide"); }
};
XPSIM_POLICY(Undecided, "undecided", "");

struct NoSuchDimm : Mapping {
  [[nodiscard]] int dimm(std::uint64_t /*stripe*/, int position) const override {
    return position + 1;
  }
};
XPSIM_POLICY(NoSuchDimm, "no-such-dimm", "");

struct OneDimm : Mapping {
  [[nodiscard]] int dimm(std::uint64_t /*stripe*/, int /*position*/) const override { return 0; }
};
XPSIM_POLICY(OneDimm, "one-dimm", "");

struct FarOff : DimmPrefetcher {
  void observe(const DimmRead& /*read*/, std::vector<std::uint64_t>& wanted) override {
    wanted.push_back(~std::uint64_t{0});
  }
};
XPSIM_POLICY(FarOff, "far-off", "");

struct NoSuchVictim : TieringPolicy {
  [[nodiscard]] PageScan scan() const override { return {1 << 30, 1'000'000'000 * kNanosecond}; }
  bool promotes(const HintFault& /*fault*/) override { return true; }
  std::size_t victim(const std::vector<ResidentPage>& drawn) override { return drawn.size(); }
};
XPSIM_POLICY(NoSuchVictim, "no-such-victim", "");

struct Restless : NoSuchVictim {
  [[nodiscard]] PageScan scan() const override { return {4096, 0}; }
};
XPSIM_POLICY(Restless, "restless", "");

}  // namespace
