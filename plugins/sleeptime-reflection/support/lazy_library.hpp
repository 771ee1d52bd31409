// Linking libgit2 and SQLite would add a third to the time of every start of piso, and most runs need neither.
#pragma once

#include <dlfcn.h>

#include "support/error.hpp"

namespace sleeptime {

inline void* open_library(const char* soname) {
  void* library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) fail("{}", dlerror());
  return library;
}

inline void* find_symbol(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) fail("{}", dlerror());
  return symbol;
}

}  // namespace sleeptime

/// The C function `name`, with the type that its header gives it, from the handle that `library()` returns.
#define LAZY_FUNCTION(library, name)                                                                              \
  ([] {                                                                                                           \
    static const auto function = reinterpret_cast<decltype(&(name))>(::sleeptime::find_symbol(library(), #name)); \
    return function;                                                                                              \
  }())
