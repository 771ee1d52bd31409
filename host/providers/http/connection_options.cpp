#include "providers/http/connection_options.hpp"

#include <sys/socket.h>

#include "base/files.hpp"
#include "providers/http/certificates.hpp"
#include "providers/http/libcurl.hpp"

namespace piso {
namespace {

curl_socket_t open_private_socket(void* /*user*/, curlsocktype /*purpose*/, curl_sockaddr* address) {
  return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

void set_proxy(CURL* handle, const std::string& url, std::string proxy) {
  // libcurl reads the other variables itself. It shuns this one for the sake of CGI programs, but pi honours it.
  if (proxy.empty() && url.starts_with("http:") && environment_variable("http_proxy").empty()) {
    proxy = environment_variable("HTTP_PROXY");
  }
  if (!proxy.empty()) libcurl().easy_setopt(handle, CURLOPT_PROXY, proxy.c_str());
  libcurl().easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
}

void set_trusted_authorities(CURL* handle) {
  char* system_folder = nullptr;
  libcurl().easy_getinfo(handle, CURLINFO_CAPATH, &system_folder);
  // The system's folder holds the same certificates as its bundle, which would take 30 ms to parse.
  if (system_folder != nullptr) libcurl().easy_setopt(handle, CURLOPT_CAINFO, nullptr);

  if (std::string pem = named_certificates().pem; !pem.empty()) {
    char* system_bundle = nullptr;  // What is given here takes its place.
    if (system_folder == nullptr) libcurl().easy_getinfo(handle, CURLINFO_CAINFO, &system_bundle);
    if (system_bundle != nullptr) pem += read_file_if_exists(system_bundle, 16 << 20).value_or("");
    curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
    libcurl().easy_setopt(handle, CURLOPT_CAINFO_BLOB, &blob);
    libcurl().easy_setopt(handle, CURLOPT_PROXY_CAINFO_BLOB, &blob);
  }
  if (const std::string folder = environment_variable("SSL_CERT_DIR"); !folder.empty()) {
    libcurl().easy_setopt(handle, CURLOPT_CAPATH, folder.c_str());
    libcurl().easy_setopt(handle, CURLOPT_PROXY_CAPATH, folder.c_str());
  }
}

}  // namespace

void set_connection_options(CURL* handle, const std::string& url, const std::string& proxy) {
  constexpr long kConnectSeconds = 30;
  libcurl().easy_setopt(handle, CURLOPT_URL, url.c_str());
  libcurl().easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  libcurl().easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);  // Or an abort would wait for a name lookup.
  libcurl().easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  libcurl().easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
  libcurl().easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_private_socket);
  set_proxy(handle, url, proxy);
  set_trusted_authorities(handle);
}

}  // namespace piso
