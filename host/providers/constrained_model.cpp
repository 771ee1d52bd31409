// A request is first sent as it is. Each Workaround rewrites it to do without one thing that a server may lack, and is
// taken up when the server's error names that thing. A schema thus becomes a forced tool, and a forced tool becomes a
// sentence in the prompt. Whichever way the reply was got, it is then brought into the shape that was asked for.
#include "providers/constrained_model.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/request/reply_schema.hpp"

namespace piso {
namespace {

enum class Workaround { NoSchema, NoForcedTool, NoTemperature, RoomToThink };
using Workarounds = std::set<Workaround>;

constexpr std::array kWorkarounds{Workaround::NoSchema, Workaround::NoForcedTool, Workaround::NoTemperature,
                                  Workaround::RoomToThink};
constexpr std::string_view kReplyTool = "give_reply";
constexpr std::int64_t kRoomToThink = 8192;

/// Servers refuse some features only in combination with others, so a refusal is kept under the combination's name.
std::string refusal_name(Workaround workaround, const ModelRequest& request) {
  switch (workaround) {
    case Workaround::NoSchema:
      return fmt::format("{} schema{}", strict_schema(request.reply_schema) ? "strict" : "loose",
                         request.tools.empty() ? "" : " with tools");
    case Workaround::NoForcedTool:
      return request.thinking == ThinkingLevel::Off ? "forced tool" : "forced tool with thinking";
    case Workaround::NoTemperature: return "wish for a temperature";
    case Workaround::RoomToThink: return "reply without thinking";
  }
  return {};
}

void add_instruction(ModelRequest& request, std::string_view instruction) {
  request.system_prompt.append(request.system_prompt.empty() ? "" : "\n\n").append(instruction);
}

void do_without_schema(ModelRequest& request, bool can_force_tool) {
  RawJson schema = std::exchange(request.reply_schema, {});
  if (can_force_tool && request.tools.empty() && field(from_raw(schema), "type") == "object") {
    request.tools = {{std::string(kReplyTool), "Gives your reply.", std::move(schema)}};
    request.forced_tool = kReplyTool;
  } else {
    add_instruction(
        request,
        "Your final reply must be one JSON value, with no other text, that follows this JSON Schema:\n" + schema.text);
  }
}

void do_without_forced_tool(ModelRequest& request) {
  const std::string tool = std::exchange(request.forced_tool, {});
  add_instruction(request, tool == kAnyTool ? "Every reply of yours must call one of the tools."
                                            : fmt::format("Your reply must call the tool {}.", tool));
}

ModelRequest rewritten(ModelRequest request, const Workarounds& taken) {
  const bool can_force_tool = !taken.contains(Workaround::NoForcedTool);
  if (taken.contains(Workaround::NoSchema) && !request.reply_schema.empty()) do_without_schema(request, can_force_tool);
  if (!can_force_tool && !request.forced_tool.empty()) do_without_forced_tool(request);
  if (taken.contains(Workaround::NoTemperature)) request.temperature.reset();
  if (taken.contains(Workaround::RoomToThink) && request.max_tokens) *request.max_tokens += kRoomToThink;
  return request;
}

bool thought_without_answering(const AssistantMessage& reply) {
  return reply.stop_reason == StopReason::Length && trim(text_of(reply.content)).empty();
}

/// What may get an answer where `sent` got `reply`.
std::optional<Workaround> workaround_for(const ModelRequest& sent, const ModelReply& reply) {
  if (reply.refused.contains(Feature::ReplySchema) && !sent.reply_schema.empty()) return Workaround::NoSchema;
  if (reply.refused.contains(Feature::ForcedTool) && !sent.forced_tool.empty()) return Workaround::NoForcedTool;
  if (reply.refused.contains(Feature::Temperature) && sent.temperature) return Workaround::NoTemperature;
  if (sent.max_tokens && sent.thinking == ThinkingLevel::Off && thought_without_answering(reply.message)) {
    return Workaround::RoomToThink;
  }
  return std::nullopt;
}

/// The inside of the code fence in `text`, or all of `text` if it is bare JSON or has no fence.
std::string_view without_fence(std::string_view text) {
  constexpr std::string_view kFence = "```";
  text = trim(text);
  const std::size_t opening = text.find(kFence);
  const std::size_t closing = text.rfind(kFence);
  if (closing == std::string_view::npos || closing < opening + kFence.size() || text.find_first_of("{[\"") == 0) {
    return text;
  }
  std::string_view inside = text.substr(opening + kFence.size(), closing - opening - kFence.size());
  if (to_lower(inside).starts_with("json")) inside.remove_prefix(std::string_view("json").size());
  return trim(inside);
}

void replace_answer(AssistantMessage& reply, std::string text) {
  std::erase_if(reply.content, [](const Block& block) { return !std::holds_alternative<Thinking>(block); });
  reply.content.emplace_back(Text{std::move(text)});
  reply.stop_reason = StopReason::Stop;
}

/// Throws an Error if `reply` is not what `wanted` asked for.
void conform(AssistantMessage& reply, const ModelRequest& wanted) {
  if (reply.failed() || reply.stop_reason == StopReason::Length) return;
  const std::vector<const ToolCall*> calls = tool_calls_of(reply);
  const auto is_forced = [&](const ToolCall* call) {
    return wanted.forced_tool == kAnyTool || call->name == wanted.forced_tool;
  };
  if (!wanted.forced_tool.empty() && std::ranges::none_of(calls, is_forced)) {
    throw Error("the reply had to call {}, and did not",
                wanted.forced_tool == kAnyTool ? "a tool" : wanted.forced_tool);
  }
  if (wanted.reply_schema.empty() || (!calls.empty() && !wanted.tools.empty())) return;
  if (!calls.empty() && !calls.front()->fault.empty()) throw Error("the reply is not whole JSON");

  std::string text = calls.empty() ? std::string(without_fence(text_of(reply.content))) : calls.front()->arguments.text;
  try {
    parse_json(text);
  } catch (const Error& error) {
    throw Error("the reply is not JSON: {}", error.what());
  }
  replace_answer(reply, std::move(text));
}

class ConstrainedModel final : public Model {
 public:
  ConstrainedModel(std::shared_ptr<Model> model, Refusals& refusals) : model_(std::move(model)), refusals_(refusals) {}

  const ModelInfo& info() const override { return model_->info(); }

  ModelReply complete(const ModelRequest& request, const StreamObserver& observer,
                      const std::stop_token& stop) override {
    ModelReply reply = ask(request, observer, stop);
    try {
      conform(reply.message, request);
    } catch (const Error& error) {
      reply.message.stop_reason = StopReason::Error;
      reply.message.error_message = fmt::format("{}: {}", info().reference(), error.what());
    }
    return reply;
  }

 private:
  ModelReply ask(const ModelRequest& request, const StreamObserver& observer, const std::stop_token& stop) {
    Workarounds taken = known_workarounds(request);
    Usage spent;
    while (true) {
      const ModelRequest sent = rewritten(request, taken);
      ModelReply reply = model_->complete(sent, observer, stop);
      spent += reply.message.usage;
      reply.message.usage = spent;
      const std::optional<Workaround> next = workaround_for(sent, reply);
      if (next && taken.insert(*next).second) continue;
      // Only an answer proves that the feature was the cause.
      if (!reply.message.failed()) {
        for (const Workaround workaround : taken) refusals_.add(info(), refusal_name(workaround, request));
      }
      return reply;
    }
  }

  Workarounds known_workarounds(const ModelRequest& request) const {
    Workarounds known;
    for (const Workaround workaround : kWorkarounds) {
      if (refusals_.has(info(), refusal_name(workaround, request))) known.insert(workaround);
    }
    if (info().clamp(ThinkingLevel::Off) != ThinkingLevel::Off) known.insert(Workaround::RoomToThink);
    return known;
  }

  const std::shared_ptr<Model> model_;
  Refusals& refusals_;
};

}  // namespace

std::shared_ptr<Model> make_constrained_model(std::shared_ptr<Model> model, Refusals& refusals) {
  return std::make_shared<ConstrainedModel>(std::move(model), refusals);
}

}  // namespace piso
