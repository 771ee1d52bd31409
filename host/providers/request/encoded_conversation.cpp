#include "providers/request/encoded_conversation.hpp"

#include <algorithm>
#include <utility>

#include "base/json.hpp"
#include "core/tokens.hpp"
#include "providers/formats/common.hpp"

namespace piso {
namespace {

/// What follows the last field of the last block of a message.
constexpr std::string_view kEndOfMessage = "}]}";

/// Without its thinking.
std::int64_t estimate_segment(std::span<const MessagePtr> messages) {
  std::int64_t tokens = 0;
  for (const MessagePtr& message : messages) {
    const auto* reply = message->as<AssistantMessage>();
    if (reply == nullptr) {
      tokens += estimate_tokens(*message);
    } else if (!reply->failed()) {
      tokens += estimate_tokens(text_of(reply->content));
      for (const ToolCall* call : tool_calls_of(*reply)) tokens += estimate_tokens(call->arguments.text);
    }
  }
  return tokens;
}

bool has_thinking(const AssistantMessage& reply) {
  return std::ranges::any_of(reply.content, [](const Block& block) { return std::holds_alternative<Thinking>(block); });
}

std::int64_t estimate_thinking(const AssistantMessage& reply) {
  std::int64_t tokens = 0;
  for (const Block& block : reply.content) {
    if (const auto* thinking = std::get_if<Thinking>(&block)) tokens += estimate_tokens(thinking->text);
  }
  return tokens;
}

}  // namespace

EncodedConversation::EncodedConversation(const ModelInfo& model, const WireFormat& format,
                                         std::set<MessagePtr> imageless)
    : model_(model),
      format_(format),
      imageless_(std::move(imageless)),
      cache_marker_(",\"cache_control\":" + dump_json(cache_control(model))),
      takes_reasoning_back_(bool_field(from_raw(model.compat), "supportsReasoningReplay", true)) {}

void EncodedConversation::update(const ModelRequest& request) {
  if (segments_.empty() || request.system_prompt != system_prompt_ || request.tools != tools_ ||
      request.forced_tool != forced_tool_) {
    restart(request);
  }
  rewind_for(request.messages);

  std::span<const MessagePtr> rest = std::span(request.messages).subspan(messages_.size());
  while (!rest.empty()) {
    const auto next =
        std::find_if(rest.begin() + 1, rest.end(), [](const MessagePtr& m) { return starts_segment(*m); });
    append_segment({rest.begin(), next});
    rest = {next, rest.end()};
  }
}

std::vector<std::string_view> EncodedConversation::body(const Json& settings) {
  closing_ = "]," + dump_json(settings).substr(1);
  const std::string_view bytes = bytes_;
  std::vector<std::string_view> pieces;
  std::size_t taken = 0;
  // One marker writes the cache. The other is where the last request wrote it, which may be too far back to be found.
  for (const Checkpoint& segment : std::span(segments_).last(std::min<std::size_t>(segments_.size(), 2))) {
    if (!format_.traits().marks_cache || !segment.ends_in_input) continue;
    const std::size_t at = segment.bytes - kEndOfMessage.size();
    pieces.insert(pieces.end(), {bytes.substr(taken, at - taken), cache_marker_});
    taken = at;
  }
  pieces.insert(pieces.end(), {bytes.substr(taken), closing_});
  return pieces;
}

std::string EncodedConversation::prefix_digest() const {
  return format_.traits().signs_prefix ? segments_.back().digest.hex() : std::string();
}

bool EncodedConversation::void_signatures() {
  if (!format_.traits().signs_prefix || segments_.empty() || !segments_.back().has_reasoning) return false;
  digest_salt_ += '!';  // No stored digest matches any more, while those of later replies will.
  segments_.clear();
  return true;
}

void EncodedConversation::restart(const ModelRequest& request) {
  bytes_ = dump_json(format_.preamble(request));
  bytes_.resize(bytes_.size() - std::string_view("]}").size());
  system_prompt_ = request.system_prompt;
  tools_ = request.tools;
  forced_tool_ = request.forced_tool;
  messages_.clear();
  segment_of_call_.clear();
  segments_ = {
      {.bytes = bytes_.size(), .tokens = estimate_tokens(bytes_), .digest = Digest().add(digest_salt_).add(bytes_)}};
}

/// Drops the segments that `messages` does not have as they are: those that changed, and one that has grown.
void EncodedConversation::rewind_for(const Messages& messages) {
  const auto common = static_cast<std::size_t>(std::ranges::mismatch(messages_, messages).in1 - messages_.begin());
  const auto holds = [&](const Checkpoint& segment) {
    return segment.messages <= common &&
           (segment.messages == messages.size() || starts_segment(*messages[segment.messages]));
  };
  const std::size_t before = segments_.size();
  while (segments_.size() > 1 && !holds(segments_.back())) segments_.pop_back();
  messages_.resize(segments_.back().messages);
  bytes_.resize(segments_.back().bytes);
  if (segments_.size() < before) {
    std::erase_if(segment_of_call_, [this](const auto& call) { return call.second >= segments_.size(); });
  }
}

void EncodedConversation::append_segment(std::span<const MessagePtr> messages) {
  Segment segment =
      make_segment(messages, {instead_of_images(messages), [this](std::string_view id) { return claim_call_id(id); }});
  segment.number = segments_.size();
  segment.replays_reasoning = segment.reply != nullptr && can_replay(*segment.reply);
  for (const Json& item : format_.encode(segment)) {
    if (!bytes_.ends_with('[')) bytes_ += ',';
    bytes_ += dump_json(item);
  }
  messages_.insert(messages_.end(), messages.begin(), messages.end());

  Checkpoint next = segments_.back();
  if (format_.traits().signs_prefix) next.digest.add(std::string_view(bytes_).substr(next.bytes));
  next.messages = messages_.size();
  next.bytes = bytes_.size();
  next.tokens += estimate_segment(messages);
  if (segment.replays_reasoning) next.thinking_tokens += estimate_thinking(*segment.reply);
  next.ends_in_input = !segment.calls.empty() || !segment.inputs.empty();
  next.has_text_after_results = !segment.calls.empty() && !segment.inputs.empty();
  next.has_reasoning = next.has_reasoning || (segment.replays_reasoning && has_thinking(*segment.reply));
  segments_.push_back(next);
}

std::string_view EncodedConversation::instead_of_images(std::span<const MessagePtr> messages) const {
  if (!model_.accepts_images) return "[An image is left out here: this model cannot see images.]";
  const auto is_refused = [this](const MessagePtr& message) { return imageless_.contains(message); };
  return std::ranges::any_of(messages, is_refused)
             ? "[An image is left out here: the server refused the request with it.]"
             : "";
}

bool EncodedConversation::can_replay(const AssistantMessage& reply) const {
  return takes_reasoning_back_ && reply.provider == model_.provider && reply.api == model_.api &&
         reply.model == model_.id && (!format_.traits().signs_prefix || reply.prefix_digest == prefix_digest());
}

std::string EncodedConversation::claim_call_id(std::string_view stored_id) {
  constexpr std::size_t kPortableLength = 9;                 // Nine letters or digits suit even the strictest provider.
  std::string id(stored_id.substr(0, stored_id.find('|')));  // The Responses format adds the id of its item.
  Digest digest = Digest().add(stored_id).add(std::to_string(segment_of_call_.size()));
  while (!format_.accepts_call_id(id) || !segment_of_call_.emplace(id, segments_.size()).second) {
    id = digest.add(id).add("+").hex().substr(16 - kPortableLength);
  }
  return id;
}

}  // namespace piso
