#include <array>

#include "base/text.hpp"
#include "core/event_json.hpp"
#include "core/message_json.hpp"
#include "frontends/rpc/handlers.hpp"
#include "frontends/rpc/tree_json.hpp"
#include "session/html_export.hpp"
#include "session/session_stats.hpp"

namespace piso::rpc {
namespace {

Path path_from(const Runtime& runtime, const std::string& typed) {
  return typed.empty() ? Path() : resolve_path(typed, runtime.workspace().cwd);
}

std::string leaf_json(const Session& session) { return dump_json(id_or_null(session.leaf_id())); }

void new_session(Runtime& runtime, Call& call) {
  call.succeed({{"cancelled", !runtime.new_session(path_from(runtime, call.optional_text("parentSession")))}});
}

void switch_session(Runtime& runtime, Call& call) {
  call.succeed({{"cancelled", !runtime.switch_session(path_from(runtime, call.text("sessionPath")))}});
}

void fork_session(Runtime& runtime, Call& call) {
  const auto text = runtime.fork_before(call.text("entryId"));
  call.succeed(text ? Json{{"text", text->str()}, {"cancelled", false}} : Json{{"cancelled", true}});
}

void clone_session(Runtime& runtime, Call& call) { call.succeed({{"cancelled", !runtime.clone()}}); }

void compact(Runtime& runtime, Call& call) {
  call.succeed(to_json(runtime.compact(call.optional_text("customInstructions"))));
}

void set_session_name(Runtime& runtime, Call& call) {
  const std::string name(trim(call.text("name")));
  if (name.empty()) throw Error("Session name cannot be empty");
  runtime.set_session_name(name);
}

void export_session(Runtime& runtime, Call& call) {
  const Path file = path_from(runtime, call.optional_text("outputPath"));
  call.succeed({{"path", export_html(*runtime.session(), file, runtime.workspace().cwd).native()}});
}

void get_messages(Runtime& runtime, Call& call) {
  call.succeed({{"messages", to_json(runtime.session()->messages())}});
}

void get_last_assistant_text(Runtime& runtime, Call& call) {
  const Messages messages = runtime.session()->messages();
  std::string text;
  for (auto message = messages.rbegin(); message != messages.rend(); ++message) {
    const auto* reply = (*message)->as<AssistantMessage>();
    if (reply == nullptr) continue;
    text = std::string(trim(text_of(reply->content)));
    if (!text.empty() || reply->stop_reason == StopReason::Stop) break;
  }
  call.succeed({{"text", text.empty() ? Json() : Json(text)}});
}

void get_fork_messages(Runtime& runtime, Call& call) {
  Json messages = Json::array();
  for (const Entry& entry : runtime.session()->entries()) {
    const auto* user = entry.message ? entry.message->as<UserMessage>() : nullptr;
    const std::string text = user != nullptr ? text_of(user->content) : std::string();
    if (!text.empty()) messages.push_back({{"entryId", entry.id}, {"text", text}});
  }
  call.succeed({{"messages", std::move(messages)}});
}

void get_entries(Runtime& runtime, Call& call) {
  const auto session = runtime.session();
  const std::string leaf = leaf_json(*session);  // First, so that it is among the entries while a run adds more.
  std::string list;
  for (const Entry& entry : session->entries(call.optional_text("since"))) {
    list.append(list.empty() ? "" : ",").append(entry.json.text);
  }
  call.succeed_with_raw(fmt::format(R"({{"entries":[{}],"leafId":{}}})", list, leaf));
}

void get_tree(Runtime& runtime, Call& call) {
  const auto session = runtime.session();
  const std::string leaf = leaf_json(*session);
  call.succeed_with_raw(fmt::format(R"({{"tree":{},"leafId":{}}})", tree_json(session->entries()), leaf));
}

Json context_usage_json(const ContextUsage& usage) {
  Json json{{"tokens", nullptr}, {"contextWindow", usage.context_window}, {"percent", nullptr}};
  if (usage.tokens) {
    json["tokens"] = *usage.tokens;
    json["percent"] = 100.0 * static_cast<double>(*usage.tokens) / static_cast<double>(usage.context_window);
  }
  return json;
}

void get_session_stats(Runtime& runtime, Call& call) {
  const auto session = runtime.session();
  const SessionStats stats = stats_of(*session);
  Json json;
  if (!session->file().empty()) json["sessionFile"] = session->file().native();
  json["sessionId"] = session->header().id;
  json["userMessages"] = stats.user_messages;
  json["assistantMessages"] = stats.assistant_messages;
  json["toolCalls"] = stats.tool_calls;
  json["toolResults"] = stats.tool_results;
  json["totalMessages"] = stats.total_messages;
  json["tokens"] = {{"input", stats.usage.input},
                    {"output", stats.usage.output},
                    {"cacheRead", stats.usage.cache_read},
                    {"cacheWrite", stats.usage.cache_write},
                    {"total", stats.usage.total()}};
  json["cost"] = stats.usage.cost.total();
  if (const ContextUsage usage = runtime.context_usage(); usage.context_window > 0) {
    json["contextUsage"] = context_usage_json(usage);
  }
  call.succeed(json);
}

}  // namespace

Handlers session_handlers() {
  static constexpr auto kHandlers = std::to_array<Handler>({
      {"new_session", new_session},
      {"switch_session", switch_session},
      {"fork", fork_session},
      {"clone", clone_session},
      {"compact", compact},
      {"set_session_name", set_session_name},
      {"export_html", export_session},
      {"get_messages", get_messages},
      {"get_last_assistant_text", get_last_assistant_text},
      {"get_fork_messages", get_fork_messages},
      {"get_entries", get_entries},
      {"get_tree", get_tree},
      {"get_session_stats", get_session_stats},
  });
  return kHandlers;
}

}  // namespace piso::rpc
