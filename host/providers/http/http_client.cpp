#include "providers/http/http_client.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "providers/failure.hpp"
#include "providers/http/connection_options.hpp"
#include "providers/http/libcurl.hpp"
#include "providers/http/url.hpp"

namespace piso {
namespace {

constexpr long kUploadBufferBytes = 256 << 10;
constexpr long kDownloadBufferBytes = 64 << 10;
constexpr std::size_t kMaxHeaderBytes = 256 << 10;
constexpr int kMaxRedirects = 5;
constexpr Millis kDrainTime{50};  ///< For the end of a released response; a new connection would cost more.

using HeaderList = CurlPtr<curl_slist, &Libcurl::slist_free_all>;

HeaderList header_list(const HttpHeaders& headers) {
  HeaderList list(libcurl().slist_append(nullptr, "Expect:"));  // Or a large body waits for a 100 Continue.
  for (const auto& [name, value] : headers) {
    // libcurl leaves out a header with no value. One that is a single space goes out empty.
    const std::string line = value == " " ? name + ';' : fmt::format("{}: {}", name, trim(value));
    if (line.find_first_of("\r\n") != std::string::npos) {
      throw ProviderFailure(Remedy::None, fmt::format("the header \"{}\" has a line break in it", one_line(name, 60)));
    }
    list.reset(libcurl().slist_append(list.release(), line.c_str()));
  }
  return list;
}

ProviderFailure transport_failure(CURLcode code, std::string_view detail, const std::string& url) {
  const bool distrusted = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
  const bool lasting = distrusted || code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT;
  const std::string_view cause = code == CURLE_PARTIAL_FILE ? "it closed in the middle of the reply"
                                 : detail.empty()           ? libcurl().easy_strerror(code)
                                                            : detail;
  return {lasting ? Remedy::None : Remedy::Retry,
          fmt::format("the connection to {} failed: {}{}", origin_of(url), one_line(cause, CURL_ERROR_SIZE),
                      distrusted ? " (SSL_CERT_FILE names the file of a private CA)" : "")};
}

}  // namespace

/// libcurl's handles and the state of the exchange that they are in.
class HttpClient::Transfer {
 public:
  explicit Transfer(std::string proxy) : proxy_(std::move(proxy)) {}
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { detach(); }

  void post(HttpRequest request) {
    if (origin_of(request.url).empty()) throw ProviderFailure(Remedy::None, "its baseUrl is not an http(s) address");
    drain_released_response();
    request_ = std::move(request);
    if (request_.body.empty()) request_.body = {""};  // No pieces at all mean that the body has been released.
    redirects_ = 0;
    start();
  }

  std::string_view receive(Millis timeout, const std::stop_token& stop) {
    response.body.clear();
    if (!response.result) {
      const std::stop_callback wake(stop, [this] { libcurl().multi_wakeup(multi_.get()); });
      advance(timeout);
    }
    if (!response.body.empty() || !response.result) return response.body;
    if (*response.result != CURLE_OK) throw transport_failure(*response.result, error_.data(), request_.url);
    if (response.is_redirect) follow_redirect();
    return {};
  }

  void forget_body() { request_.body.clear(); }

  void detach() {
    if (std::exchange(attached_, false)) libcurl().multi_remove_handle(multi_.get(), easy_.get());
  }

  struct Response {
    int status = 0;
    bool is_redirect = false;
    HttpHeaders headers;
    std::size_t header_bytes = 0;
    std::string body;
    std::optional<CURLcode> result;
  } response;
  std::size_t sent = 0;

 private:
  void start() {
    detach();
    response = {};
    sent = 0;
    error_.front() = '\0';
    header_list_ = header_list(request_.headers);
    curl_off_t size = 0;
    for (const std::string_view piece : request_.body) size += static_cast<curl_off_t>(piece.size());

    CURL* handle = easy_.get();
    set_connection_options(handle, request_.url, proxy_);
    libcurl().easy_setopt(handle, size > 0 || request_.method == "POST" ? CURLOPT_POST : CURLOPT_HTTPGET, 1L);
    libcurl().easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    libcurl().easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, size);
    libcurl().easy_setopt(handle, CURLOPT_HTTPHEADER, header_list_.get());
    libcurl().easy_setopt(handle, CURLOPT_ERRORBUFFER, error_.data());
    libcurl().easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, kUploadBufferBytes);
    libcurl().easy_setopt(handle, CURLOPT_BUFFERSIZE, kDownloadBufferBytes);
    libcurl().easy_setopt(handle, CURLOPT_READFUNCTION, on_read);
    libcurl().easy_setopt(handle, CURLOPT_SEEKFUNCTION, on_seek);
    libcurl().easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    libcurl().easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_write);
    for (const CURLoption option : {CURLOPT_READDATA, CURLOPT_SEEKDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA}) {
      libcurl().easy_setopt(handle, option, this);
    }
    libcurl().multi_add_handle(multi_.get(), handle);
    attached_ = true;
  }

  void advance(Millis timeout) {
    int count = 0;
    libcurl().multi_poll(multi_.get(), nullptr, 0, static_cast<int>(timeout.count()), nullptr);
    libcurl().multi_perform(multi_.get(), &count);
    if (const CURLMsg* done = libcurl().multi_info_read(multi_.get(), &count)) response.result = done->data.result;
  }

  void drain_released_response() {
    const auto deadline = SteadyClock::now() + kDrainTime;
    while (attached_ && !response.result && SteadyClock::now() < deadline) {
      response.body.clear();
      advance(kDrainTime);
    }
  }

  void follow_redirect() {
    char* location = nullptr;
    libcurl().easy_getinfo(easy_.get(), CURLINFO_REDIRECT_URL, &location);
    const std::string target = location != nullptr ? location : "";
    if (origin_of(target) != origin_of(request_.url)) {
      throw ProviderFailure(Remedy::None,
                            fmt::format("{} redirects to another server ({}); if you trust that one, make "
                                        "it the baseUrl",
                                        origin_of(request_.url), origin_of(target)));
    }
    if (++redirects_ > kMaxRedirects) throw ProviderFailure(Remedy::None, "the server redirects without end");
    request_.url = target;
    start();
  }

  void read_header(std::string_view line) {
    if (line.starts_with("HTTP/")) {
      response.headers.clear();  // Those of an interim response.
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      response.headers[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
    } else if (line.empty()) {
      long code = 0;
      libcurl().easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &code);
      response.is_redirect = request_.follows_redirects && code / 100 == 3 && response.headers.contains("location");
      if (code >= 200 && !response.is_redirect) response.status = static_cast<int>(code);
    }
  }

  static std::size_t on_read(char* buffer, std::size_t /*one*/, std::size_t capacity, void* user) {
    auto& self = *static_cast<Transfer*>(user);
    if (self.request_.body.empty()) return CURL_READFUNC_ABORT;
    std::size_t skip = self.sent;
    std::size_t filled = 0;
    for (const std::string_view piece : self.request_.body) {
      const std::size_t skipped = std::min(skip, piece.size());
      skip -= skipped;
      filled += piece.copy(buffer + filled, capacity - filled, skipped);
    }
    self.sent += filled;
    return filled;
  }

  /// libcurl sends the body again when a kept connection turns out to be dead.
  static int on_seek(void* user, curl_off_t offset, int /*from_start*/) {
    static_cast<Transfer*>(user)->sent = static_cast<std::size_t>(offset);
    return CURL_SEEKFUNC_OK;
  }

  static std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t size, void* user) {
    auto& self = *static_cast<Transfer*>(user);
    self.response.header_bytes += size;
    if (self.response.header_bytes > kMaxHeaderBytes) return CURL_WRITEFUNC_ERROR;
    self.read_header(trim({bytes, size}));
    return size;
  }

  static std::size_t on_write(char* bytes, std::size_t /*one*/, std::size_t size, void* user) {
    auto& self = *static_cast<Transfer*>(user);
    if (!self.response.is_redirect) self.response.body.append(bytes, size);
    return size;
  }

  std::string proxy_;
  HttpRequest request_;
  HeaderList header_list_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  int redirects_ = 0;
  bool attached_ = false;
  CurlPtr<CURLM, &Libcurl::multi_cleanup> multi_{libcurl().multi_init()};
  CurlPtr<CURL, &Libcurl::easy_cleanup> easy_{libcurl().easy_init()};
};

HttpClient::HttpClient(std::string proxy) : transfer_(std::make_unique<Transfer>(std::move(proxy))) {}
HttpClient::~HttpClient() = default;

void HttpClient::post(HttpRequest request) { transfer_->post(std::move(request)); }

std::string_view HttpClient::receive(Millis timeout, const std::stop_token& stop) {
  return transfer_->receive(timeout, stop);
}

int HttpClient::status() const { return transfer_->response.status; }
const HttpHeaders& HttpClient::headers() const { return transfer_->response.headers; }
std::size_t HttpClient::bytes_sent() const { return transfer_->sent; }
bool HttpClient::finished() const { return transfer_->response.result == CURLE_OK && status() != 0; }

void HttpClient::release() { transfer_->forget_body(); }
void HttpClient::cancel() { transfer_->detach(); }

}  // namespace piso
