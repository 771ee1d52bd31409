#include "providers/request/segment.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.hpp"

namespace piso {
namespace {

/// A model may invent any name, and providers then refuse every request that repeats it.
std::string plain_name(std::string_view name) {
  std::string plain(name.empty() ? "unnamed" : name.substr(0, kMaxIdentifierLength));
  std::ranges::replace_if(plain, std::not_fn(is_identifier_character), '_');
  return plain;
}

Content sendable(Content content, std::string_view instead_of_images) {
  std::erase_if(content, [](const Block& block) {
    const auto* text = std::get_if<Text>(&block);
    return text != nullptr ? trim(text->text).empty() : !std::holds_alternative<Image>(block);
  });
  for (Block& block : content) {
    if (!instead_of_images.empty() && std::holds_alternative<Image>(block)) {
      block = Text{std::string(instead_of_images)};
    }
  }
  return content;
}

/// Removes the result from `unclaimed`, since stored calls may share an id.
ToolResult claim_result(const ToolCall& call, std::vector<const ToolResultMessage*>& unclaimed) {
  const auto found = std::ranges::find(unclaimed, call.id, &ToolResultMessage::call_id);
  if (found == unclaimed.end()) {
    return ToolResult::error(
        "This call was interrupted and left no result. It may have had some or all of its effects.");
  }
  const ToolResult& result = (*found)->result;
  unclaimed.erase(found);
  return {.content = result.content, .is_error = result.is_error};
}

}  // namespace

bool starts_segment(const Message& message) {
  const auto* reply = message.as<AssistantMessage>();
  return reply != nullptr && !reply->failed() && std::ranges::any_of(reply->content, [](const Block& block) {
           const auto* text = std::get_if<Text>(&block);
           return text != nullptr ? !trim(text->text).empty() : std::holds_alternative<ToolCall>(block);
         });
}

Segment make_segment(std::span<const MessagePtr> messages, const SegmentRules& rules) {
  Segment segment;
  std::vector<const ToolResultMessage*> results;
  for (const MessagePtr& message : messages) {
    if (const auto* result = message->as<ToolResultMessage>()) {
      results.push_back(result);
    } else if (Content input = sendable(user_content_of(*message), rules.instead_of_images); !input.empty()) {
      segment.inputs.push_back(std::move(input));
    }
  }
  if (!starts_segment(*messages.front())) return segment;

  segment.reply = messages.front()->as<AssistantMessage>();
  for (const ToolCall* call : tool_calls_of(*segment.reply)) {
    ToolResult result = claim_result(*call, results);
    Content content = sendable(std::move(result.content), rules.instead_of_images);
    if (content.empty()) content.emplace_back(Text{"(no output)"});
    segment.calls.push_back(
        {rules.claim_call_id(call->id), plain_name(call->name), call, std::move(content), result.is_error});
  }
  return segment;
}

}  // namespace piso
