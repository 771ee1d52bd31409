#include "providers/reply/reply_reader.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "providers/reply/json_view.hpp"

namespace piso {
namespace {

constexpr std::array<std::string_view, 6> kEventOpenings{":", "data:", "event:", "id:", "retry:", "error:"};

ProviderFailure not_a_reply(std::string_view content_type, std::string_view body) {
  return {Remedy::None, fmt::format("the server sent no model's reply (is the baseUrl right?) but {}: {}",
                                    content_type.empty() ? "this" : one_line(content_type, 80), one_line(body, 200))};
}

}  // namespace

ReplyReader::ReplyReader(std::unique_ptr<Decoder> decoder, std::function<void(std::string_view)> on_event)
    : decoder_(std::move(decoder)),
      on_event_(std::move(on_event)),
      parser_(std::make_unique<ChunkParser>()),
      splitter_([this](const SseEvent& event) { read_event(event); }) {}

ReplyReader::~ReplyReader() = default;

void ReplyReader::feed(std::string_view bytes) {
  if (shape_ == Shape::Events) return splitter_.feed(bytes);
  if (held_.size() + bytes.size() > kMaxEventBytes) {
    throw ProviderFailure(Remedy::None, fmt::format("the response is above {} MiB", kMaxEventBytes >> 20));
  }
  held_ += bytes;
  if (shape_ == Shape::Unknown) detect_shape();
}

/// The bytes decide, since servers label streams as JSON and JSON as streams.
void ReplyReader::detect_shape() {
  if (held_.starts_with(kUtf8Bom)) held_.erase(0, kUtf8Bom.size());
  held_.erase(0, held_.find_first_not_of(" \t\r\n"));
  const auto opens = [this](std::string_view opening) { return held_.starts_with(opening); };
  const auto may_open = [this](std::string_view opening) { return opening.starts_with(held_); };
  if (std::ranges::any_of(kEventOpenings, opens)) {
    shape_ = Shape::Events;
    splitter_.feed(std::exchange(held_, {}));
  } else if (!may_open(kUtf8Bom) && std::ranges::none_of(kEventOpenings, may_open)) {
    shape_ = Shape::Document;
  }
}

void ReplyReader::read_event(const SseEvent& event) {
  if (done_ || event.name == "ping") return;
  if (event.name == "error") throw failure_from_event(event.data);
  if (trim(event.data) == "[DONE]") {
    done_ = true;
  } else {
    read_json(event.data);
  }
}

void ReplyReader::read_json(std::string_view text) {
  if (on_event_) on_event_(text);
  const JsonView json = parser_->parse(text);
  const JsonView error = json["error"];
  if (error.is_object() || !error.text().empty() || (json.is_array() && contains(text, "\"error\""))) {
    throw failure_from_event(text);
  }
  done_ = decoder_->read(json);
}

Ending ReplyReader::finish(std::string_view content_type) {
  if (shape_ == Shape::Document) {
    if (!held_.starts_with('{') && !held_.starts_with('[')) throw not_a_reply(content_type, held_);
    read_json(held_);
    if (!done_) throw not_a_reply(content_type, held_);
  }
  if (!done_) splitter_.finish();
  if (const auto ending = decoder_->finish(done_)) return *ending;
  throw ProviderFailure(Remedy::Retry, shape_ == Shape::Unknown ? "the response is empty"
                                                                : "the stream ended before the reply did (if this "
                                                                  "server never says when it is done, set "
                                                                  "compat.supportsFinishReason to false)");
}

std::optional<Ending> ReplyReader::salvage() { return decoder_->ending() ? decoder_->finish(false) : std::nullopt; }

}  // namespace piso
