// Where each address of a set of Optane DIMMs lives. Blocks of pmem.interleave bytes are dealt to
// the DIMMs, one for each in every stripe. The mapping policy chooses which DIMM gets which.
#pragma once

#include <bitset>
#include <cstdint>
#include <string>

#include "kernel/chosen.h"
#include "kernel/part.h"
#include "kernel/stripes.h"
#include "machine/parameters.h"

namespace xpsim {

class Interleave final : public Part {
 public:
  using Place = Stripes::Place;

  Interleave(const OptaneMemoryParameters& parameters, const Geometry& geometry, Seed seed)
      : stripes_(parameters.interleave, parameters.dimms),
        capacity_(stripes_.capacity(parameters.dimm_capacity)),
        mapping_(parameters.mapping, geometry, seed),
        checks_stripes_(parameters.mapping.from_plugin) {}

  [[nodiscard]] Place place_of(std::uint64_t address) const {
    const Place in_turn = stripes_.place_of(address);
    const std::uint64_t stripe = stripes_.stripe_of(in_turn);
    if (checks_stripes_) check(stripe);
    return {dimm(stripe, static_cast<int>(in_turn.way)), in_turn.address};
  }

  [[nodiscard]] std::uint64_t address_of(Place place) const {
    const std::uint64_t stripe = stripes_.stripe_of(place);
    // The search starts where the block lies if the DIMMs simply take turns.
    Place in_turn = place;
    do {
      if (dimm(stripe, static_cast<int>(in_turn.way)) == place.way)
        return stripes_.address_of(in_turn);
      in_turn.way = (in_turn.way + 1) % stripes_.ways();
    } while (in_turn.way != place.way);
    mapping_.reject("changed its answer for stripe " + std::to_string(stripe));
  }

  [[nodiscard]] std::uint64_t capacity() const { return capacity_; }

 private:
  [[nodiscard]] std::size_t dimm(std::uint64_t stripe, int position) const {
    const int chosen = mapping_.ask(&Mapping::dimm, stripe, position);
    if (chosen < 0 || chosen >= stripes_.ways()) {
      mapping_.reject("chose DIMM " + std::to_string(chosen) + "; expected 0 to " +
                      std::to_string(stripes_.ways() - 1));
    }
    return chosen;
  }

  /// Two blocks in one place would hit each other's XPLines, and look better than they are. The
  /// tests prove that no shipped mapping does this, so only a plugin's pays for the check.
  void check(std::uint64_t stripe) const {
    std::bitset<64> taken;
    for (int position = 0; position < stripes_.ways(); ++position)
      taken[dimm(stripe, position)] = true;
    if (static_cast<int>(taken.count()) < stripes_.ways()) {
      mapping_.reject("puts two blocks of stripe " + std::to_string(stripe) +
                      " on one DIMM; expected another DIMM for each position");
    }
  }

  Stripes stripes_;
  std::uint64_t capacity_;
  Chosen<Mapping> mapping_;
  bool checks_stripes_;
};

}  // namespace xpsim
