// The content-addressed look-up of a small buffer: which of its entries holds this tag?
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/ring.h"
#include "xpsim_policy.h"

namespace xpsim {

class TagIndex {
 public:
  static constexpr int kAbsent = -1;

  explicit TagIndex(int entries)
      : heads_(power_of_two_above(4 * static_cast<std::size_t>(entries)), kAbsent),
        links_(entries) {}

  [[nodiscard]] int find(std::uint64_t tag) const {
    int entry = heads_[bucket(tag)];
    while (entry != kAbsent && links_[entry].tag != tag) entry = links_[entry].next;
    return entry;
  }

  void insert(int entry, std::uint64_t tag) {
    int& head = heads_[bucket(tag)];
    links_[entry] = {tag, head, true};
    head = entry;
  }

  /// Does nothing to an entry without a tag.
  void erase(int entry) {
    if (!links_[entry].used) return;
    int* link = &heads_[bucket(links_[entry].tag)];
    while (*link != entry) link = &links_[*link].next;
    *link = links_[entry].next;
    links_[entry].used = false;
  }

  /// The tag that the entry has, or had last.
  [[nodiscard]] std::uint64_t tag(int entry) const { return links_[entry].tag; }

 private:
  struct Link {
    std::uint64_t tag = 0;
    int next = kAbsent;
    bool used = false;
  };

  [[nodiscard]] std::size_t bucket(std::uint64_t tag) const {
    return scale(tag * kGoldenRatio, heads_.size());
  }

  std::vector<int> heads_;
  std::vector<Link> links_;
};

}  // namespace xpsim
