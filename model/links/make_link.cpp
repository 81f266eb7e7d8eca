#include "links/make_link.h"

#include <cmath>

#include "links/flit_packer.h"
#include "links/wire.h"

namespace xpsim {
namespace {

/// Flits of the user's own have no slot rules, so headers and data fill them without gaps.
class GaplessLink final : public Link {
 public:
  GaplessLink(EventQueue& events, const CxlParameters& parameters, double rate, Time latency)
      : events_(events),
        requests_(rate, parameters.request_header, parameters.request_header, latency),
        answers_(rate, parameters.response_header, parameters.response_header, latency) {}

  void send(Message message, Event& arrival) override {
    Wire& wire = message <= Message::kWrite ? requests_ : answers_;
    events_.schedule(arrival, wire.send(events_.now(), carries_line(message)));
  }
  [[nodiscard]] Time idle_latency(Message message) const override {
    return (message <= Message::kWrite ? requests_ : answers_).idle_latency(carries_line(message));
  }
  [[nodiscard]] Time busy(Time now) const override {
    return requests_.busy(now) + answers_.busy(now);
  }

 private:
  EventQueue& events_;
  // A direction uses only one of them.
  Wire requests_;
  Wire answers_;
};

}  // namespace

std::unique_ptr<Link> make_link(EventQueue& events, const CxlParameters& parameters, int lanes,
                                Time latency) {
  const double raw = lanes * parameters.rate / 8 * parameters.coding;
  const auto flit = static_cast<double>(parameters.flit);
  const bool specified = (parameters.flit == 68 || parameters.flit == 256) &&
                         parameters.flit_framing == 4 && parameters.request_header == 16 &&
                         parameters.response_header == 8;
  if (!specified) {
    const auto payload = static_cast<double>(parameters.flit - parameters.flit_framing);
    return std::make_unique<GaplessLink>(events, parameters, raw * payload / flit, latency);
  }
  const FlitFormat format = parameters.flit == 68
                                ? FlitFormat::of_68_bytes()
                                : FlitFormat::of_256_bytes(parameters.latency_optimised);
  return std::make_unique<FlitPacker>(events, format, std::llround(flit / raw * kNanosecond),
                                      latency);
}

}  // namespace xpsim
