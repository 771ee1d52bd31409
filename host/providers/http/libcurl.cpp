#include "providers/http/libcurl.hpp"

#include <cstdint>

#include <dlfcn.h>

#include "base/error.hpp"

namespace piso {
namespace {

/// Null if it is not there, as where libcurl was built with another TLS library.
void* load_openssl() {
  constexpr std::uint64_t kNoCleanUpAtExit = 0x80000;  // OPENSSL_INIT_NO_ATEXIT. It would only delay the exit.
  void* library = dlopen("libssl.so.3", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  const auto initialize = reinterpret_cast<int (*)(std::uint64_t, const void*)>(dlsym(library, "OPENSSL_init_crypto"));
  initialize(kNoCleanUpAtExit, nullptr);
  return library;
}

}  // namespace

void* Libcurl::open() {
  load_openssl();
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

std::jthread warm_up_tls() {
  void* library = load_openssl();
  if (library == nullptr) return {};
  const auto client_method = reinterpret_cast<const void* (*)()>(dlsym(library, "TLS_client_method"));
  const auto new_context = reinterpret_cast<void* (*)(const void*)>(dlsym(library, "SSL_CTX_new"));
  const auto free_context = reinterpret_cast<void (*)(void*)>(dlsym(library, "SSL_CTX_free"));
  return std::jthread([=] { free_context(new_context(client_method())); });
}

}  // namespace piso
