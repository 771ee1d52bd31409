#pragma once

#include <string>

#include <curl/curl.h>

namespace piso {

/// Sets how `handle` reaches `url`: the proxy, the certificates to trust, and the sockets.
/// With no `proxy`, the environment decides.
void set_connection_options(CURL* handle, const std::string& url, const std::string& proxy);

}  // namespace piso
