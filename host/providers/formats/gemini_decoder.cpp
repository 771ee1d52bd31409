// Replies in Gemini's own format. Each chunk has the shape of a whole reply, and a call comes in one piece.
#include <algorithm>

#include "providers/formats/finish_reason.hpp"
#include "providers/formats/formats.hpp"
#include "providers/reply/json_view.hpp"

namespace piso {
namespace {

class GeminiDecoder final : public Decoder {
 public:
  explicit GeminiDecoder(ReplyBuilder& reply) : reply_(reply) {}

  bool read(JsonView chunk) override {
    if (chunk.is_array()) {  // A proxy that drops `alt=sse` gets all chunks as one list.
      chunk.each([this](JsonView each) { read(each); });
      return ending_.has_value();
    }
    reply_.set_response_id(chunk["responseId"].text());
    read_usage(chunk["usageMetadata"]);
    if (const auto reason = chunk["promptFeedback"]["blockReason"].text(); !reason.empty()) {
      throw stopped_by_server(Remedy::None, reason);
    }
    chunk["candidates"].each([this](JsonView candidate) {
      if (candidate["index"].count().value_or(0) != 0) return;
      candidate["content"]["parts"].each([this](JsonView part) { read_part(part); });
      const std::string_view reason = candidate["finishReason"].text();
      if (reason.empty()) return;
      // Some relays name a call as a reason of its own. Whatever else Google adds to its list is a failure.
      ending_ = reason == "FUNCTION_CALL" ? Ending::Complete : ending_for(reason);
      if (!ending_) throw stopped_by_server(Remedy::None, reason);
    });
    return ending_.has_value() && chunk["usageMetadata"].is_object();
  }

  std::optional<Ending> ending() const override { return ending_; }

 private:
  void read_part(JsonView part) {
    const std::string_view signature = part["thoughtSignature"].text();
    reply_.account_for(signature.size());
    if (const JsonView call = part["functionCall"]; call.is_object()) {
      end_words();
      const std::size_t block = reply_.open(ToolCall{.id = std::string(call["id"].text()),
                                                     .name = std::string(call["name"].text()),
                                                     .signature = std::string(signature)});
      return reply_.append(block, call["args"].raw());
    }
    const std::string_view text = part["text"].text();
    if (text.empty() && signature.empty()) return;
    const bool is_thought = part["thought"].raw() == "true";
    if (!words_ || is_thought != is_thought_) {
      end_words();
      words_ = reply_.open(is_thought ? Block(Thinking{}) : Block(Text{}));
      is_thought_ = is_thought;
    }
    reply_.append(*words_, text);
    if (signature.empty()) return;
    if (is_thought) {
      reply_.block<Thinking>(*words_).signature = signature;
    } else {
      reply_.block<Text>(*words_).signature = signature;
    }
  }

  void end_words() {
    if (words_) reply_.close(*words_);
    words_.reset();
  }

  void read_usage(JsonView counts) {
    if (!counts.is_object()) return;
    const auto count = [counts](std::string_view key) { return counts[key].count().value_or(0); };
    Usage& usage = reply_.usage();
    usage.cache_read = count("cachedContentTokenCount");
    usage.input = std::max<std::int64_t>(count("promptTokenCount") - usage.cache_read, 0);
    usage.output = count("candidatesTokenCount") + count("thoughtsTokenCount");
  }

  ReplyBuilder& reply_;
  std::optional<std::size_t> words_;  ///< The block of text or thinking that is open.
  bool is_thought_ = false;
  std::optional<Ending> ending_;
};

}  // namespace

std::unique_ptr<Decoder> make_gemini_decoder(ReplyBuilder& reply) { return std::make_unique<GeminiDecoder>(reply); }

}  // namespace piso
