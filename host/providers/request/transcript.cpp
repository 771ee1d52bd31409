#include "providers/request/transcript.hpp"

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
std::int64_t estimate_turn(std::span<const MessagePtr> messages) {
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

Transcript::Transcript(const ModelInfo& model, const WireFormat& format, std::set<MessagePtr> imageless)
    : model_(model),
      format_(format),
      imageless_(std::move(imageless)),
      cache_marker_(",\"cache_control\":" + dump_json(cache_control(model))),
      takes_reasoning_back_(bool_field(from_raw(model.compat), "supportsReasoningReplay", true)) {}

void Transcript::update(const ModelRequest& request) {
  if (turns_.empty() || request.system_prompt != system_prompt_ || request.tools != tools_ ||
      request.forced_tool != forced_tool_) {
    restart(request);
  }
  rewind_for(request.messages);

  std::span<const MessagePtr> rest = std::span(request.messages).subspan(messages_.size());
  while (!rest.empty()) {
    const auto next = std::find_if(rest.begin() + 1, rest.end(), [](const MessagePtr& m) { return starts_turn(*m); });
    append_turn({rest.begin(), next});
    rest = {next, rest.end()};
  }
}

std::vector<std::string_view> Transcript::body(const Json& settings) {
  closing_ = "]," + dump_json(settings).substr(1);
  const std::string_view bytes = bytes_;
  std::vector<std::string_view> pieces;
  std::size_t taken = 0;
  // One marker writes the cache. The other is where the last request wrote it, which may be too far back to be found.
  for (const Checkpoint& turn : std::span(turns_).last(std::min<std::size_t>(turns_.size(), 2))) {
    if (!format_.traits().marks_cache || !turn.ends_in_input) continue;
    const std::size_t at = turn.bytes - kEndOfMessage.size();
    pieces.insert(pieces.end(), {bytes.substr(taken, at - taken), cache_marker_});
    taken = at;
  }
  pieces.insert(pieces.end(), {bytes.substr(taken), closing_});
  return pieces;
}

std::string Transcript::prefix_digest() const {
  return format_.traits().signs_prefix ? turns_.back().digest.hex() : std::string();
}

bool Transcript::void_signatures() {
  if (!format_.traits().signs_prefix || turns_.empty() || !turns_.back().has_reasoning) return false;
  digest_salt_ += '!';  // No stored digest matches any more, while those of later replies will.
  turns_.clear();
  return true;
}

void Transcript::restart(const ModelRequest& request) {
  bytes_ = dump_json(format_.preamble(request));
  bytes_.resize(bytes_.size() - std::string_view("]}").size());
  system_prompt_ = request.system_prompt;
  tools_ = request.tools;
  forced_tool_ = request.forced_tool;
  messages_.clear();
  turn_of_call_.clear();
  turns_ = {
      {.bytes = bytes_.size(), .tokens = estimate_tokens(bytes_), .digest = Digest().add(digest_salt_).add(bytes_)}};
}

/// Drops the turns that `messages` does not have as they are: those that changed, and one that has grown.
void Transcript::rewind_for(const Messages& messages) {
  const auto common = static_cast<std::size_t>(std::ranges::mismatch(messages_, messages).in1 - messages_.begin());
  const auto holds = [&](const Checkpoint& turn) {
    return turn.messages <= common && (turn.messages == messages.size() || starts_turn(*messages[turn.messages]));
  };
  const std::size_t before = turns_.size();
  while (turns_.size() > 1 && !holds(turns_.back())) turns_.pop_back();
  messages_.resize(turns_.back().messages);
  bytes_.resize(turns_.back().bytes);
  if (turns_.size() < before) {
    std::erase_if(turn_of_call_, [this](const auto& call) { return call.second >= turns_.size(); });
  }
}

void Transcript::append_turn(std::span<const MessagePtr> messages) {
  Turn turn =
      make_turn(messages, {instead_of_images(messages), [this](std::string_view id) { return claim_call_id(id); }});
  turn.number = turns_.size();
  turn.replays_reasoning = turn.reply != nullptr && can_replay(*turn.reply);
  for (const Json& item : format_.encode(turn)) {
    if (!bytes_.ends_with('[')) bytes_ += ',';
    bytes_ += dump_json(item);
  }
  messages_.insert(messages_.end(), messages.begin(), messages.end());

  Checkpoint next = turns_.back();
  if (format_.traits().signs_prefix) next.digest.add(std::string_view(bytes_).substr(next.bytes));
  next.messages = messages_.size();
  next.bytes = bytes_.size();
  next.tokens += estimate_turn(messages);
  if (turn.replays_reasoning) next.thinking_tokens += estimate_thinking(*turn.reply);
  next.ends_in_input = !turn.calls.empty() || !turn.inputs.empty();
  next.has_text_after_results = !turn.calls.empty() && !turn.inputs.empty();
  next.has_reasoning = next.has_reasoning || (turn.replays_reasoning && has_thinking(*turn.reply));
  turns_.push_back(next);
}

std::string_view Transcript::instead_of_images(std::span<const MessagePtr> messages) const {
  if (!model_.accepts_images) return "[An image is left out here: this model cannot see images.]";
  const auto is_refused = [this](const MessagePtr& message) { return imageless_.contains(message); };
  return std::ranges::any_of(messages, is_refused)
             ? "[An image is left out here: the server refused the request with it.]"
             : "";
}

bool Transcript::can_replay(const AssistantMessage& reply) const {
  return takes_reasoning_back_ && reply.provider == model_.provider && reply.api == model_.api &&
         reply.model == model_.id && (!format_.traits().signs_prefix || reply.prefix_digest == prefix_digest());
}

std::string Transcript::claim_call_id(std::string_view stored_id) {
  constexpr std::size_t kPortableLength = 9;                 // Nine letters or digits suit even the strictest provider.
  std::string id(stored_id.substr(0, stored_id.find('|')));  // The Responses format adds the id of its item.
  Digest digest = Digest().add(stored_id).add(std::to_string(turn_of_call_.size()));
  while (!format_.accepts_call_id(id) || !turn_of_call_.emplace(id, turns_.size()).second) {
    id = digest.add(id).add("+").hex().substr(16 - kPortableLength);
  }
  return id;
}

}  // namespace piso
