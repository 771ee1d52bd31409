// Replies in Anthropic's Messages. Kinds of events and blocks that are unknown are passed over, as its docs ask.
#include <map>

#include "base/text.hpp"
#include "providers/formats/formats.hpp"
#include "providers/reply/json_view.hpp"

namespace piso {
namespace {

class AnthropicDecoder final : public Decoder {
 public:
  explicit AnthropicDecoder(ReplyBuilder& reply) : reply_(reply) {}

  bool read(JsonView event) override {
    const std::string_view type = event["type"].text();
    const std::int64_t index = event["index"].count().value_or(0);
    if (type == "content_block_delta") {
      read_delta(index, event["delta"]);
    } else if (type == "content_block_start") {
      start_block(index, event["content_block"]);
    } else if (type == "content_block_stop") {
      if (const auto slot = slots_.find(index); slot != slots_.end()) reply_.close(slot->second.block);
    } else if (type == "message_start") {
      read_message(event["message"]);
    } else if (type == "message_delta") {
      read_usage(event["usage"]);
      read_stop(event["delta"]);
    } else if (type == "message") {
      read_message(event);
      read_stop(event);
    }
    return type == "message_stop" || type == "message";
  }

  std::optional<Ending> ending() const override { return ending_; }
  std::optional<Ending> finish(bool marked) override { return !ending_ && marked ? Ending::Complete : ending_; }

 private:
  struct Slot {
    std::size_t block;
    bool is_thinking = false;
  };

  void read_message(JsonView message) {
    reply_.set_response_id(message["id"].text());
    read_usage(message["usage"]);
    std::int64_t index = 0;
    message["content"].each([&](JsonView block) { start_block(index++, block); });
  }

  void start_block(std::int64_t index, JsonView block) {
    const std::string_view type = block["type"].text();
    slots_.erase(index);
    if (type == "text") {
      slots_[index] = {reply_.open(Text{})};
    } else if (type == "thinking" || type == "redacted_thinking") {
      slots_[index] = {reply_.open(Thinking{.redacted = type != "thinking"}), true};
    } else if (type == "tool_use") {
      slots_[index] = {
          reply_.open(ToolCall{.id = std::string(block["id"].text()), .name = std::string(block["name"].text())})};
      if (const std::string input = block["input"].raw(); input != "{}") reply_.append(slots_[index].block, input);
    }
    read_delta(index, block);  // A block may start with some of its content, or all.
  }

  void read_delta(std::int64_t index, JsonView delta) {
    const auto found = slots_.find(index);
    if (found == slots_.end()) return;
    const Slot& slot = found->second;
    for (const std::string_view key : {"text", "thinking", "partial_json"}) {
      reply_.append(slot.block, delta[key].text());
    }
    if (!slot.is_thinking) return;
    for (const std::string_view key : {"signature", "data"}) {
      reply_.account_for(delta[key].text().size());
      reply_.block<Thinking>(slot.block).signature += delta[key].text();
    }
  }

  void read_stop(JsonView holder) {
    const std::string_view reason = holder["stop_reason"].text();
    if (reason == "refusal" || reason == "sensitive") {
      const std::string why = one_line(holder["stop_details"]["explanation"].text(), 300);
      throw ProviderFailure(Remedy::None, "the model refused to go on" + (why.empty() ? "" : ": " + why));
    }
    if (reason == "model_context_window_exceeded") throw ProviderFailure(Remedy::Compact, "the context window is full");
    if (reason == "pause_turn") throw ProviderFailure(Remedy::Retry, "the server paused the reply before its end");
    if (!reason.empty()) ending_ = reason == "max_tokens" ? Ending::OutputLimit : Ending::Complete;
  }

  /// Counts are totals so far. A gateway may know the input only at the end, or repeat it there as 0.
  void read_usage(JsonView counts) {
    const auto update = [counts](std::int64_t& count, std::string_view key) {
      if (const std::int64_t reported = counts[key].count().value_or(0); reported > 0) count = reported;
    };
    Usage& usage = reply_.usage();
    update(usage.input, "input_tokens");
    update(usage.output, "output_tokens");
    update(usage.cache_read, "cache_read_input_tokens");
    update(usage.cache_write, "cache_creation_input_tokens");
  }

  ReplyBuilder& reply_;
  std::map<std::int64_t, Slot> slots_;
  std::optional<Ending> ending_;
};

}  // namespace

std::unique_ptr<Decoder> make_anthropic_decoder(ReplyBuilder& reply) {
  return std::make_unique<AnthropicDecoder>(reply);
}

}  // namespace piso
