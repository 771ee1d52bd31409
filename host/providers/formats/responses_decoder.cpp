// Replies in OpenAI's Responses. Ids and signatures are stored in pi's forms, so that either program can send them
// back.
#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/formats/finish_reason.hpp"
#include "providers/formats/formats.hpp"
#include "providers/reply/json_view.hpp"

namespace piso {
namespace {

/// The text or the arguments of an item that is done.
std::string whole_text_of(JsonView item) {
  const JsonView arguments = item["arguments"];
  std::string text = arguments.is_object() ? arguments.raw() : std::string(arguments.text());
  item["summary"].each([&text](JsonView part) { text.append(text.empty() ? "" : "\n\n").append(part["text"].text()); });
  if (!text.empty()) return text;
  item["content"].each([&text](JsonView part) { text.append(part["text"].text()).append(part["refusal"].text()); });
  return text;
}

class ResponsesDecoder final : public Decoder {
 public:
  explicit ResponsesDecoder(ReplyBuilder& reply) : reply_(reply) {}

  bool read(JsonView event) override {
    const std::string_view type = event["type"].text();
    if (type.ends_with(".delta")) {
      read_delta(type, event);
    } else if (type == "response.output_item.added") {
      start(event["item"], event["output_index"].count());
    } else if (type == "response.output_item.done") {
      finish_item(event["item"], event["output_index"].count());
    } else if (type == "response.reasoning_summary_part.added") {
      const Item* item = find("reasoning", event["item_id"].text(), event["output_index"].count());
      if (item != nullptr && !reply_.text(item->block).empty()) reply_.append(item->block, "\n\n");
    } else if (type == "error") {
      throw failure_from_event(event.raw());
    } else if (type == "response.completed" || type == "response.incomplete" || type == "response.failed") {
      conclude(event["response"], type.substr(type.find('.') + 1));
    } else if (event["output"].is_array()) {
      conclude(event, event["status"].text());
    }
    return ending_.has_value();
  }

  std::optional<Ending> ending() const override { return ending_; }

 private:
  struct Item {
    std::string type;
    std::string id;
    std::optional<std::int64_t> index;
    std::size_t block;
  };

  /// Some servers give no index, and some change the id from one event to the next.
  const Item* find(std::string_view type, std::string_view id, std::optional<std::int64_t> index) const {
    const auto found = std::find_if(items_.rbegin(), items_.rend(), [&](const Item& item) {
      return item.type == type &&
             (index && item.index ? item.index == index : id.empty() || item.id.empty() || item.id == id);
    });
    return found != items_.rend() ? &*found : nullptr;
  }

  const Item* start(JsonView item, std::optional<std::int64_t> index) {
    const std::string_view type = item["type"].text();
    const std::string_view id = item["id"].text();
    std::size_t block = 0;
    if (type == "message") {
      block = reply_.open(Text{});
    } else if (type == "reasoning") {
      block = reply_.open(Thinking{});
    } else if (type == "function_call") {
      const std::string_view call_id = item["call_id"].text();
      block = reply_.open(
          ToolCall{.id = id.empty() || call_id.empty() ? std::string(call_id) : fmt::format("{}|{}", call_id, id),
                   .name = std::string(item["name"].text())});
    } else {
      return nullptr;
    }
    reply_.account_for(id.size());
    return &items_.emplace_back(Item{std::string(type), std::string(id), index, block});
  }

  void read_delta(std::string_view event_type, JsonView event) {
    const std::string_view type = event_type == "response.output_text.delta" || event_type == "response.refusal.delta"
                                      ? "message"
                                  : event_type == "response.function_call_arguments.delta" ? "function_call"
                                  : event_type.starts_with("response.reasoning")           ? "reasoning"
                                                                                           : "";
    if (const Item* item = find(type, event["item_id"].text(), event["output_index"].count())) {
      reply_.append(item->block, event["delta"].text());
    }
  }

  /// Where the finished item differs from the sum of its deltas, the item counts.
  void finish_item(JsonView done, std::optional<std::int64_t> index) {
    const Item* item = find(done["type"].text(), done["id"].text(), index);
    if (item == nullptr) item = start(done, index);
    if (item == nullptr) return;

    const std::string whole = whole_text_of(done);
    std::string& text = reply_.text(item->block);
    if (whole.starts_with(text)) {
      reply_.append(item->block, std::string_view(whole).substr(text.size()));
    } else if (!whole.empty()) {
      reply_.account_for(whole.size());
      text = whole;
    }
    sign(*item, done);
    reply_.close(item->block);
  }

  void sign(const Item& item, JsonView done) {
    if (item.type == "reasoning") {
      std::string& signature = reply_.block<Thinking>(item.block).signature;
      signature = done.raw();
      reply_.account_for(signature.size());
    } else if (item.type == "message" && !item.id.empty()) {
      Json signature{{"v", 1}, {"id", item.id}};
      if (const auto phase = done["phase"].text(); !phase.empty()) signature["phase"] = utf8_head(phase, 64);
      reply_.block<Text>(item.block).signature = dump_json(signature);
    }
  }

  void conclude(JsonView response, std::string_view status) {
    reply_.set_response_id(response["id"].text());
    read_usage(response["usage"]);
    if (response["error"].is_object()) throw failure_from_event(response["error"].raw());
    if (status == "failed" || status == "cancelled") {
      throw ProviderFailure(Remedy::Retry, fmt::format("the response {}", status));
    }

    const bool streamed = !items_.empty();
    std::int64_t position = 0;
    response["output"].each([&](JsonView done) {
      if (!streamed) return finish_item(done, position++);
      // Azure sends the encrypted reasoning only here.
      const Item* item = done["encrypted_content"] ? find("reasoning", done["id"].text(), {}) : nullptr;
      if (item != nullptr) sign(*item, done);
    });

    const std::string_view reason = response["incomplete_details"]["reason"].text();
    if (reason == "content_filter") {
      throw ProviderFailure(Remedy::None, "the server's content filter stopped the reply");
    }
    if (status == "incomplete" && !reason.empty() && reason != "max_output_tokens" &&
        ending_for(reason) != Ending::OutputLimit) {
      throw stopped_by_server(Remedy::None, reason);
    }
    ending_ = status == "incomplete" ? Ending::OutputLimit : Ending::Complete;
  }

  void read_usage(JsonView counts) {
    Usage& usage = reply_.usage();
    usage.cache_read = counts["input_tokens_details"]["cached_tokens"].count().value_or(0);
    usage.cache_write = counts["input_tokens_details"]["cache_write_tokens"].count().value_or(0);
    usage.input =
        std::max<std::int64_t>(counts["input_tokens"].count().value_or(0) - usage.cache_read - usage.cache_write, 0);
    usage.output = counts["output_tokens"].count().value_or(0);
  }

  ReplyBuilder& reply_;
  std::vector<Item> items_;
  std::optional<Ending> ending_;
};

}  // namespace

std::unique_ptr<Decoder> make_responses_decoder(ReplyBuilder& reply) {
  return std::make_unique<ResponsesDecoder>(reply);
}

}  // namespace piso
