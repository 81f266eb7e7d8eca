// Turns a pointer into an address of the trace. Byte b of the recording's file n is at n TiB + b,
// so addresses do not depend on the process, or on where the file was mapped.
#pragma once

#include <cstdint>

namespace recorder {

struct Location {
  std::uint64_t address;
  std::uint64_t room;  ///< Bytes from here over which addresses run on.
  bool in_file;        ///< If not, the address is the pointer with bit 60 set.
};

Location locate(std::uintptr_t pointer);

/// The program has mapped or unmapped something.
void mappings_changed();

}  // namespace recorder
