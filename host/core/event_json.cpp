#include "core/event_json.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "core/message_json.hpp"

namespace piso {
namespace {

using namespace piso::event;

std::string_view reason_name(CompactionReason reason) { return kCompactionReasonNames.name_of(reason); }
std::string_view reason_name(SessionReason reason) { return kSessionReasonNames.name_of(reason); }

void add_images(Json& json, const std::vector<Image>& images) {
  if (!images.empty()) json["images"] = to_json(Content(images.begin(), images.end()));
}

void add_call(Json& json, const ToolCall& call, const char* arguments_key) {
  json["toolCallId"] = call.id;
  json["toolName"] = call.name;
  if (arguments_key != nullptr) json[arguments_key] = from_raw(call.arguments);
}

void describe(Json&, const AgentStart&) {}
void describe(Json&, const ShutdownRequested&) {}
void describe(Json&, const Reloaded&) {}
void describe(Json& json, const AgentSettled& e) { json["aborted"] = e.aborted; }
void describe(Json& json, const TurnStart& e) { json["turnIndex"] = e.turn_index; }
void describe(Json& json, const MessageStart& e) { json["message"] = to_json(*e.message); }
void describe(Json& json, const MessageEnd& e) { json["message"] = to_json(*e.message); }
void describe(Json& json, const Context& e) { json["messages"] = to_json(e.messages); }
void describe(Json& json, const BeforeProviderRequest& e) { json["payload"] = from_raw(e.payload); }
void describe(Json& json, const ToolExecutionStart& e) { add_call(json, e.call, "args"); }
void describe(Json& json, const ToolCallGate& e) { add_call(json, e.call, "input"); }
void describe(Json& json, const ToolLaunchGate& e) {
  json.update({{"toolName", e.tool_name}, {"cwd", e.cwd}, {"programs", e.programs}});
  set_if_any(json, "path", e.path);
  set_if_any(json, "root", e.root);
  set_if_any(json, "caller", e.caller);
}
void describe(Json& json, const SessionShutdown& e) { json["reason"] = reason_name(e.reason); }
void describe(Json& json, const EntryAppended& e) { json["entry"] = from_raw(e.entry); }
void describe(Json& json, const SessionInfoChanged& e) { set_if_any(json, "name", e.name); }
void describe(Json& json, const ThinkingLevelChanged& e) { json["level"] = name_of(e.level); }
void describe(Json& json, const ModelChanged& e) { json["model"] = to_json(e.model); }
void describe(Json& json, const SessionChanged& e) { json["reason"] = reason_name(e.reason); }
void describe(Json& json, const CompactionStart& e) { json["reason"] = reason_name(e.reason); }

void describe(Json& json, const Input& e) {
  json["text"] = e.text;
  add_images(json, e.images);
  json["source"] = kInputSourceNames.name_of(e.source);
  if (e.delivery) json["streamingBehavior"] = kDeliveryNames.name_of(*e.delivery);
}

void describe(Json& json, const UserBash& e) {
  json["command"] = e.command;
  json["excludeFromContext"] = e.exclude_from_context;
  json["cwd"] = e.cwd;
}

void describe(Json& json, const BeforeAgentStart& e) {
  json["prompt"] = e.prompt;
  add_images(json, e.images);
  json["systemPrompt"] = e.system_prompt;
}

void describe(Json& json, const AgentEnd& e) {
  json["messages"] = to_json(e.messages);
  json["willRetry"] = e.will_retry;
}

void describe(Json& json, const TurnEnd& e) {
  json["turnIndex"] = e.turn_index;
  json["stopReason"] = name_of(e.message->as<AssistantMessage>()->stop_reason);
  json["message"] = to_json(*e.message);
  json["toolResults"] = to_json(e.tool_results);
}

void describe(Json& json, const MessageUpdate& e) {
  using Phase = StreamDelta::Phase;
  const StreamDelta& delta = e.delta;
  Json& step = json["assistantMessageEvent"];
  step["type"] = fmt::format("{}_{}", kDeltaKindNames.name_of(delta.kind), kDeltaPhaseNames.name_of(delta.phase));
  step["contentIndex"] = delta.content_index;
  if (delta.phase == Phase::Delta) {
    step["delta"] = delta.text;
  } else if (delta.call != nullptr && delta.phase == Phase::Start) {
    step["id"] = delta.call->id;
    step["toolName"] = delta.call->name;
  } else if (delta.call != nullptr) {
    step["toolCall"] = to_json(Block(*delta.call));
  } else if (delta.phase == Phase::End) {
    step["content"] = delta.text;
  }
}

void describe(Json& json, const AfterProviderResponse& e) {
  json["status"] = e.status;
  json["headers"] = e.headers;
}

void describe(Json& json, const ProviderStreamEvent& e) {
  try {
    json["data"] = parse_json(e.data);
  } catch (const Error&) {
    json["data"] = e.data;
  }
}

void describe(Json& json, const ToolExecutionUpdate& e) {
  add_call(json, e.call, "args");
  json["partialResult"] = to_json(e.partial_result);
}

void describe(Json& json, const ToolExecutionEnd& e) {
  add_call(json, e.call, nullptr);
  json["result"] = to_json(e.result);
  json["isError"] = e.result.is_error;
  if (e.duration) json["durationMs"] = e.duration->count();
}

void describe(Json& json, const ToolResultHook& e) {
  add_call(json, e.call, "input");
  json.update(to_json(e.result));
}

void describe(Json& json, const SessionStart& e) {
  json["reason"] = reason_name(e.reason);
  set_if_any(json, "previousSessionFile", e.previous_session_file);
}

void describe(Json& json, const ResourcesDiscover& e) {
  json["cwd"] = e.cwd;
  json["reason"] = reason_name(e.reason);
}

void describe(Json& json, const SessionBeforeSwitch& e) {
  json["reason"] = reason_name(e.reason);
  set_if_any(json, "targetSessionFile", e.target_session_file);
}

void describe(Json& json, const SessionBeforeFork& e) {
  json["entryId"] = e.entry_id;
  json["position"] = e.position;
}

void describe(Json& json, const SessionBeforeCompact& e) {
  json["reason"] = reason_name(e.reason);
  set_if_any(json, "customInstructions", e.custom_instructions);
  Json& preparation = json["preparation"];
  preparation["firstKeptEntryId"] = e.first_kept_entry_id;
  preparation["tokensBefore"] = e.tokens_before;
  set_if_any(preparation, "previousSummary", e.previous_summary);
  preparation["messagesToSummarize"] = to_json(e.messages_to_summarize);
}

void describe(Json& json, const SessionCompact& e) {
  json["reason"] = reason_name(e.reason);
  json["fromExtension"] = e.from_extension;
  json["compactionEntry"] = {{"type", "compaction"}, {"id", e.entry_id}};
  json["compactionEntry"].update(to_json(e.result));
}

void describe(Json& json, const SessionBeforeTree& e) {
  json["preparation"] = {{"targetId", e.target_id},
                         {"oldLeafId", id_or_null(e.old_leaf_id)},
                         {"userWantsSummary", e.user_wants_summary},
                         {"messagesToSummarize", to_json(e.messages_to_summarize)}};
}

void describe(Json& json, const SessionTree& e) {
  json["newLeafId"] = id_or_null(e.new_leaf_id);
  json["oldLeafId"] = id_or_null(e.old_leaf_id);
}

void describe(Json& json, const ModelSelect& e) {
  json["model"] = to_json(e.model);
  if (e.previous_model) json["previousModel"] = to_json(*e.previous_model);
  json["source"] = e.source;
}

void describe(Json& json, const ThinkingLevelSelect& e) {
  json["level"] = name_of(e.level);
  json["previousLevel"] = name_of(e.previous_level);
}

void describe(Json& json, const QueueUpdate& e) {
  json["steering"] = e.steering;
  json["followUp"] = e.follow_up;
}

void describe(Json& json, const CompactionEnd& e) {
  json["reason"] = reason_name(e.reason);
  if (e.result) json["result"] = to_json(*e.result);
  json["aborted"] = e.aborted;
  json["willRetry"] = e.will_retry;
  set_if_any(json, "errorMessage", e.error_message);
}

void describe(Json& json, const AutoRetryStart& e) {
  json["attempt"] = e.attempt;
  json["maxAttempts"] = e.max_attempts;
  json["delayMs"] = e.delay.count();
  json["errorMessage"] = e.error_message;
}

void describe(Json& json, const AutoRetryEnd& e) {
  json["success"] = e.success;
  json["attempt"] = e.attempt;
  set_if_any(json, "finalError", e.final_error);
}

void describe(Json& json, const ExtensionError& e) {
  json["plugin"] = e.plugin;
  json["extensionPath"] = e.extension_path;
  json["event"] = e.event;
  json["error"] = e.error;
}

template <typename... Kinds>
std::vector<std::string_view> names_for_plugins(const std::variant<Kinds...>* /*type*/) {
  std::vector<std::string_view> names;
  const auto add = [&names](std::string_view name, Audience audience) {
    if (audience != Audience::Frontends) names.push_back(name);
  };
  (add(Kinds::kName, Kinds::kAudience), ...);
  return names;
}

}  // namespace

Json to_json(const Event& event) {
  Json json = roomy_object(8);
  json["type"] = name_of(event);
  std::visit([&](const auto& kind) { describe(json, kind); }, event);
  return json;
}

Json to_json(const CompactionResult& result) {
  Json json{{"summary", result.summary},
            {"firstKeptEntryId", result.first_kept_entry_id},
            {"tokensBefore", result.tokens_before},
            {"estimatedTokensAfter", result.estimated_tokens_after}};
  if (result.usage) json["usage"] = to_json(*result.usage);
  set_if_any(json, "details", result.details);
  return json;
}

std::vector<std::string_view> plugin_event_names() { return names_for_plugins(static_cast<const Event*>(nullptr)); }

}  // namespace piso
