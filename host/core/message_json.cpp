#include "core/message_json.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/utility.hpp"

namespace piso {
namespace {

void write_fields(Json& json, const Text& text) {
  json["type"] = "text";
  json["text"] = text.text;
  set_if_any(json, "textSignature", text.signature);
}

void write_fields(Json& json, const Thinking& thinking) {
  json["type"] = "thinking";
  json["thinking"] = thinking.text;
  set_if_any(json, "thinkingSignature", thinking.signature);
  if (thinking.redacted) json["redacted"] = true;
}

void write_fields(Json& json, const Image& image) {
  json["type"] = "image";
  json["data"] = image.base64;
  json["mimeType"] = image.mime_type;
}

void write_fields(Json& json, const ToolCall& call) {
  json["type"] = "toolCall";
  json["id"] = call.id;
  json["name"] = call.name;
  json["arguments"] = from_raw(call.arguments);
  set_if_any(json, "thoughtSignature", call.signature);
}

void write_fields(Json& json, const ToolResult& result) {
  json["content"] = to_json(result.content);
  set_if_any(json, "details", result.details);
  if (result.usage) json["usage"] = to_json(*result.usage);
  json["isError"] = result.is_error;
}

void write_fields(Json& json, const UserMessage& user) {
  json["role"] = "user";
  json["content"] = to_json(user.content);
  set_if_any(json, "plugin", user.plugin);
  for (const auto& [origin, start, end] : user.inserted) {
    json["inserted"].push_back({{"kind", kOriginNames.name_of(origin)}, {"start", start}, {"end", end}});
  }
}

void write_fields(Json& json, const AssistantMessage& reply) {
  json["role"] = "assistant";
  json["content"] = to_json(reply.content);
  json["api"] = reply.api;
  json["provider"] = reply.provider;
  json["model"] = reply.model;
  json["usage"] = to_json(reply.usage);
  json["stopReason"] = name_of(reply.stop_reason);
  set_if_any(json, "responseId", reply.response_id);
  set_if_any(json, "errorMessage", reply.error_message);
  set_if_any(json, "prefixDigest", reply.prefix_digest);
}

void write_fields(Json& json, const ToolResultMessage& answer) {
  json["role"] = "toolResult";
  json["toolCallId"] = answer.call_id;
  json["toolName"] = answer.tool_name;
  write_fields(json, answer.result);
}

void write_fields(Json& json, const BashExecution& run) {
  json["role"] = "bashExecution";
  json["command"] = run.command;
  json["output"] = run.output;
  if (run.exit_code) json["exitCode"] = *run.exit_code;
  json["cancelled"] = run.cancelled;
  json["truncated"] = run.truncated;
  set_if_any(json, "fullOutputPath", run.full_output_path);
  if (run.exclude_from_context) json["excludeFromContext"] = true;
}

void write_fields(Json& json, const CustomMessage& custom) {
  json["role"] = "custom";
  json["customType"] = custom.custom_type;
  json["content"] = to_json(custom.content);
  json["display"] = custom.display;
  set_if_any(json, "details", custom.details);
}

void write_fields(Json& json, const BranchSummary& branch) {
  json["role"] = "branchSummary";
  json["summary"] = branch.summary;
  json["fromId"] = branch.from_id;
}

void write_fields(Json& json, const CompactionSummary& compaction) {
  json["role"] = "compactionSummary";
  json["summary"] = compaction.summary;
  json["tokensBefore"] = compaction.tokens_before;
}

std::optional<Block> block_from_json(const Json& json) {
  const std::string type = string_field(json, "type");
  if (type == "text") return Text{string_field(json, "text"), string_field(json, "textSignature")};
  if (type == "image") return Image{string_field(json, "data"), string_field(json, "mimeType")};
  if (type == "thinking") {
    return Thinking{string_field(json, "thinking"), string_field(json, "thinkingSignature"),
                    bool_field(json, "redacted")};
  }
  if (type != "toolCall") return std::nullopt;
  ToolCall call{.id = string_field(json, "id"),
                .name = string_field(json, "name"),
                .signature = string_field(json, "thoughtSignature")};
  if (const Json& arguments = field(json, "arguments"); arguments.is_object()) call.arguments = to_raw(arguments);
  return call;
}

UserMessage user_from_json(const Json& json) {
  UserMessage user{content_from_json(field(json, "content")), string_field(json, "plugin")};
  for (const Json& range : field(json, "inserted")) {
    const auto offset = [&](const char* key) {
      return static_cast<std::size_t>(std::max<std::int64_t>(integer_field(range, key), 0));
    };
    // A kind that a later release adds was not typed either.
    const Origin origin = kOriginNames.find(string_field(range, "kind")).value_or(Origin::Paste);
    user.inserted.push_back({origin, offset("start"), offset("end")});
  }
  return user;
}

AssistantMessage assistant_from_json(const Json& json) {
  return {.content = content_from_json(field(json, "content")),
          .api = string_field(json, "api"),
          .provider = string_field(json, "provider"),
          .model = string_field(json, "model"),
          .response_id = string_field(json, "responseId"),
          .usage = usage_from_json(field(json, "usage")),
          .stop_reason = kStopReasonNames.find(string_field(json, "stopReason")).value_or(StopReason::Stop),
          .error_message = string_field(json, "errorMessage"),
          .prefix_digest = string_field(json, "prefixDigest")};
}

BashExecution execution_from_json(const Json& json) {
  BashExecution run{.command = string_field(json, "command"),
                    .output = string_field(json, "output"),
                    .cancelled = bool_field(json, "cancelled"),
                    .truncated = bool_field(json, "truncated"),
                    .full_output_path = string_field(json, "fullOutputPath"),
                    .exclude_from_context = bool_field(json, "excludeFromContext")};
  if (field(json, "exitCode").is_number()) run.exit_code = static_cast<int>(integer_field(json, "exitCode"));
  return run;
}

std::optional<Message::Body> body_from_json(const Json& json) {
  const std::string role = string_field(json, "role");
  if (role == "user") return user_from_json(json);
  if (role == "assistant") return assistant_from_json(json);
  if (role == "toolResult") {
    return ToolResultMessage{string_field(json, "toolCallId"), string_field(json, "toolName"),
                             tool_result_from_json(json)};
  }
  if (role == "bashExecution") return execution_from_json(json);
  if (role == "custom") {
    return CustomMessage{string_field(json, "customType"), content_from_json(field(json, "content")),
                         bool_field(json, "display", true), to_raw(field(json, "details"))};
  }
  if (role == "branchSummary") return BranchSummary{string_field(json, "summary"), string_field(json, "fromId")};
  if (role == "compactionSummary") {
    return CompactionSummary{string_field(json, "summary"), integer_field(json, "tokensBefore")};
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(StopReason reason) { return kStopReasonNames.name_of(reason); }

Json to_json(const Block& block) {
  Json json = roomy_object(5);
  std::visit([&](const auto& kind) { write_fields(json, kind); }, block);
  return json;
}

Json to_json(const Content& content) {
  Json json = Json::array();
  for (const Block& block : content) json.push_back(to_json(block));
  return json;
}

Json to_json(const Usage& usage) {
  const auto by_kind = [](const auto& amounts) {
    Json json = roomy_object(6);
    json["input"] = amounts.input;
    json["output"] = amounts.output;
    json["cacheRead"] = amounts.cache_read;
    json["cacheWrite"] = amounts.cache_write;
    return json;
  };
  Json json = by_kind(usage);
  json["totalTokens"] = usage.total();
  json["cost"] = by_kind(usage.cost);
  json["cost"]["total"] = usage.cost.total();
  return json;
}

Json to_json(const ToolResult& result) {
  Json json = roomy_object(4);
  write_fields(json, result);
  return json;
}

Json to_json(const Message& message) {
  Json json = roomy_object(11);
  std::visit([&](const auto& role) { write_fields(json, role); }, message.body);
  json["timestamp"] = message.timestamp;
  return json;
}

Json to_json(const Messages& messages) {
  Json json = Json::array();
  for (const MessagePtr& message : messages) json.push_back(to_json(*message));
  return json;
}

Content content_from_json(const Json& json) {
  if (json.is_string()) return {Text{json.get<std::string>()}};
  Content content;
  for (const Json& item : json) {
    if (auto block = block_from_json(item)) content.push_back(std::move(*block));
  }
  return content;
}

std::vector<Image> images_from_json(const Json& json) {
  std::vector<Image> images;
  for (Block& block : content_from_json(json)) {
    if (auto* image = std::get_if<Image>(&block)) images.push_back(std::move(*image));
  }
  return images;
}

Usage usage_from_json(const Json& json) {
  const Json& cost = field(json, "cost");
  return {.input = integer_field(json, "input"),
          .output = integer_field(json, "output"),
          .cache_read = integer_field(json, "cacheRead"),
          .cache_write = integer_field(json, "cacheWrite"),
          .cost = {number_field(cost, "input"), number_field(cost, "output"), number_field(cost, "cacheRead"),
                   number_field(cost, "cacheWrite")}};
}

ToolResult tool_result_from_json(const Json& json) {
  ToolResult result{content_from_json(field(json, "content")), to_raw(field(json, "details")),
                    bool_field(json, "isError")};
  if (const Json& usage = field(json, "usage"); usage.is_object()) result.usage = usage_from_json(usage);
  return result;
}

MessagePtr message_from_json(const Json& json) {
  auto body = body_from_json(json);
  return body ? std::make_shared<const Message>(Message{std::move(*body), integer_field(json, "timestamp")}) : nullptr;
}

Messages messages_from_json(const Json& json) {
  Messages messages;
  for (const Json& item : json) {
    if (MessagePtr message = message_from_json(item)) messages.push_back(std::move(message));
  }
  return messages;
}

}  // namespace piso
