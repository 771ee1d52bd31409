// The conversation, as typed values. The shapes and their JSON names (message_json.hpp) are pi's.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/json_fwd.hpp"
#include "core/marked_text.hpp"

namespace piso {

// A signature is whatever its provider needs to be sent back, and means nothing to anyone else.

struct Text {
  std::string text;
  std::string signature;
};

struct Thinking {
  std::string text;
  std::string signature;
  bool redacted = false;
};

struct Image {
  std::string base64;
  std::string mime_type;
};

struct ToolCall {
  std::string id;
  std::string name;
  RawJson arguments{"{}"};  ///< Always an object.
  std::string signature;
  std::string fault;  ///< Why the call must not run, such as arguments that were cut off. Not stored.
};

using Block = std::variant<Text, Thinking, Image, ToolCall>;
using Content = std::vector<Block>;

/// In US dollars.
struct Cost {
  double input = 0;
  double output = 0;
  double cache_read = 0;
  double cache_write = 0;

  double total() const { return input + output + cache_read + cache_write; }
};

/// In tokens. The four counts do not overlap, and all are 0 when the provider reported none.
struct Usage {
  std::int64_t input = 0;
  std::int64_t output = 0;
  std::int64_t cache_read = 0;
  std::int64_t cache_write = 0;
  Cost cost;

  std::int64_t prompt() const { return input + cache_read + cache_write; }
  std::int64_t total() const { return prompt() + output; }
  Usage& operator+=(const Usage& other);
};

enum class StopReason { Pending, Stop, Length, ToolUse, Error, Aborted };

inline constexpr auto kStopReasonNames = enum_names<StopReason>({{StopReason::Pending, "pending"},
                                                                 {StopReason::Stop, "stop"},
                                                                 {StopReason::Length, "length"},
                                                                 {StopReason::ToolUse, "toolUse"},
                                                                 {StopReason::Error, "error"},
                                                                 {StopReason::Aborted, "aborted"}});

struct UserMessage {
  Content content;
  std::string plugin;               ///< The plugin that sent it; empty if the user did.
  std::vector<Insertion> inserted;  ///< What the user did not type of the first text block.
};

struct AssistantMessage {
  Content content;
  std::string api;
  std::string provider;
  std::string model;
  std::string response_id;
  Usage usage;
  StopReason stop_reason = StopReason::Pending;
  std::string error_message;
  std::string prefix_digest;  ///< Of the request that it answers, for providers whose signatures cover that.

  bool failed() const { return stop_reason == StopReason::Error || stop_reason == StopReason::Aborted; }
};

struct ToolResult {
  Content content;
  RawJson details;  ///< For renderers and plugins; the model does not see it.
  bool is_error = false;
  std::optional<Usage> usage;  ///< Of model calls that the tool made.
  bool ends_run = false;       ///< If all results of a reply say so, the model is not asked again. It is not stored.

  static ToolResult text(std::string text);
  static ToolResult error(std::string text);
};

struct ToolResultMessage {
  std::string call_id;
  std::string tool_name;
  ToolResult result;
};

/// A command that the user ran with `!`.
struct BashExecution {
  std::string command;
  std::string output;
  std::optional<int> exit_code;
  bool cancelled = false;
  bool truncated = false;
  std::string full_output_path;
  bool exclude_from_context = false;
};

/// From a plugin. The model reads it as a user message.
struct CustomMessage {
  std::string custom_type;
  Content content;
  bool display = true;
  RawJson details;
};

struct BranchSummary {
  std::string summary;
  std::string from_id;
};

struct CompactionSummary {
  std::string summary;
  std::int64_t tokens_before = 0;
};

struct Message {
  using Body = std::variant<UserMessage, AssistantMessage, ToolResultMessage, BashExecution, CustomMessage,
                            BranchSummary, CompactionSummary>;
  Body body;
  std::int64_t timestamp = 0;

  template <typename Role>
  const Role* as() const {
    return std::get_if<Role>(&body);
  }
};

/// Messages never change, so threads share them freely and a cache may know one by its address.
using MessagePtr = std::shared_ptr<const Message>;
using Messages = std::vector<MessagePtr>;

/// Stamped with the current time.
MessagePtr make_message(Message::Body body);
MessagePtr make_user_message(std::string text, const std::vector<Image>& images = {});

/// The text blocks, joined by line breaks.
std::string text_of(const Content& content);
/// The text that a model reads in a message, whatever its role.
std::string text_of(const Message& message);
/// A prompt's text as it would go back into the editor.
MarkedText marked_text_of(const UserMessage& message);
std::vector<const ToolCall*> tool_calls_of(const AssistantMessage& message);

/// What a model reads in a message that is neither an assistant's nor a tool's. Empty if it is kept from the model.
Content user_content_of(const Message& message);

}  // namespace piso
