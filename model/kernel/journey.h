// What happened to one request, as a row of legs. Each leg lasts until the next one begins.
#pragma once

#include <typeinfo>
#include <vector>

#include "xpsim.h"

namespace xpsim {

class Journeys;
struct Packet;

struct Journey {
  /// It has a name of its own, that of a part's class, or both.
  struct Leg {
    Time begins;
    const char* name;
    const std::type_info* part;
  };

  /// The leg may begin in the future, since parts book their resources ahead.
  [[gnu::cold]] void add(const Leg& leg);
  /// The packet has been answered. The journey ends with the packet that began it.
  [[gnu::cold]] void leave(const Packet& packet);

  Journeys* record;
  Request request;
  const std::type_info* sender;  ///< The part that made the request; null for a core or a host.
  Time began;
  Time ended = kNever;
  Time mesh = 0;  ///< How much of its end is the way between the core and the controller.
  std::vector<Leg> legs = {};
  /// The request's own packet, and then those that tiers have sent on in its place.
  std::vector<const Packet*> carriers = {};
};

}  // namespace xpsim
