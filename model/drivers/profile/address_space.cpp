#include "drivers/profile/address_space.h"

#include <algorithm>

#include "drivers/trace/record.h"

namespace xpsim::profile {

std::uint64_t Files::number(const TracerMapping& mapping, std::string_view name) {
  const auto [known, fresh] = numbers_.try_emplace({mapping.device, mapping.inode}, names_.size());
  if (fresh) names_.emplace_back(name);
  if (names_.size() + kFirstFile > trace::kMaxPlacements) {
    throw Error("the program maps more files than the limit of 4093");
  }
  if (mapping.offset + mapping.size > std::uint64_t{1} << kFileBits) {
    throw Error(std::string(name) + ": mapped beyond the limit of 1 TiB");
  }
  return known->second;
}

// After 8,192 processes, their numbers come round again.
AddressSpace::AddressSpace(std::uint64_t process)
    : process_(process % (std::uint64_t{1} << (kKindBits - kProcessBits))),
      regions_{{0, own(kAreaHeap)}} {}

AddressSpace::AddressSpace(const AddressSpace& parent, std::uint64_t process)
    : AddressSpace(process) {
  for (const auto& [start, region] : parent.regions_) {
    const bool shared = region.area == kAreaFile || region.area == kAreaShared;
    regions_[start] = shared ? region : own(region.area);
  }
}

void AddressSpace::map(std::uint64_t start, const TracerMapping& mapping, std::string_view name,
                       Files& files) {
  const auto area = static_cast<TracerArea>(mapping.area);
  Region region = own(area);
  if (area == kAreaFile) {
    region.shift = (files.number(mapping, name) << kFileBits) + mapping.offset - start;
  } else if (area == kAreaFixed) {
    region = own(region_at(start).area == kAreaStatic ? kAreaStatic : kAreaHeap);
  } else if (area == kAreaMoved) {
    region = region_at(mapping.offset);
    if (region.area == kAreaFile) region.shift += mapping.offset - start;
  }
  const std::uint64_t end = start + mapping.size;
  const Region after = region_at(end);
  regions_.erase(regions_.lower_bound(start), regions_.upper_bound(end));
  regions_[start] = region;
  regions_[end] = after;
  std::fill(recent_.begin(), recent_.end(), Recent{});
}

AddressSpace::Region AddressSpace::own(TracerArea area) const {
  const std::uint64_t kind = area > kAreaStack ? kAreaHeap : area;
  return {area, (kind << kKindBits) | (process_ << kProcessBits)};
}

const AddressSpace::Region& AddressSpace::region_at(std::uint64_t address) const {
  return std::prev(regions_.upper_bound(address))->second;
}

}  // namespace xpsim::profile
