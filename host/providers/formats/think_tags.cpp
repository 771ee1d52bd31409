#include "providers/formats/think_tags.hpp"

#include <algorithm>
#include <utility>

namespace piso {
namespace {

constexpr std::pair<std::string_view, std::string_view> kThinkTags[] = {{"<think>", "</think>"},
                                                                        {"<thought>", "</thought>"}};
constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::size_t kMaxLeadingBlanks = 64;

}  // namespace

void ThinkTags::feed(std::string_view piece) {
  if (piece.empty()) return;
  if (place_ == Place::Text) return on_text_(piece);
  held_ += piece;
  if (place_ == Place::Start) read_start();
  if (place_ == Place::Inside) read_inside();
  if (place_ == Place::JustAfter) {
    held_.erase(0, held_.find_first_not_of(kBlanks));
    if (!held_.empty()) place_ = Place::Text;
  }
  if (place_ == Place::Text) flush();
}

void ThinkTags::flush() {
  if (held_.empty()) return;
  const Sink& sink = place_ == Place::Inside ? on_thinking_ : on_text_;
  sink(std::exchange(held_, {}));
}

void ThinkTags::read_start() {
  const std::size_t blanks = std::min(held_.find_first_not_of(kBlanks), held_.size());
  for (const auto& [opening, closing] : kThinkTags) {
    const std::string_view start = std::string_view(held_).substr(blanks, opening.size());
    if (blanks > kMaxLeadingBlanks || !opening.starts_with(start)) continue;
    if (start == opening) {
      held_.erase(0, blanks + opening.size());
      closing_ = closing;
      place_ = Place::Inside;
    }
    return;
  }
  place_ = Place::Text;
}

void ThinkTags::read_inside() {
  std::size_t end = held_.find(closing_);
  std::size_t tag = 0;
  if (end != std::string::npos) {
    tag = closing_.size();
    place_ = Place::JustAfter;
  } else {
    end = held_.rfind('<');
    if (end == std::string::npos || !closing_.starts_with(std::string_view(held_).substr(end))) end = held_.size();
  }
  if (end > 0) on_thinking_(std::string_view(held_).substr(0, end));
  held_.erase(0, end + tag);
}

}  // namespace piso
