// The places in a program's code that make accesses. An access in a library of the system counts
// for the line of the program that called it, since that is what its author can change.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "drivers/profile/events.h"

namespace xpsim::profile {

class Sites {
 public:
  struct Site {
    const std::string* text = nullptr;  ///< As the tracer gave it; see TracerSite.
    std::uint32_t size = 0;
    bool own = false;
    std::uint32_t caller = 0;  ///< If not 0, the program's own site that called it.
    // What called_from() last gave for it.
    std::uint32_t last_caller = 0;
    std::uint32_t last_call = 0;
  };

  /// Processes that run the same code share its sites. None has the number 0.
  std::uint32_t declare(std::uint64_t instruction, const TracerSite& site, std::string_view text) {
    const std::string* const name = &*texts_.emplace(text).first;
    const auto [known, fresh] =
        declared_.try_emplace({instruction, site.size, name}, sites_.size());
    if (fresh) sites_.push_back({name, site.size, site.own != 0, 0, 0, known->second});
    return known->second;
  }

  /// The site that stands for a library's site when `caller` has called it.
  std::uint32_t called_from(std::uint32_t site, std::uint32_t caller) {
    if (sites_[site].last_caller == caller) return sites_[site].last_call;
    const auto [known, fresh] =
        calls_.try_emplace((std::uint64_t{caller} << 32U) | site, sites_.size());
    if (fresh) sites_.emplace_back(Site(sites_[site])).caller = caller;
    sites_[site].last_caller = caller;
    return sites_[site].last_call = known->second;
  }

  const Site& operator[](std::uint32_t number) const { return sites_[number]; }

 private:
  std::vector<Site> sites_ = std::vector<Site>(1);
  std::unordered_set<std::string> texts_;
  std::map<std::tuple<std::uint64_t, std::uint32_t, const std::string*>, std::uint32_t> declared_;
  std::unordered_map<std::uint64_t, std::uint32_t> calls_;
};

}  // namespace xpsim::profile
