#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace piso {

/// Separates reasoning that a server leaves in the text, between `<think>` or `<thought>` tags. Only a tag at the very
/// start counts, so that a reply may talk about them. A tag may be split between pieces.
class ThinkTags {
 public:
  using Sink = std::function<void(std::string_view)>;

  ThinkTags(Sink on_thinking, Sink on_text) : on_thinking_(std::move(on_thinking)), on_text_(std::move(on_text)) {}

  void feed(std::string_view piece);
  /// Passes on what was held back because it might have been the start of a tag.
  void flush();

 private:
  enum class Place { Start, Inside, JustAfter, Text };

  void read_start();
  void read_inside();

  Sink on_thinking_;
  Sink on_text_;
  Place place_ = Place::Start;
  std::string_view closing_;
  std::string held_;
};

}  // namespace piso
