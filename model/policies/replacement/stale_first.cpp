// A rival explanation of the write collapse, and a hypothesis. A buffer that is under pressure
// stops waiting for the rest of an XPLine.
#include <cmath>

#include "xpsim_policy.h"

namespace xpsim {
namespace {

class StaleFirst final : public Replacement {
 public:
  explicit StaleFirst(const Setup& setup)
      : random_(setup.random),
        patience_(std::llround(setup.get("dimm.write_timeout") * kNanosecond)),
        pressure_(static_cast<std::size_t>(setup.get("dimm.write_pressure"))) {}

  int victim(const Buffer& buffer) override {
    const int drawn = buffer.candidates[random_.below(buffer.candidates.size())];
    if (buffer.unused.empty()) return drawn;
    const BufferEntry& entry = buffer.entries[drawn];
    const bool pressed = buffer.entries.size() - buffer.candidates.size() >= pressure_;
    const bool stale = entry.lines != 0 && buffer.now - entry.used_at > patience_;
    return pressed && stale ? drawn : buffer.unused.back();
  }

 private:
  Random& random_;
  Time patience_;
  std::size_t pressure_;
};

XPSIM_POLICY(
    StaleFirst, "stale-first",
    "Takes an unused entry. Under pressure, it first evicts a random one that has gone stale.",
    {{"dimm.write_timeout", Parameter::Kind::kTime, 500, 0, 1e6,
      "An XPLine that has had no write for this long is stale.", "fitted"},
     {"dimm.write_pressure", Parameter::Kind::kCount, 8, 0, 65536,
      "A buffer is under pressure while this many XPLines are leaving it.", "fitted"}});

}  // namespace
}  // namespace xpsim
