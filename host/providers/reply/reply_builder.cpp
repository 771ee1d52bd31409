#include "providers/reply/reply_builder.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/ids.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"

namespace piso {
namespace {

using Phase = StreamDelta::Phase;

Json parse_arguments(std::string_view text) {
  if (trim(text).empty()) return Json::object();
  Json arguments = parse_json(text);
  if (arguments.is_string()) arguments = parse_json(arguments.get<std::string>());  // Encoded twice.
  if (arguments.is_null()) return Json::object();
  if (!arguments.is_object()) throw Error("they are {}, not an object", arguments.type_name());
  return arguments;
}

/// Turns the text that has come into an object, or says why the call must not run.
void finalize_call(ToolCall& call, std::string_view interruption) {
  const std::string received = std::exchange(call.arguments.text, "{}");
  if (!interruption.empty()) {
    call.fault = interruption;
    return;
  }
  try {
    call.arguments = to_raw(parse_arguments(received));
  } catch (const Error& error) {
    call.fault = fmt::format("The call did not run, because its arguments could not be read ({}). They began: {}",
                             error.what(), utf8_head(received, 500));
  }
  if (call.name.empty()) call.fault = "The call did not run, because it names no tool.";
}

bool has_words(const Block& block) {
  const auto* text = std::get_if<Text>(&block);
  return text != nullptr && !trim(text->text).empty();
}

}  // namespace

ReplyBuilder::ReplyBuilder(const ModelInfo& model, std::function<void(const StreamDelta&)> on_delta)
    : model_(model),
      on_delta_(std::move(on_delta)),
      message_{.api = model.api, .provider = model.provider, .model = model.id} {}

std::size_t ReplyBuilder::open(Block block) {
  const std::size_t index = message_.content.size();
  if (index == kMaxReplyBlocks) {
    throw ProviderFailure(Remedy::None, fmt::format("the reply has over {} parts", kMaxReplyBlocks));
  }
  account_for(1);
  if (auto* call = std::get_if<ToolCall>(&block)) {
    account_for(call->id.size() + call->name.size());
    call->id = unique_call_id(call->id);
    call->arguments = {};
  }
  message_.content.push_back(std::move(block));
  is_open_.push_back(true);
  emit(Phase::Start, index, {});
  return index;
}

void ReplyBuilder::append(std::size_t index, std::string_view piece) {
  if (piece.empty()) return;
  account_for(piece.size());
  text(index) += piece;
  if (is_open_[index]) emit(Phase::Delta, index, piece);
}

void ReplyBuilder::close(std::size_t index) {
  if (!is_open_.at(index) || std::holds_alternative<ToolCall>(message_.content[index])) return;
  is_open_[index] = false;
  emit(Phase::End, index, text(index));
}

std::string& ReplyBuilder::text(std::size_t index) {
  return std::visit(Overloaded{[](ToolCall& call) -> std::string& { return call.arguments.text; },
                               [](Image& image) -> std::string& { return image.base64; },
                               [](auto& words) -> std::string& { return words.text; }},
                    message_.content.at(index));
}

void ReplyBuilder::set_response_id(std::string_view id) {
  if (message_.response_id.empty()) message_.response_id = id;
}

void ReplyBuilder::account_for(std::size_t bytes) {
  size_ += bytes;
  if (size_ > kMaxReplyBytes) {
    throw ProviderFailure(Remedy::None, fmt::format("the reply is above {} MiB", kMaxReplyBytes >> 20));
  }
}

ModelReply ReplyBuilder::finish(Ending ending) {
  const bool cut = ending == Ending::OutputLimit;
  const std::vector<const ToolCall*> calls = tool_calls_of(message_);
  if (cut && message_.content.empty() && message_.usage.output == 0) {
    return fail({Remedy::Compact, "the context window has no room left for a reply"});
  }
  if (!cut && calls.empty() && std::ranges::none_of(message_.content, has_words)) {
    return fail({Remedy::Retry, "the reply is empty"});
  }
  for (std::size_t index = 0; index < message_.content.size(); ++index) {
    close(index);
    auto* call = std::get_if<ToolCall>(&message_.content[index]);
    if (call == nullptr) continue;
    // Some servers close the braces of a call that was cut, so even one that parses may be half of it.
    finalize_call(*call, cut && call == calls.back() ? "The call did not run, because the reply reached its limit of "
                                                       "output tokens within it. Do the work in smaller calls."
                                                     : "");
    is_open_[index] = false;
    emit(Phase::End, index, {});
  }
  // The calls decide, since servers report `stop` after calling tools and `tool_calls` after calling none.
  return conclude(!calls.empty() ? StopReason::ToolUse : cut ? StopReason::Length : StopReason::Stop, {});
}

ModelReply ReplyBuilder::fail(const ProviderFailure& failure) {
  ModelReply reply = conclude(StopReason::Error, fmt::format("{}: {}", model_.reference(), failure.what()));
  reply.remedy = failure.remedy;
  reply.retry_after = failure.retry_after;
  reply.refused = failure.refused;
  return reply;
}

ModelReply ReplyBuilder::abort() { return conclude(StopReason::Aborted, "The request was aborted"); }

std::string ReplyBuilder::unique_call_id(const std::string& wanted) const {
  const auto has_it = [&wanted](const ToolCall* call) { return call->id == wanted; };
  return wanted.empty() || std::ranges::any_of(tool_calls_of(message_), has_it) ? "call_" + random_hex(16) : wanted;
}

void ReplyBuilder::emit(Phase phase, std::size_t index, std::string_view text) const {
  if (!on_delta_) return;
  using Kind = StreamDelta::Kind;
  const Block& block = message_.content[index];
  const auto* call = std::get_if<ToolCall>(&block);
  const Kind kind = call != nullptr                       ? Kind::ToolCall
                    : std::holds_alternative<Text>(block) ? Kind::Text
                                                          : Kind::Thinking;
  on_delta_({kind, phase, index, text, call});
}

ModelReply ReplyBuilder::conclude(StopReason reason, std::string error) {
  message_.stop_reason = reason;
  message_.error_message = std::move(error);
  for (Block& block : message_.content) {
    auto* call = std::get_if<ToolCall>(&block);
    if (call != nullptr && message_.failed()) {
      finalize_call(*call, "The call did not run, because the reply broke off.");
    }
  }
  compute_cost();
  return {.message = std::move(message_)};
}

void ReplyBuilder::compute_cost() {
  Usage& usage = message_.usage;
  usage.cost = model_.cost_of(usage);
  if (!billed_cost_ || *billed_cost_ < 0) return;
  // The bill is one sum. It is shared out as the listed prices would, or by tokens where there are none.
  const Cost shares = usage.cost.total() > 0 ? usage.cost : ModelInfo{.price = {1, 1, 1, 1}}.cost_of(usage);
  const double scale = shares.total() > 0 ? *billed_cost_ / shares.total() : 0;
  usage.cost = {shares.input * scale, shares.output * scale, shares.cache_read * scale, shares.cache_write * scale};
}

}  // namespace piso
