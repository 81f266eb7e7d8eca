// Chooses the kind of link that a machine's parameters describe.
#pragma once

#include <memory>

#include "links/link.h"
#include "machine/parameters.h"

namespace xpsim {

/// It follows the specification's slot rules, unless the parameters describe a flit or headers that
/// the specification does not have.
std::unique_ptr<Link> make_link(EventQueue& events, const CxlParameters& parameters, int lanes,
                                Time latency);

}  // namespace xpsim
