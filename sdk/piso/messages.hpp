// Messages are JSON in pi's shapes. These helpers read and build the common ones.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "piso/json.hpp"

namespace piso::sdk {

/// The text of a `content`, which is a string or a list of blocks.
inline std::string text_of(const Json& content) {
  std::string text = content.string();
  for (const Json& block : content.items()) {
    if (block["type"] == "text") text.append(text.empty() ? "" : "\n").append(block["text"].string());
  }
  return text;
}

/// The `{id, name, arguments}` blocks of an assistant's `content`.
inline std::vector<Json> tool_calls_of(const Json& content) {
  std::vector<Json> calls = content.items();
  std::erase_if(calls, [](const Json& block) { return block["type"] != "toolCall"; });
  return calls;
}

inline Json text_block(std::string_view text) { return {{"type", "text"}, {"text", text}}; }

/// The host makes up its id.
inline Json tool_call_block(std::string_view name, const Json& arguments) {
  return {{"type", "toolCall"}, {"name", name}, {"arguments", arguments}};
}

inline Json user_message(std::string_view text) { return {{"role", "user"}, {"content", text}}; }

/// A plugin's own message. The model reads it as the user's.
struct CustomMessage {
  std::string type;
  std::string text;
  bool display = true;
  Json details{};

  Json json() const { return {{"customType", type}, {"content", text}, {"display", display}, {"details", details}}; }
};

/// When a message joins a run: before its next request, when it would otherwise end, or (custom messages only) with
/// the user's next prompt.
enum class Delivery { Steer, FollowUp, NextTurn };

inline const char* name_of(Delivery delivery) {
  return delivery == Delivery::Steer ? "steer" : delivery == Delivery::FollowUp ? "followUp" : "nextTurn";
}

}  // namespace piso::sdk
