// How much valid data garbage collection finds in the blocks that it erases.
//
// Flash is written as a log, and the oldest block is cleaned first. Wear levelling is taken to be
// free, so data that is never written again stays where it is, and leaves all the spare room to the
// rest. The longer the log takes to come round, the more of a block has been written again since.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernel/habits.h"

namespace xpsim {

/// The share in the steady state, with `spare` bytes of room beyond the data.
inline double valid_share(const std::vector<Habits::Rewriting>& rewritings, double spare) {
  double room = spare;
  double rate = 0;
  for (const Habits::Rewriting& data : rewritings) {
    room += data.bytes;
    rate += data.bytes * data.rate;
  }
  if (rate == 0) return 0;
  // The bytes that enter the log in one round of that length: the new ones, and those it copies.
  const auto logged = [&](double round) {
    double bytes = 0;
    for (const Habits::Rewriting& data : rewritings) {
      const double writes = data.rate * round;
      bytes += data.bytes * (data.in_order ? std::max(writes, 1.0) : writes / -std::expm1(-writes));
    }
    return bytes;
  };
  // `fresh` is the share of the log that is new. A round fills the log exactly.
  double fresh = 1;
  for (int bit = 1; bit < 40 && (bit > 1 || logged(room / rate) > room); ++bit) {
    fresh += std::ldexp(logged(fresh * room / rate) > room ? -1 : 1, -bit);
  }
  return 1 - fresh;
}

}  // namespace xpsim
