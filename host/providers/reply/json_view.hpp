// Reading the chunks of a reply. There may be 100,000 of them, so they are parsed by simdjson and never copied.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <simdjson.h>

namespace piso {

/// A value in a parsed chunk. Servers leave out any field, or send it as null or as another type: all read as empty.
class JsonView {
 public:
  JsonView() = default;
  explicit JsonView(simdjson::dom::element element) : element_(element) {}

  explicit operator bool() const { return element_ && !element_->is_null(); }
  bool is_object() const { return element_ && element_->is_object(); }
  bool is_array() const { return element_ && element_->is_array(); }

  JsonView operator[](std::string_view key) const {
    simdjson::dom::element value;
    return is_object() && element_->at_key(key).get(value) == simdjson::SUCCESS ? JsonView(value) : JsonView();
  }

  std::string_view text() const { return get<std::string_view>().value_or(std::string_view()); }
  std::optional<double> number() const { return get<double>(); }
  /// Returns the number clamped so that it is never negative and sums cannot overflow.
  std::optional<std::int64_t> count() const;
  /// The value as compact JSON; empty if there is none.
  std::string raw() const;

  /// The value of `key` if the object has no other.
  JsonView only(std::string_view key) const {
    const auto object = get<simdjson::dom::object>();
    return object && object->size() == 1 ? (*this)[key] : JsonView();
  }

  /// Looks up several keys in one pass, which matters when a reply has 100,000 chunks.
  template <std::size_t Count>
  std::array<JsonView, Count> pick(const std::string_view (&keys)[Count]) const {
    std::array<JsonView, Count> values;
    if (const auto object = get<simdjson::dom::object>()) {
      for (const simdjson::dom::key_value_pair member : *object) {
        const auto* wanted = std::find(keys, keys + Count, member.key);
        if (wanted != keys + Count) values[static_cast<std::size_t>(wanted - keys)] = JsonView(member.value);
      }
    }
    return values;
  }

  /// Calls `visit` with each item of an array.
  void each(auto visit) const {
    if (const auto items = get<simdjson::dom::array>()) {
      for (const simdjson::dom::element item : *items) visit(JsonView(item));
    }
  }

 private:
  template <typename Value>
  std::optional<Value> get() const {
    Value value{};
    return element_ && element_->get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
  }

  std::optional<simdjson::dom::element> element_;
};

/// Parses the chunks of one reply, in order.
class ChunkParser {
 public:
  /// The view is valid until the next call. Throws a ProviderFailure that shows `text` if it is not JSON.
  JsonView parse(std::string_view text);

 private:
  std::string mend(std::string_view text);

  simdjson::dom::parser parser_;
  std::string half_character_;  ///< The `\ud83d` with which a string of an earlier chunk ended.
};

}  // namespace piso
