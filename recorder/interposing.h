// Finds the functions that the recorder's own stand in front of.
#pragma once

namespace recorder {

/// The definition that the program would have called. It ends the program if there is none.
void* next_definition(const char* library, const char* name);

template <auto kFunction>
auto real(const char* library, const char* name) {
  static const auto kReal = reinterpret_cast<decltype(kFunction)>(next_definition(library, name));
  return kReal;
}

}  // namespace recorder
