#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <rapidcheck.h>

/// In a property: a text made of these pieces.
inline std::string text_from(const std::vector<std::string>& pieces) {
  std::string text;
  for (const std::string& piece : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))) {
    text += piece;
  }
  return text;
}

/// In a property: the text, cut at any places.
inline std::vector<std::string> cut_anywhere(std::string_view text) {
  std::vector<std::string> parts;
  for (; !text.empty(); text.remove_prefix(parts.back().size())) {
    parts.emplace_back(text.substr(0, *rc::gen::inRange<std::size_t>(1, 9)));
  }
  return parts;
}
