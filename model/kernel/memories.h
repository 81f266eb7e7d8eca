// The memories that requests can name, and what they are called.
#pragma once

#include <array>
#include <cstddef>

#include "xpsim.h"

namespace xpsim {

constexpr std::array kMemories = {Memory::kPmem, Memory::kDram, Memory::kCxl, Memory::kTiered};

/// As users type it.
constexpr const char* key_of(Memory memory) {
  constexpr std::array kKeys = {"pmem", "dram", "cxl", "tiered"};
  return kKeys.at(static_cast<std::size_t>(memory));
}

/// As a sentence has it.
constexpr const char* words_for(Memory memory) {
  constexpr std::array kWords = {"PMem", "DRAM", "CXL memory", "tiered memory"};
  const auto place = static_cast<std::size_t>(memory);
  return place < kWords.size() ? kWords[place] : "such memory";
}

}  // namespace xpsim
