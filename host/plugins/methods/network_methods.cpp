// HTTP for plugins, through the client that talks to the providers.
#include "base/cancellation.hpp"
#include "base/text.hpp"
#include "plugins/json_shapes.hpp"
#include "plugins/methods/methods.hpp"
#include "providers/http/http_client.hpp"
#include "providers/http/url.hpp"

namespace piso::plugins {
namespace {

constexpr std::size_t kMaxResponseBytes = 64 << 20;

/// The request only views `body`.
HttpRequest http_request_of(const Call& call, const std::string& body) {
  HttpRequest request{.url = call.required("url")};
  if (origin_of(request.url).empty()) throw Error("{} is not an http(s) address", one_line(request.url, 200));
  request.method = string_field(call.parameters, "method", "GET");
  if (!is_plain_identifier(request.method)) throw Error("{} is no HTTP method", one_line(request.method, 40));
  for (const auto& header : call["headers"].items()) {
    request.headers[to_lower(header.key())] = required_string(call["headers"], header.key());
  }
  if (!body.empty()) request.body = {body};
  request.follows_redirects = false;  // The client's own rule is for providers, and stays with one server.
  return request;
}

/// One `http_request`, with the redirects that it leads to.
class PluginRequest {
 public:
  explicit PluginRequest(const Call& call)
      : call_(call),
        body_(call.text("body")),
        timeout_(duration_field(call.parameters, "timeoutMs")),
        poll_(duration_field(call.parameters, "pollMs")),
        limit_(call.stop, timeout_),
        request_(http_request_of(call, body_)),
        client_(call.runtime.settings()->http_proxy) {}

  Json run() {
    constexpr int kMaxRedirects = 10;
    const bool follows = request_.method == "GET" && bool_field(call_.parameters, "followRedirects", true);
    for (int redirects = 0; redirects <= kMaxRedirects; ++redirects) {
      received_.clear();
      client_.post(request_);
      while (client_.status() == 0) {
        receive();
        if (poll_ && client_.status() == 0 && !pass_on(call_.required("handler"))) return response_with("");
      }
      if (!follows || client_.status() / 100 != 3 || !client_.headers().contains("location")) return read_body();
      const std::string target = resolve_url(request_.url, client_.headers().at("location"));
      if (origin_of(target).empty()) throw Error("{} redirects to no http(s) address", origin_of(request_.url));
      if (origin_of(target) != origin_of(request_.url)) request_.headers.clear();  // They may hold a key.
      request_.url = target;
      client_.cancel();
    }
    throw Error("the server redirects more than {} times", kMaxRedirects);
  }

 private:
  void receive() {
    if (call_.stop.stop_requested()) throw Error("the request was stopped");
    if (limit_.is_requested()) throw Error("the request took longer than {} ms", timeout_.value_or(Millis(0)).count());
    received_ += client_.receive(poll_.value_or(std::chrono::minutes(1)), limit_.token());
    if (received_.size() > kMaxResponseBytes) throw Error("the response is above {} MiB", kMaxResponseBytes >> 20);
  }

  Json read_body() {
    const std::string handler = call_.text("handler");
    for (;; receive()) {
      if (!handler.empty() && !pass_on(handler)) return response_with("");
      if (client_.finished()) return response_with(received_);
    }
  }

  /// Gives the handler what has come. False if it wants no more.
  bool pass_on(const std::string& handler) {
    const std::string piece = client_.finished() ? std::exchange(received_, {}) : take_whole_characters(received_);
    if (piece.empty() && !poll_) return true;
    const Json reply = call_.plugin.invoke({.handler = handler,
                                            .purpose = "an HTTP response",
                                            .input = dump_json(response_with(piece)),
                                            .stop = call_.stop,
                                            .role = HandlerRole::Tool});
    return !bool_field(reply, "done");
  }

  Json response_with(const std::string& body) const {
    return {{"status", client_.status()}, {"headers", client_.headers()}, {"url", request_.url}, {"body", body}};
  }

  const Call& call_;
  const std::string body_;
  const std::optional<Millis> timeout_;
  const std::optional<Millis> poll_;
  const Cancellation limit_;
  HttpRequest request_;
  HttpClient client_;
  std::string received_;
};

Answer send_http_request(const Call& call) { return PluginRequest(call).run(); }

constexpr Method kNetworkMethods[] = {
    {"http_request", send_http_request, "url method headers body timeoutMs followRedirects handler pollMs", kBlocks},
};

}  // namespace

std::span<const Method> network_methods() { return kNetworkMethods; }

}  // namespace piso::plugins
