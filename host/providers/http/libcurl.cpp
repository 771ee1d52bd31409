#include "providers/http/libcurl.hpp"

#include <dlfcn.h>

#include "base/error.hpp"

namespace piso {

void* Libcurl::open() {
  void* library = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) throw Error("cannot load libcurl: {}", dlerror());
  return library;
}

void* Libcurl::find(const char* symbol) const {
  void* function = dlsym(library_, symbol);
  if (function == nullptr) throw Error("libcurl is too old: it lacks {}", symbol);
  return function;
}

const Libcurl& libcurl() {
  static const Libcurl ready = [] {
    const Libcurl loaded;
    if (const CURLcode code = loaded.global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK) {
      throw Error("cannot start libcurl: {}", loaded.easy_strerror(code));
    }
    return loaded;
  }();
  return ready;
}

}  // namespace piso
