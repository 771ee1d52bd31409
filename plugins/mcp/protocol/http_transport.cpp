// Streamable HTTP. Each message is a POST, whose answer is one JSON text or a stream of events. A stream that is cut
// before its response is taken up again with a GET, which is also how a server with a session sends its own news.
#include <algorithm>

#include "mcp/oauth/credentials.hpp"
#include "mcp/protocol/framing.hpp"
#include "mcp/protocol/transport.hpp"

namespace mcp {
namespace {

using HttpResponse = sdk::NetworkApi::Response;

/// One message's way to its response, over as many HTTP requests as that takes.
struct Exchange {
  Json awaited_id;  ///< Null if no response is due.
  StringMap headers;
  std::stop_token stop;
  Millis poll{100};

  bool is_answered = false;
  std::string last_event_id{};
  Millis retry{1000};
};

bool is_event_stream(const HttpResponse& response) {
  return response.ok() && sdk::to_lower(response.headers["content-type"].string()).starts_with("text/event-stream");
}

Json headers_json(const StringMap& headers) {
  std::vector<Json::Member> members;
  for (const auto& [name, value] : headers) members.emplace_back(name, value);
  return Json::object(members);
}

class HttpTransport final : public Transport {
 public:
  HttpTransport(const Context& context, const ServerConfig& config, std::shared_ptr<Credentials> credentials,
                Receiver receiver)
      : host_(context.host),
        network_(context.host.network()),
        url_(config.url),
        credentials_(std::move(credentials)),
        receiver_(std::move(receiver)) {
    for (const auto& [name, value] : config.headers) own_headers_[name] = expand_value(context, name, value);
  }

  void send(const Outgoing& outgoing, const std::stop_token& stop) override {
    const Json& message = outgoing.message;
    Exchange exchange{message.contains("method") ? message["id"] : Json(), outgoing.headers, stop};
    if (message["method"].string() == "subscriptions/listen") exchange.poll = kIdlePoll;
    const bool had_session = !session().empty();
    HttpResponse response = transfer_signed_in("POST", message.dump(), exchange);
    if (stop.stop_requested()) return;
    if (response.status == 404 && had_session) fail<SessionExpired>("it has ended the session");
    if (!is_event_stream(response)) deliver_body(response, exchange);
    if (exchange.awaited_id.is_null()) return;

    for (int fruitless = 0; !exchange.is_answered && !stop.stop_requested();) {
      const std::string before = exchange.last_event_id;
      if (before.empty() || fruitless == kMaxFruitlessResumes || !is_event_stream(response)) {
        fail("its answer held no response{}", response.body.empty() ? "" : ": " + shown(response.body));
      }
      if (pause_for(exchange.retry, stop)) response = transfer_signed_in("GET", "", exchange);
      fruitless = exchange.last_event_id == before ? fruitless + 1 : 0;
    }
  }

  void listen(const StringMap& headers, const std::stop_token& stop) override {
    Exchange exchange{Json(), headers, stop, kIdlePoll};
    for (int failures = 0; failures < kMaxFruitlessResumes;) {
      try {
        if (!is_event_stream(transfer_signed_in("GET", "", exchange))) return;
        failures = 0;
      } catch (const Unavailable&) {
        ++failures;
      }
      if (!pause_for(std::max(exchange.retry, Millis(1000)), stop)) return;
    }
  }

  void close() override try {
    std::unique_lock lock(mutex_);
    if (session_.empty()) return;
    StringMap headers = session_headers_;
    headers["mcp-session-id"] = std::exchange(session_, {});
    lock.unlock();
    network_.fetch({.url = url_, .method = "DELETE", .headers = headers_json(headers), .timeout = Millis(1000)});
  } catch (const sdk::Error&) {
    // The server lets the session expire.
  }

 private:
  static constexpr int kMaxFruitlessResumes = 5;
  static constexpr Millis kIdlePoll{5000};

  HttpResponse transfer_signed_in(const std::string& method, const std::string& body, Exchange& exchange) {
    const std::string token = credentials_->token();
    HttpResponse response = transfer(method, body, token, exchange);
    if (response.status == 401) {
      if (const auto renewed = credentials_->renew(token, response.headers["www-authenticate"].string())) {
        response = transfer(method, body, *renewed, exchange);
      }
    }
    credentials_->check_refusal(response.status, response.headers["www-authenticate"].string());
    return response;
  }

  /// Delivers events as they come. Any other body is returned.
  HttpResponse transfer(const std::string& method, const std::string& body, const std::string& token,
                        Exchange& exchange) {
    HttpResponse response;
    EventStream events;
    std::exception_ptr fault;  // Thrown from `take`, it would come back as a failure of the network.
    const auto take = [&](const HttpResponse& piece) {
      try {
        if (response.status == 0 && piece.status != 0) {
          response = {piece.status, piece.headers};
          const std::string id = piece.headers["mcp-session-id"].string();
          if (piece.ok() && !id.empty()) set_session(id);
        }
        if (is_event_stream(response)) {
          deliver_events(events, piece.body, exchange);
        } else {
          response.body += piece.body;
          check_message_size(response.body.size());
        }
      } catch (const sdk::Error&) {
        fault = std::current_exception();
      }
      return !fault && !exchange.is_answered && !exchange.stop.stop_requested();
    };
    try {
      network_.stream({.url = url_,
                       .method = method,
                       .headers = headers_json(headers_for(method, token, exchange)),
                       .body = body,
                       .poll = exchange.poll},
                      take);
    } catch (const sdk::Error& error) {
      if (!is_event_stream(response) || exchange.last_event_id.empty()) throw Unavailable(error.what());
    }
    if (fault) std::rethrow_exception(fault);
    return response;
  }

  StringMap headers_for(const std::string& method, const std::string& token, const Exchange& exchange) {
    StringMap headers = own_headers_;
    if (!token.empty()) headers["authorization"] = "Bearer " + token;
    for (const auto& [name, value] : exchange.headers) headers[name] = value;
    if (const std::lock_guard lock(mutex_); !session_.empty()) {
      session_headers_ = headers;
      headers["mcp-session-id"] = session_;
    }
    headers["accept"] = method == "GET" ? "text/event-stream" : "application/json, text/event-stream";
    if (method == "POST") headers["content-type"] = "application/json";
    if (!exchange.last_event_id.empty()) headers["last-event-id"] = exchange.last_event_id;
    return headers;
  }

  void deliver_events(EventStream& events, std::string_view bytes, Exchange& exchange) const {
    for (const std::string& data : events.feed(bytes)) deliver(data, exchange);
    if (!events.last_id().empty()) exchange.last_event_id = events.last_id();
    exchange.retry = events.retry().value_or(exchange.retry);
  }

  void deliver(std::string_view text, Exchange& exchange) const {
    for (Json message : parse_messages(text)) {
      if (!exchange.awaited_id.is_null() && !message.contains("method")) {
        // A server that refuses a request unread cannot name its id.
        if (message["id"].is_null()) message = message.with("id", exchange.awaited_id);
        if (message["id"] == exchange.awaited_id) exchange.is_answered = true;
      }
      receiver_.on_message(message);
    }
  }

  void deliver_body(const HttpResponse& response, Exchange& exchange) const {
    const int status = response.status;
    const auto problem = [&] {
      const std::string detail =
          status / 100 == 3 ? "moved to " + response.headers["location"].string() : response.body;
      return fmt::format("HTTP {}{}{}", status, detail.empty() ? "" : ": ", shown(detail));
    };
    if (status == 408 || status == 429 || (status >= 500 && status != 501)) throw Unavailable(problem());
    if (status != 401 && status != 403) deliver(response.body, exchange);
    if (response.ok() || exchange.is_answered) return;
    if (status == 400) throw BadRequest(problem());
    throw sdk::Error(problem());
  }

  /// False if `stop` came first. It sleeps in the host, so that it also ends with the plugin.
  bool pause_for(Millis duration, const std::stop_token& stop) const {
    constexpr Millis kStep(250);
    for (; duration > Millis(0) && !stop.stop_requested(); duration -= kStep) host_.sleep(std::min(duration, kStep));
    return !stop.stop_requested();
  }

  std::string session() {
    const std::lock_guard lock(mutex_);
    return session_;
  }

  void set_session(const std::string& id) {
    const std::lock_guard lock(mutex_);
    session_ = id;
  }

  const sdk::Host host_;
  const sdk::NetworkApi network_;
  const std::string url_;
  const std::shared_ptr<Credentials> credentials_;
  const Receiver receiver_;
  StringMap own_headers_;
  std::mutex mutex_;
  std::string session_;
  StringMap session_headers_;  ///< The latest, so that ending the session needs no new token.
};

}  // namespace

std::shared_ptr<Transport> make_http_transport(const Context& context, const ServerConfig& config,
                                               std::shared_ptr<Credentials> credentials, Receiver receiver) {
  return std::make_shared<HttpTransport>(context, config, std::move(credentials), std::move(receiver));
}

}  // namespace mcp
