#include "core/tokens.hpp"

#include "base/utility.hpp"

namespace piso {
namespace {

std::int64_t estimate_content(const Content& content) {
  constexpr std::int64_t kImageTokens = 1200;
  const Overloaded estimate{
      [](const Image&) { return kImageTokens; },
      [](const ToolCall& call) { return estimate_tokens(call.name) + estimate_tokens(call.arguments.text); },
      [](const auto& words) { return estimate_tokens(words.text); },
  };
  std::int64_t tokens = 0;
  for (const Block& block : content) tokens += std::visit(estimate, block);
  return tokens;
}

}  // namespace

std::int64_t estimate_tokens(std::string_view text) {
  std::int64_t quarters = 0;
  for (const unsigned char byte : text) quarters += byte < 0x80 ? 1 : byte >= 0xC0 ? 4 : 0;
  return (quarters + 3) / 4;
}

std::int64_t estimate_tokens(const Message& message) {
  if (const auto* reply = message.as<AssistantMessage>()) return estimate_content(reply->content);
  if (const auto* answer = message.as<ToolResultMessage>()) return estimate_content(answer->result.content);
  return estimate_content(user_content_of(message));
}

}  // namespace piso
