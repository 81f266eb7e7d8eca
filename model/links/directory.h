// The coherence directory of one memory: for each line, whether the other socket may have a copy.
// The hardware keeps that bit in the line itself; what this costs is the HomeAgent's business.
#pragma once

#include <cstdint>

#include "kernel/history.h"
#include "kernel/page_map.h"
#include "kernel/sizes.h"

namespace xpsim {

class Directory {
 public:
  void assume(const History& history) { history_ = &history; }

  /// Sets the bit of the request's line, and returns how it was.
  bool exchange(const Request& request, bool far) {
    const std::uint64_t number = request.address / kPageBytes;
    const std::uint64_t line = std::uint64_t{1} << (request.address % kPageBytes / kLineBytes);
    const Page* known = pages_.find(number);
    const bool before = known != nullptr && (known->stored & line) != 0
                            ? (known->far & line) != 0
                            : history_ != nullptr && history_->read_from_afar(request);
    // A history's guess depends on which request asks. The line's state is therefore stored even
    // if it has not changed, so that the next request cannot get another guess.
    if (before != far || history_ != nullptr) {
      Page& page = pages_[number];
      page.stored |= line;
      page.far = far ? page.far | line : page.far & ~line;
    }
    return before;
  }

  [[nodiscard]] std::uint64_t forgotten() const { return pages_.forgotten(); }

 private:
  /// A bit for each line.
  struct Page {
    std::uint64_t stored = 0;  ///< Whether `far` holds the line's state.
    std::uint64_t far = 0;
  };

  const History* history_ = nullptr;
  PageMap<Page> pages_;
};

}  // namespace xpsim
