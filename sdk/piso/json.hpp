// The SDK's JSON value. It is immutable text that is read on demand: a handler pays only for the fields that it looks
// at, and a plugin needs no library and compiles in a moment. For another library, go through text() and parse().
//
// A value is a view into a text that it shares with the value that it was taken from. Each lookup scans that view, and
// with() copies it, so take members() or items() once to visit many.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "piso/detail/json_text.hpp"

namespace piso::sdk {

/// What the SDK throws, and what a failed host method becomes.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reading is lenient: what is absent is null, and a value of another type gives the fallback. Copies are cheap.
class Json {
 public:
  struct Member;
  class Iterator;

  Json() = default;
  Json(std::nullptr_t) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(std::string_view text) : Json(adopt(detail::quote(text))) {}
  template <std::same_as<bool> Bool>
  Json(Bool value) : text_(value ? "true" : "false") {}
  template <typename Number>
    requires(std::is_arithmetic_v<Number> && !std::same_as<Number, bool>)
  Json(Number value) {
    std::array<char, 32> digits{};
    std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
    if (text.find('n') == std::string::npos) *this = adopt(std::move(text));  // JSON has neither inf nor nan.
  }
  template <typename Value>
  Json(const std::optional<Value>& value) : Json(value ? Json(*value) : Json()) {}
  /// An array.
  template <typename Item>
  Json(const std::vector<Item>& items) {
    std::string text = "[";
    for (const Item& item : items) text.append(text.size() > 1 ? "," : "").append(Json(item).text_);
    *this = adopt(std::move(text += ']'));
  }
  /// An object: `{{"name", "piso"}, {"size", {{"width", 80}}}}`.
  Json(std::initializer_list<Member> members);

  static Json array(const std::vector<Json>& items = {}) { return items; }
  static Json object(const std::vector<Member>& members);
  static Json object() { return adopt("{}"); }

  /// Throws an Error unless `text` is strict JSON.
  static Json parse(std::string_view text) {
    detail::skip_space(text);
    std::string_view rest = text;
    const bool valid = detail::accept_value(rest);
    const std::size_t size = text.size() - rest.size();
    detail::skip_space(rest);
    if (!valid || !rest.empty()) throw Error("invalid JSON near: " + std::string(rest.substr(0, 20)));
    return adopt(std::string(text.substr(0, size)));
  }

  /// For text that is known to be one valid value with no space around it. Empty text is null.
  static Json adopt(std::string text) {
    Json json;
    if (text.empty()) return json;
    json.owner_ = std::make_shared<const std::string>(std::move(text));
    json.text_ = *json.owner_;
    return json;
  }

  std::string_view text() const { return text_; }
  std::string dump() const { return std::string(text_); }
  /// For people: a line for each value, indented by two spaces a level.
  std::string pretty(std::size_t level = 0) const;

  bool is_null() const { return text_[0] == 'n'; }
  bool is_string() const { return text_[0] == '"'; }
  bool is_object() const { return text_[0] == '{'; }
  bool is_array() const { return text_[0] == '['; }
  bool is_boolean() const { return text_[0] == 't' || text_[0] == 'f'; }
  bool is_number() const { return text_[0] == '-' || (text_[0] >= '0' && text_[0] <= '9'); }

  std::string string(std::string_view fallback = {}) const {
    return is_string() ? detail::unquote(text_) : std::string(fallback);
  }
  std::optional<std::string> optional_string() const {
    return is_string() ? std::optional(detail::unquote(text_)) : std::nullopt;
  }
  bool boolean(bool fallback = false) const { return is_boolean() ? text_[0] == 't' : fallback; }
  double number(double fallback = 0) const {
    if (is_number()) std::from_chars(text_.data(), text_.data() + text_.size(), fallback);
    return fallback;
  }
  std::int64_t integer(std::int64_t fallback = 0) const {
    if (!is_number()) return fallback;
    if (text_.find_first_of(".eE") == std::string_view::npos) {
      std::from_chars(text_.data(), text_.data() + text_.size(), fallback);
      return fallback;
    }
    const double value = number();
    return value > -9e18 && value < 9e18 ? static_cast<std::int64_t>(value) : fallback;
  }

  /// As in JavaScript, null, false, 0 and the empty string count as false.
  explicit operator bool() const { return is_number() ? number() != 0 : boolean(!is_null() && text_ != "\"\""); }

  /// Scans the object as far as `key`.
  Json operator[](std::string_view key) const {
    const std::string_view value = find(key);
    return value.empty() ? Json() : part(value);
  }
  bool contains(std::string_view key) const { return !find(key).empty(); }

  /// Scans the array as far as `index`. Null if it has no such item.
  template <std::integral Index>
  Json operator[](Index index) const {
    std::string_view rest = inside('[');
    for (std::string_view item; !(item = detail::take_value(rest)).empty(); --index) {
      if (index == 0) return part(item);
    }
    return {};
  }

  /// The items of an array. Anything else has none; for an object, see members().
  Iterator begin() const;
  Iterator end() const;

  std::vector<Json> items() const {
    std::vector<Json> items;
    for (std::string_view rest = inside('['), item; !(item = detail::take_value(rest)).empty();) {
      items.push_back(part(item));
    }
    return items;
  }
  std::vector<std::string> strings() const {
    std::vector<std::string> strings;
    for (const Json& item : items()) strings.push_back(item.string());
    return strings;
  }
  std::vector<Member> members() const;
  /// Of an array or an object; 0 for anything else.
  std::size_t size() const {
    std::size_t values = 0;
    for (std::string_view rest = inside(is_array() ? '[' : '{'); !detail::take_value(rest).empty();) ++values;
    return is_array() ? values : values / 2;
  }

  /// A copy of this object (or of `{}`) in which `key` has `value`.
  Json with(std::string_view key, const Json& value) const;

  /// Compares the text, so the order of keys counts.
  bool operator==(const Json& other) const { return text_ == other.text_; }

 private:
  std::string_view inside(char open) const { return text_[0] == open ? text_.substr(1, text_.size() - 2) : ""; }

  std::string_view find(std::string_view key) const {
    for (std::string_view rest = inside('{'), name; !(name = detail::take_value(rest)).empty();) {
      const std::string_view value = detail::take_value(rest);
      if (detail::unquote(name) == key) return value;
    }
    return {};
  }

  Json part(std::string_view text) const {
    Json json = *this;
    json.text_ = text;
    return json;
  }

  std::shared_ptr<const std::string> owner_;
  std::string_view text_ = "null";
};

struct Json::Member {
  Member(std::string name, Json content) : key(std::move(name)), value(std::move(content)) {}

  std::string key;
  Json value;
};

class Json::Iterator {
 public:
  using value_type = Json;
  using difference_type = std::ptrdiff_t;

  Iterator() = default;
  explicit Iterator(const Json& array) : item_(array), rest_(array.inside('[')) { ++*this; }

  const Json& operator*() const { return item_; }
  const Json* operator->() const { return &item_; }
  Iterator& operator++() {
    const std::string_view next = detail::take_value(rest_);
    place_ = next.empty() ? nullptr : next.data();
    if (place_ != nullptr) item_.text_ = next;
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(const Iterator& other) const { return place_ == other.place_; }

 private:
  Json item_;
  std::string_view rest_;
  const char* place_ = nullptr;  ///< Null at the end.
};

inline Json::Iterator Json::begin() const { return Iterator(*this); }
inline Json::Iterator Json::end() const { return {}; }

inline Json::Json(std::initializer_list<Member> members) : Json(object(members)) {}

inline Json Json::object(const std::vector<Member>& members) {
  std::string text = "{";
  for (const auto& [key, value] : members) {
    text.append(text.size() > 1 ? "," : "").append(detail::quote(key)).append(":").append(value.text_);
  }
  return adopt(std::move(text += '}'));
}

inline std::vector<Json::Member> Json::members() const {
  std::vector<Member> members;
  for (std::string_view rest = inside('{'), name; !(name = detail::take_value(rest)).empty();) {
    members.emplace_back(detail::unquote(name), part(detail::take_value(rest)));
  }
  return members;
}

inline Json Json::with(std::string_view key, const Json& value) const {
  std::vector<Member> all = members();
  for (Member& member : all) {
    if (member.key != key) continue;
    member.value = value;
    return object(all);
  }
  all.emplace_back(std::string(key), value);
  return object(all);
}

inline std::string Json::pretty(std::size_t level) const {
  std::string body;
  const auto next_line = [&]() -> std::string& {
    return body.append(body.empty() ? "\n" : ",\n").append(2 * level + 2, ' ');
  };
  for (const auto& [key, value] : members()) next_line() += detail::quote(key) + ": " + value.pretty(level + 1);
  for (const Json& item : items()) next_line() += item.pretty(level + 1);
  return body.empty() ? dump() : text_.front() + body + '\n' + std::string(2 * level, ' ') + text_.back();
}

}  // namespace piso::sdk
