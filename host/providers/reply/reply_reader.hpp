#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "providers/http/sse.hpp"
#include "providers/reply/reply_builder.hpp"

namespace piso {

class ChunkParser;
class JsonView;

/// Reads one reply of a wire format into a ReplyBuilder. Throws a ProviderFailure where the reply reports one.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Takes one event of a stream, or all of a reply that was not streamed. Returns true if no other can follow.
  virtual bool read(JsonView event) = 0;
  /// What the server has said of the reply's end, if anything. It decides whether a broken connection lost anything.
  virtual std::optional<Ending> ending() const = 0;
  /// Hands over what was held back. `marked` tells that the body ended with `[DONE]` or was one whole document.
  /// Returns no value if the reply was cut short.
  virtual std::optional<Ending> finish(bool /*marked*/) { return ending(); }
};

/// Reads the body of a 2xx response, which should be a stream of events but may be one JSON document, or a web page.
class ReplyReader {
 public:
  /// `on_event` hears the text of each event, and may be empty.
  explicit ReplyReader(std::unique_ptr<Decoder> decoder, std::function<void(std::string_view)> on_event = {});
  ReplyReader(const ReplyReader&) = delete;
  ReplyReader& operator=(const ReplyReader&) = delete;
  ~ReplyReader();

  void feed(std::string_view bytes);
  /// The last event has come, whether or not the server goes on to end the response.
  bool done() const { return done_; }
  /// Grows while a document arrives, which the builder sees only at its end.
  std::size_t document_size() const { return shape_ == Shape::Document ? held_.size() : 0; }

  /// Call it after the last event or the end of the body. Throws a ProviderFailure unless the reply is whole.
  Ending finish(std::string_view content_type);
  /// Call it after the connection broke or stalled. Returns the ending if the reply was whole by then.
  std::optional<Ending> salvage();

 private:
  enum class Shape { Unknown, Events, Document };

  void detect_shape();
  void read_event(const SseEvent& event);
  void read_json(std::string_view text);

  std::unique_ptr<Decoder> decoder_;
  std::function<void(std::string_view)> on_event_;
  std::unique_ptr<ChunkParser> parser_;
  SseSplitter splitter_;
  Shape shape_ = Shape::Unknown;
  std::string held_;  ///< A document, or the first bytes while the shape is unknown.
  bool done_ = false;
};

}  // namespace piso
