#include "drivers/trace/address_map.h"

#include <string>
#include <utility>

namespace xpsim::trace {
namespace {

constexpr std::uint64_t kPagesPerFrame = std::uint64_t{1} << (kHugePageBits - kPageBits);

std::uint64_t last_of(const Placement& placement) { return placement.start + (placement.size - 1); }

}  // namespace

PageTable::PageTable(std::uint64_t capacity)
    : owners_(capacity >> kHugePageBits, kFree), free_(owners_.size()) {}

std::optional<PageTable::Translation> PageTable::look_up(std::uint64_t address,
                                                         std::uint64_t preferred) {
  const std::uint64_t page = address >> kHugePageBits;
  if (const auto found = displaced_.find(page); found != displaced_.end()) {
    return Translation{within(found->second, address, kHugePageBits), kHugePageBits};
  }
  const std::uint64_t reserve = std::min(kMaxSmallPages / kPagesPerFrame, owners_.size() / 4);
  const bool stays = page == preferred && owners_[preferred] == kFree;
  if (!small_.empty() || (free_ <= reserve && !stays)) return small_page(address);
  const std::uint64_t frame = owners_[preferred] == kFree ? preferred : free_frame();
  if (frame != preferred) displaced_.emplace(page, frame);
  owners_[frame] = page;
  --free_;
  moved_ += frame != page ? 1 : 0;
  return Translation{within(frame, address, kHugePageBits), kHugePageBits};
}

std::optional<PageTable::Translation> PageTable::small_page(std::uint64_t address) {
  const std::uint64_t page = address >> kPageBits;
  auto found = small_.find(page);
  if (found == small_.end()) {
    const std::uint64_t index = small_owners_.size();
    if (index % kPagesPerFrame == 0) {
      if (free_ == 0) return std::nullopt;
      split_frame_ = free_frame();
      owners_[split_frame_] = kSplit | index;
      --free_;
    }
    small_owners_.push_back(page);
    found = small_.emplace(page, split_frame_ * kPagesPerFrame + index % kPagesPerFrame).first;
  }
  return Translation{within(found->second, address, kPageBits), kPageBits};
}

std::uint64_t PageTable::free_frame() {
  while (owners_[cursor_] != kFree) ++cursor_;
  return cursor_;
}

std::optional<PageTable::Translation> PageTable::original(std::uint64_t offset) const {
  const std::uint64_t frame = offset >> kHugePageBits;
  const std::uint64_t owner = frame < owners_.size() ? owners_[frame] : kFree;
  if (owner == kFree) return std::nullopt;
  if ((owner & kSplit) == 0) return {{within(owner, offset, kHugePageBits), kHugePageBits}};
  const std::uint64_t index = (owner & ~kSplit) + (offset >> kPageBits) % kPagesPerFrame;
  if (index >= small_owners_.size()) return std::nullopt;
  return {{within(small_owners_[index], offset, kPageBits), kPageBits}};
}

AddressMap::AddressMap(Layout layout, const MemorySystem& memory)
    : layout_(std::move(layout)), memory_(memory) {
  auto& placements = layout_.placements;
  if (placements.size() > kMaxPlacements) throw Error("more placements than the limit of 4096");
  std::sort(placements.begin(), placements.end(),
            [](const Placement& a, const Placement& b) { return a.start < b.start; });
  for (std::size_t i = 0; i < placements.size(); ++i) {
    const std::string name = "the placement at " + hex(placements[i].start);
    if (placements[i].size == 0 || last_of(placements[i]) < placements[i].start) {
      throw Error(name + " is empty or ends beyond 64 bits");
    }
    if (i > 0 && placements[i].start <= last_of(placements[i - 1])) {
      throw Error(name + " overlaps that at " + hex(placements[i - 1].start));
    }
  }
}

void AddressMap::enter(std::uint64_t address) {
  const auto& placements = layout_.placements;
  const auto above = std::partition_point(placements.begin(), placements.end(),
                                          [&](const Placement& p) { return p.start <= address; });
  region_.start = 0;
  region_.last = above == placements.end() ? ~std::uint64_t{0} : above->start - 1;
  region_.base = address_of(layout_.memory, layout_.socket, 0);
  if (above != placements.begin()) {
    const Placement& below = *std::prev(above);
    if (address <= last_of(below)) {
      region_ = {below.start, last_of(below), address_of(below.memory, below.socket, 0)};
    } else {
      region_.start = last_of(below) + 1;
    }
  }
  std::optional<PageTable>& table = tables_.at(region_.base >> kOffsetBits);
  if (!table) {
    const std::uint64_t capacity = memory_.capacity(memory_of(region_.base));
    if (capacity >> kHugePageBits == 0) {
      throw Error("address " + hex(address) + " is placed in " + key_of(memory_of(region_.base)) +
                  " memory, and this machine has none; choose another memory or machine");
    }
    if (!layout_.wrap) table.emplace(capacity);
  }
  region_.pages = table ? &*table : nullptr;
}

std::optional<PageTable::Translation> AddressMap::wrap(std::uint64_t address) {
  const std::uint64_t size = memory_.capacity(memory_of(region_.base)) >> kPageBits << kPageBits;
  wrapped_ = wrapped_ || address >= size;
  return PageTable::Translation{address % size, kPageBits};
}

Error AddressMap::full(std::uint64_t address) const {
  const Memory memory = memory_of(region_.base);
  return Error{"no room for address " + hex(address) + ": the trace touches more pages than fit " +
               std::to_string(memory_.capacity(memory) >> 20U) + " MiB of " + key_of(memory) +
               " memory; choose a larger machine, or let addresses wrap around with --wrap"};
}

AddressMap::Piece AddressMap::original(Address address) const {
  const std::optional<PageTable>& table = tables_.at(address >> kOffsetBits);
  const auto page = table ? table->original(offset_of(address))
                          : PageTable::Translation{offset_of(address), kHugePageBits};
  if (!page) return {0, 0};
  const std::uint64_t size = std::uint64_t{1} << page->page_bits;
  return {page->offset, size - page->offset % size};
}

std::uint64_t AddressMap::moved_pages() const {
  std::uint64_t pages = 0;
  for (const auto& table : tables_) pages += table ? table->moved_pages() : 0;
  return pages;
}

std::uint64_t AddressMap::small_pages() const {
  std::uint64_t pages = 0;
  for (const auto& table : tables_) pages += table ? table->small_pages() : 0;
  return pages;
}

}  // namespace xpsim::trace
