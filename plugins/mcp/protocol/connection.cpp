#include "mcp/protocol/connection.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "mcp/protocol/elicitation.hpp"
#include "mcp/protocol/header_parameters.hpp"
#include "mcp/support/url.hpp"

namespace mcp {
namespace {

constexpr std::array<std::string_view, 4> kHandshakeVersions{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};

Json client_info(const Context& context) { return {{"name", "piso"}, {"version", context.info.version}}; }

Json client_capabilities() { return {{"roots", Json::object()}, {"elicitation", {{"form", Json::object()}}}}; }

Json with_stateless_meta(const Context& context, const Json& params) {
  return params.with("_meta", {{"io.modelcontextprotocol/protocolVersion", kStatelessVersion},
                               {"io.modelcontextprotocol/clientInfo", client_info(context)},
                               {"io.modelcontextprotocol/clientCapabilities", client_capabilities()}});
}

bool is_supported(const RpcError& refusal, std::string_view version) {
  return std::ranges::count(refusal.data["supported"].strings(), version) > 0;
}

/// The newest one with a handshake among those that a refusal names; empty if there is none.
std::string_view handshake_version_in(const RpcError& refusal) {
  const auto found = std::ranges::find_if(kHandshakeVersions, [&](auto name) { return is_supported(refusal, name); });
  return found == kHandshakeVersions.end() ? "" : *found;
}

Json answer_server(const Context& context, const std::string& server, const std::string& method, const Json& params) {
  if (method == "ping") return Json::object();
  if (method == "elicitation/create") return elicit(context.host.ui(), server, params);
  if (method != "roots/list") fail("piso does not support {}", shown(method));
  const std::string& folder = context.info.cwd;
  const Json root{{"uri", "file://" + sdk::replace_all(percent_encode(folder), "%2F", "/")},
                  {"name", folder.substr(folder.rfind('/') + 1)}};
  return {{"roots", Json::array({root})}};
}

void append_to_log(const Context& context, const std::string& server, const Json& params) {
  constexpr std::uintmax_t kMaxLogBytes = 5'000'000;
  const std::string file = context.info.agent_dir + "/mcp.log";
  std::error_code failure;
  if (std::filesystem::file_size(file, failure) > kMaxLogBytes && !failure) {
    std::filesystem::rename(file, file + ".1", failure);
  }
  const Json data = params["data"];
  std::ofstream(file, std::ios::app) << fmt::format("[{}] {}: {}\n", server, shown(params["level"].string()),
                                                    sdk::one_line(data.string(data.text()), 4000));
}

}  // namespace

Connection::Connection(const Context& context, const ServerConfig& config, std::shared_ptr<Credentials> credentials,
                       Listeners listeners, const std::stop_token& stop)
    : context_(context), config_(config), credentials_(std::move(credentials)), listeners_(std::move(listeners)) {
  try {
    start_peer();
    negotiate(stop);
    start_listening();
  } catch (const std::exception&) {
    close();
    throw;
  }
}

void Connection::start_peer() {
  const auto on_request = [&context = context_, name = config_.name](const std::string& method, const Json& params) {
    return answer_server(context, name, method, params);
  };
  const auto on_notification = [&context = context_, name = config_.name, changed = listeners_.on_list_changed](
                                   const std::string& method, const Json& params) {
    if (method == "notifications/tools/list_changed" || method == "notifications/prompts/list_changed") changed();
    if (method == "notifications/message") append_to_log(context, name, params);
  };
  peer_ = std::make_shared<Peer>(context_, config_.timeout,
                                 Peer::Handlers{on_request, on_notification, listeners_.on_broken});
  peer_->open([this](Receiver receiver) {
    return config_.is_http() ? make_http_transport(context_, config_, credentials_, std::move(receiver))
                             : start_stdio_transport(context_, config_, std::move(receiver));
  });
}

// ---- Finding a revision. The handshake comes first, since older servers hang on a method that they do not know.

void Connection::negotiate(const std::stop_token& stop) {
  std::exception_ptr first_failure;
  try {
    if (config_.is_stateless) return discover(stop);
    return shake_hands(kHandshakeVersions.front(), stop);
  } catch (const RpcError& refusal) {
    const std::string_view version = handshake_version_in(refusal);
    if (!version.empty()) return shake_hands(version, stop);
    first_failure = std::current_exception();
  } catch (const BadRequest&) {
    first_failure = std::current_exception();
  } catch (const Exited&) {
    first_failure = std::current_exception();
  }
  try {
    if (!config_.is_stateless) {
      if (!peer_->is_open()) start_peer();
      return discover(stop);
    }
  } catch (const NeedsSignIn&) {
    throw;
  } catch (const sdk::Error&) {
    // It is no stateless server either, so the first failure says more.
  }
  std::rethrow_exception(first_failure);
}

void Connection::shake_hands(std::string_view version, const std::stop_token& stop) {
  is_stateless_ = false;
  peer_->set_version({});
  server_info_ = peer_->request(
      "initialize",
      {{"protocolVersion", version}, {"capabilities", client_capabilities()}, {"clientInfo", client_info(context_)}},
      {.stop = stop});
  const std::string agreed = server_info_["protocolVersion"].string();
  if (std::ranges::count(kHandshakeVersions, agreed) == 0) {
    fail("it speaks the revision \"{}\" of the protocol, which piso does not know", shown(agreed));
  }
  peer_->set_version(agreed);
  peer_->notify("notifications/initialized", Json::object(), stop);
}

void Connection::discover(const std::stop_token& stop) {
  is_stateless_ = true;
  peer_->set_version(std::string(kStatelessVersion));
  server_info_ = request("server/discover", Json::object(), {.stop = stop});
}

void Connection::start_listening() const {
  if (!is_stateless_) return context_.workers.start([peer = peer_] { peer->listen(); });
  Json wanted;
  for (const std::string list : {"tools", "prompts"}) {
    if (server_info_["capabilities"][list]["listChanged"].boolean()) wanted = wanted.with(list + "ListChanged", true);
  }
  if (wanted.is_null()) return;
  context_.workers.start([peer = peer_, params = with_stateless_meta(context_, {{"notifications", wanted}})] {
    const std::string method = "subscriptions/listen";
    peer->request(method, params, {.headers = headers_of_request(method, params), .is_endless = true});
  });
}

// ---- Requests

Json Connection::request_once(const std::string& method, const Json& params, RequestOptions options) const {
  if (!is_stateless_) return peer_->request(method, params, options);
  options.headers.merge(headers_of_request(method, params));
  const Json whole = with_stateless_meta(context_, params);
  try {
    return peer_->request(method, whole, options);
  } catch (const RpcError& refusal) {
    // Behind one address there may be servers of different ages.
    if (refusal.code != RpcError::kUnsupportedVersion || !is_supported(refusal, kStatelessVersion)) throw;
    return peer_->request(method, whole, options);
  }
}

Json Connection::request(const std::string& method, const Json& params, const RequestOptions& options) const {
  constexpr int kMaxRounds = 16;
  Json next = params;
  for (int round = 0; round < kMaxRounds; ++round) {
    Json result = request_once(method, next, options);
    if (result["resultType"].string() != "input_required") return result;
    next = result["requestState"].is_null() ? params : params.with("requestState", result["requestState"]);
    for (const auto& [key, wanted] : result["inputRequests"].members()) {
      const Json input = answer_server(context_, config_.name, wanted["method"].string(), wanted["params"]);
      if (options.stop.stop_requested()) fail("the request was stopped");
      next = next.with("inputResponses", next["inputResponses"].with(key, input));
    }
  }
  fail("it asked for more input {} times", kMaxRounds);
}

std::vector<Json> Connection::list(const std::string& method, std::string_view key, const std::stop_token& stop) const {
  constexpr std::size_t kMaxPages = 200;
  constexpr std::size_t kMaxItems = 5000;
  std::vector<Json> items;
  Json params = Json::object();
  for (std::size_t page = 0; page < kMaxPages && items.size() <= kMaxItems; ++page) {
    const Json result = request(method, params, {.stop = stop});
    for (const Json& item : result[key].items()) items.push_back(item);
    if (!result["nextCursor"] && items.size() <= kMaxItems) return items;
    params = params.with("cursor", result["nextCursor"]);
  }
  fail("its list of {} has more than {} pages or {} items", key, kMaxPages, kMaxItems);
}

}  // namespace mcp
