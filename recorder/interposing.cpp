#include "interposing.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace recorder {

void* next_definition(const char* library, const char* name) {
  void* function = dlsym(RTLD_NEXT, name);
  // A plug-in's libraries are not among those that RTLD_NEXT searches.
  if (function == nullptr) {
    if (void* handle = dlopen(library, RTLD_LAZY)) function = dlsym(handle, name);
  }
  if (function == nullptr) {
    dprintf(STDERR_FILENO, "xpsim record: the program calls %s, but %s has none\n", name, library);
    std::abort();
  }
  return function;
}

}  // namespace recorder
