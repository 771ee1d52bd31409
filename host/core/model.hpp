// What the loop needs of a model. A failure is data, never an exception: the loop stores it, shows it and decides.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "core/message.hpp"
#include "core/model_info.hpp"
#include "core/tool.hpp"

namespace piso {

/// One step of a reply in progress. The views are valid only during the call that delivers it.
struct StreamDelta {
  enum class Kind { Text, Thinking, ToolCall };
  enum class Phase { Start, Delta, End };

  Kind kind;
  Phase phase;
  std::size_t content_index;
  std::string_view text;           ///< Delta: what was added. End: all of a text or thinking block.
  const ToolCall* call = nullptr;  ///< Start: its id and name. End: all of it.
};

inline constexpr auto kDeltaKindNames = enum_names<StreamDelta::Kind>({{StreamDelta::Kind::Text, "text"},
                                                                       {StreamDelta::Kind::Thinking, "thinking"},
                                                                       {StreamDelta::Kind::ToolCall, "toolcall"}});
inline constexpr auto kDeltaPhaseNames = enum_names<StreamDelta::Phase>(
    {{StreamDelta::Phase::Start, "start"}, {StreamDelta::Phase::Delta, "delta"}, {StreamDelta::Phase::End, "end"}});

/// As a forced tool, it stands for any of the request's tools.
inline constexpr std::string_view kAnyTool = "*";

struct ModelRequest {
  std::string system_prompt;
  std::vector<ToolSpec> tools;
  /// As stored. The model leaves out failed replies, and pairs each call with one result, in the order of the calls.
  Messages messages;
  ThinkingLevel thinking = ThinkingLevel::Off;
  std::optional<std::int64_t> max_tokens;  ///< Below the model's own limit.
  std::string session_id;                  ///< Lets a provider route to its prompt cache.
  RawJson reply_schema;                    ///< A JSON Schema for the text of the reply; may be empty.
  std::string forced_tool;                 ///< The tool that the reply must call, or kAnyTool; may be empty.
  std::optional<double> temperature;       ///< Left out for a model that thinks or is known to refuse it.
};

/// Called on the thread of Model::complete. Any may be empty.
struct StreamObserver {
  std::function<void(const StreamDelta&)> on_delta;
  std::function<void(std::string& body)> on_request;  ///< May replace the body.
  std::function<void(int status, const std::map<std::string, std::string>& headers)> on_response;
  std::function<void(std::string_view text)> on_notice;        ///< For the user, such as a long silence.
  std::function<void(std::string_view data)> on_stream_event;  ///< Each event of the server's, before it is decoded.
};

/// What may help against a reply whose stop reason is Error.
enum class Remedy {
  None,
  Retry,
  Compact,
  Prompt,  ///< The same request would get the same empty reply, so it needs one more message.
};

/// A part of a request that some servers refuse.
enum class Feature { ReplySchema, ForcedTool, Temperature };

struct ModelReply {
  AssistantMessage message;
  Remedy remedy = Remedy::None;
  std::optional<Millis> retry_after;  ///< The server's own wish.
  std::set<Feature> refused;          ///< Those that the server's error names.
};

/// One instance serves one conversation, a request at a time, so that it can keep its connection and the bytes of the
/// messages that it has sent.
class Model {
 public:
  virtual ~Model() = default;

  virtual const ModelInfo& info() const = 0;

  /// One attempt, with no retry. Returns promptly, with what it has, once `stop` is requested.
  virtual ModelReply complete(const ModelRequest& request, const StreamObserver& observer,
                              const std::stop_token& stop) = 0;
};

}  // namespace piso
