// libcurl, loaded at its first use. With the thirty libraries that it needs, linking it would be half of piso's start;
// this way it loads while the session opens, and never for a command that asks no server.
#pragma once

#include <memory>
#include <thread>

#include <curl/curl.h>

namespace piso {

/// `libcurl().easy_init` is `curl_easy_init`.
class Libcurl {
  void* library_ = open();

  static void* open();
  void* find(const char* symbol) const;

 public:
#define PISO_CURL_FUNCTION(name) \
  decltype(&curl_##name) name = reinterpret_cast<decltype(&curl_##name)>(find("curl_" #name))
  PISO_CURL_FUNCTION(easy_cleanup);
  PISO_CURL_FUNCTION(easy_escape);
  PISO_CURL_FUNCTION(easy_getinfo);
  PISO_CURL_FUNCTION(easy_init);
  PISO_CURL_FUNCTION(easy_setopt);
  PISO_CURL_FUNCTION(easy_strerror);
  PISO_CURL_FUNCTION(easy_unescape);
  PISO_CURL_FUNCTION(free);
  PISO_CURL_FUNCTION(getdate);
  PISO_CURL_FUNCTION(global_init);
  PISO_CURL_FUNCTION(multi_add_handle);
  PISO_CURL_FUNCTION(multi_cleanup);
  PISO_CURL_FUNCTION(multi_info_read);
  PISO_CURL_FUNCTION(multi_init);
  PISO_CURL_FUNCTION(multi_perform);
  PISO_CURL_FUNCTION(multi_poll);
  PISO_CURL_FUNCTION(multi_remove_handle);
  PISO_CURL_FUNCTION(multi_wakeup);
  PISO_CURL_FUNCTION(slist_append);
  PISO_CURL_FUNCTION(slist_free_all);
  PISO_CURL_FUNCTION(url);
  PISO_CURL_FUNCTION(url_cleanup);
  PISO_CURL_FUNCTION(url_get);
  PISO_CURL_FUNCTION(url_set);
#undef PISO_CURL_FUNCTION
};

/// Thread-safe. Throws an Error if the library cannot be loaded.
const Libcurl& libcurl();

/// OpenSSL takes as long to set up its algorithms as libcurl takes to load, so this does it on a thread beside that.
/// Call it before `libcurl()`.
[[nodiscard]] std::jthread warm_up_tls();

/// Owns what the function `Release` frees.
template <auto Release>
struct CurlDeleter {
  void operator()(auto* object) const { (libcurl().*Release)(object); }
};
template <typename Object, auto Release>
using CurlPtr = std::unique_ptr<Object, CurlDeleter<Release>>;

}  // namespace piso
