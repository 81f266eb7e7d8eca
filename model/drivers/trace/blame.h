// Adds up what each place in a program's code costs: the time that threads wait for it, and the
// writes to Optane of the 256 B blocks that it was the last to store to.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "cpu/program.h"
#include "kernel/direct_map.h"

namespace xpsim::trace {

class Blame {
 public:
  struct Cost {
    Time waiting = 0;
    std::uint64_t write_bytes = 0;  ///< By the controllers.
    std::uint64_t media_bytes = 0;
  };

  void waited(std::uint32_t site, Time time) { cost(site).waiting += time; }

  void stored(std::uint32_t site, Address address) {
    if (sets_.empty()) sets_.resize(kSets);
    const std::uint64_t hash = hash_of(address);
    Set& set = sets_[hash % kSets];
    auto* const way = std::find_if(set.begin(), set.end() - 1, Matches{hash});
    std::move_backward(set.begin(), way, way + 1);
    set.front() = {tag_of(hash), site};
  }

  /// Site 0 gets the writes of blocks that were stored to too long ago.
  void written(Address address, std::uint64_t sent, std::uint64_t stored) {
    if (sets_.empty()) return;
    const std::uint64_t hash = hash_of(address);
    const Set& set = sets_[hash % kSets];
    const auto* const way = std::find_if(set.begin(), set.end(), Matches{hash});
    Cost& writer = cost(way == set.end() ? 0 : way->site);
    writer.write_bytes += sent;
    writer.media_bytes += stored;
  }

  void restart() { costs_.clear(); }
  [[nodiscard]] const std::vector<Cost>& costs() const { return costs_; }

 private:
  static constexpr std::uint64_t kBlockBytes = 256;
  /// They remember several times as many blocks as the caches of a socket have lines.
  static constexpr std::size_t kSets = std::size_t{1} << 19U;

  struct Writer {
    std::uint32_t tag = 0;
    std::uint32_t site = 0;
  };
  /// The latest comes first.
  using Set = std::array<Writer, 8>;

  /// Neighbouring blocks get neighbouring sets, so that a stream of stores finds them in the caches
  /// of the computer that runs this.
  static std::uint64_t hash_of(Address address) {
    constexpr std::uint64_t kNeighbours = 256;
    const std::uint64_t block = address / kBlockBytes;
    return scramble(block / kNeighbours) + block % kNeighbours;
  }
  static std::uint32_t tag_of(std::uint64_t hash) { return hash >> 32U; }
  struct Matches {
    bool operator()(const Writer& writer) const { return writer.tag == tag_of(hash); }
    std::uint64_t hash;
  };

  Cost& cost(std::uint32_t site) {
    if (site >= costs_.size()) costs_.resize(site + 1);
    return costs_[site];
  }

  std::vector<Cost> costs_;
  std::vector<Set> sets_;
};

}  // namespace xpsim::trace
