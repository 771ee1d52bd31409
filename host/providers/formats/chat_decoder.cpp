// Replies in chat completions, with every deviation that servers are known for.
#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/formats/chat_calls.hpp"
#include "providers/formats/finish_reason.hpp"
#include "providers/formats/formats.hpp"
#include "providers/formats/think_tags.hpp"
#include "providers/reply/json_view.hpp"

namespace piso {
namespace {

std::string_view thought_signature_in(JsonView holder) {
  return holder["extra_content"]["google"]["thought_signature"].text();
}

class ChatDecoder final : public Decoder {
 public:
  ChatDecoder(ReplyBuilder& reply, bool needs_ending) : reply_(reply), needs_ending_(needs_ending) {}

  bool read(JsonView chunk) override {
    const auto [id, choices, usage, groq] = chunk.pick({"id", "choices", "usage", "x_groq"});
    reply_.set_response_id(id.text());
    read_usage(usage);
    read_usage(groq["usage"]);
    bool whole = false;
    choices.each([&](JsonView choice) {
      const auto [index, delta, reason, own_usage, error] =
          choice.pick({"index", "delta", "finish_reason", "usage", "error"});
      if (index.count().value_or(0) != 0) return;
      whole = !delta && reply_.size() == 0 && choice["message"];
      const std::size_t before = reply_.size();
      read_delta(whole ? choice["message"] : delta, whole);
      if (ending_ && reply_.size() > before) went_on_after_ending_ = true;
      read_usage(own_usage);
      if (error.is_object()) throw failure_from_event(error.raw());
      if (!reason.text().empty()) read_finish(reason.text(), choice["native_finish_reason"].text());
    });
    return whole;
  }

  /// Some relays say `stop` in every chunk, and then that means nothing.
  std::optional<Ending> ending() const override { return went_on_after_ending_ ? std::nullopt : ending_; }

  std::optional<Ending> finish(bool marked) override {
    tags_.flush();
    if (!details_.empty()) reply_.block<Thinking>(*first_thinking_).signature = dump_json(details_);
    if (reply_.size() == 0 && ending_ == Ending::Complete && !native_reason_.empty()) {
      throw ProviderFailure(Remedy::Retry,
                            "the reply is empty; the provider's reason is " + one_line(native_reason_, 200));
    }
    return !ending_ && (marked || !needs_ending_) ? Ending::Complete : ending_;
  }

 private:
  void read_delta(JsonView delta, bool whole) {
    // Nearly every chunk is just this.
    if (const JsonView text = delta.only("content"); !text.text().empty()) return tags_.feed(text.text());

    for (const std::string_view source : {"reasoning_content", "reasoning", "reasoning_text"}) {
      if (const std::string_view piece = delta[source].text(); !piece.empty()) {
        add_thinking(piece, source);
        break;  // Some servers send the same text under two names.
      }
    }
    delta["reasoning_details"].each([this](JsonView detail) { add_detail(detail); });

    const JsonView content = delta["content"];
    tags_.feed(content.text());
    content.each([this](JsonView part) {
      part["thinking"].each([this](JsonView thought) { add_thinking(thought["text"].text(), "content"); });
      tags_.feed(part["text"].text());
    });
    tags_.feed(delta["refusal"].text());

    std::int64_t position = 0;
    delta["tool_calls"].each([&](JsonView call) { add_call(call, whole ? position++ : call["index"].count()); });
    if (const auto signature = thought_signature_in(delta); !signature.empty()) calls_.add({.signature = signature});
  }

  void add_call(JsonView call, std::optional<std::int64_t> index) {
    tags_.flush();
    end_thinking();
    const JsonView arguments = call["function"]["arguments"];
    const std::string object = arguments.is_object() ? arguments.raw() : std::string();
    calls_.add({index, call["id"].text(), call["function"]["name"].text(), object.empty() ? arguments.text() : object,
                thought_signature_in(call)});
  }

  void add_text(std::string_view piece) {
    end_thinking();
    if (!text_) text_ = reply_.open(Text{});
    reply_.append(*text_, piece);
  }

  void add_thinking(std::string_view piece, std::string_view source) {
    if (!thinking_) thinking_ = reply_.open(Thinking{.signature = std::string(source)});
    if (!first_thinking_) first_thinking_ = thinking_;
    reply_.append(*thinking_, piece);
  }

  void end_thinking() {
    if (thinking_) reply_.close(*thinking_);
    thinking_.reset();
  }

  /// OpenRouter's opaque reasoning comes in pieces, and has to go back whole.
  void add_detail(JsonView view) {
    constexpr std::size_t kOverhead = 100;
    if (!view.is_object()) return;
    const std::string raw = view.raw();
    reply_.account_for(raw.size() + kOverhead);
    if (!first_thinking_) add_thinking({}, {});

    Json piece = parse_json(raw);
    const auto same = std::find_if(details_.rbegin(), details_.rend(), [&piece](const Json& detail) {
      return field(detail, "type") == field(piece, "type") && field(detail, "index") == field(piece, "index");
    });
    if (same == details_.rend() || piece.contains("data")) return details_.push_back(std::move(piece));
    for (const auto& [key, value] : piece.items()) {
      Json& held = (*same)[key];
      if ((key == "text" || key == "summary") && held.is_string() && value.is_string()) {
        held.get_ref<std::string&>() += value.get_ref<const std::string&>();
      } else if (value.is_string() ? !value.get_ref<const std::string&>().empty() : !value.is_null()) {
        held = value;
      }
    }
  }

  void read_finish(std::string_view reason, std::string_view native_reason) {
    native_reason_ = native_reason == "end_turn" || native_reason == reason ? "" : native_reason;
    const Ending ending = ending_for(reason).value_or(Ending::Complete);
    // OpenRouter says `stop` even if the provider's own reason is a failure, for which ending_for() throws.
    if (reason == "stop") ending_for(native_reason);
    if (ending_ != Ending::OutputLimit) ending_ = ending;
  }

  /// The last one wins: some servers send running totals.
  void read_usage(JsonView counts) {
    if (!counts.is_object()) return;
    const std::int64_t prompt = counts["prompt_tokens"].count().value_or(0);
    const std::int64_t completion = counts["completion_tokens"].count().value_or(0);
    if (prompt + completion == 0) return;
    const JsonView details = counts["prompt_tokens_details"];
    Usage& usage = reply_.usage();
    usage.cache_read =
        std::max({details["cached_tokens"].count().value_or(0), counts["cached_tokens"].count().value_or(0),
                  counts["prompt_cache_hit_tokens"].count().value_or(0)});
    usage.cache_write = details["cache_write_tokens"].count().value_or(0);
    usage.input = std::max<std::int64_t>(prompt - usage.cache_read - usage.cache_write, 0);
    // Gemini and xAI count reasoning only in the total.
    usage.output = std::max(completion, counts["total_tokens"].count().value_or(0) - prompt);
    if (const auto cost = counts["cost"].number()) reply_.set_billed_cost(*cost);
  }

  ReplyBuilder& reply_;
  const bool needs_ending_;
  CallAssembler calls_{reply_};
  ThinkTags tags_{[this](std::string_view piece) { add_thinking(piece, {}); },
                  [this](std::string_view piece) { add_text(piece); }};
  std::optional<std::size_t> text_;
  std::optional<std::size_t> thinking_;
  std::optional<std::size_t> first_thinking_;
  Json details_ = Json::array();
  std::optional<Ending> ending_;
  bool went_on_after_ending_ = false;
  std::string native_reason_;
};

}  // namespace

std::unique_ptr<Decoder> make_chat_decoder(ReplyBuilder& reply, bool needs_ending) {
  return std::make_unique<ChatDecoder>(reply, needs_ending);
}

}  // namespace piso
