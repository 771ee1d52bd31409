#include "base/json.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

/// The UTF-16 unit of the `\uXXXX` at the start of `text`, or 0.
unsigned escaped_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u")) std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
  return unit;
}

std::string replace_lone_surrogates(std::string_view text) {
  const auto is_high = [](unsigned unit) { return unit >= 0xD800 && unit < 0xDC00; };
  const auto is_low = [](unsigned unit) { return unit >= 0xDC00 && unit < 0xE000; };
  std::string mended(text);
  for (std::size_t at = text.find('\\'); at < text.size(); at = text.find('\\', at + 2)) {
    const unsigned unit = escaped_unit(text.substr(at));
    if (is_high(unit) && is_low(escaped_unit(text.substr(at + 6)))) {
      at += 6;
    } else if (is_high(unit) || is_low(unit)) {
      mended.replace(at + 2, 4, "fffd");
    }
  }
  return mended;
}

void check_depth(std::string_view text, int max_depth) {
  if (std::ranges::count_if(text, [](char c) { return c == '[' || c == '{'; }) <= max_depth) return;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++at;
    } else if (c == '[' || c == '{') {
      if (++depth > max_depth) throw Error("JSON is nested more than {} levels deep", max_depth);
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
}

/// The library's message without its prefix, and without the input it quotes, which may be huge or a secret.
std::string parse_failure(std::string_view message) {
  for (const std::string_view prefix : {"] ", "parse error "}) {
    if (const auto at = message.find(prefix); at != std::string_view::npos) message.remove_prefix(at + prefix.size());
  }
  return sanitize_utf8(message.substr(0, std::min<std::size_t>(message.find("; last read"), 200)));
}

void write_string(std::string& out, std::string_view text) {
  out += '"';
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool is_plain = byte >= 0x20 && byte != '"' && byte != '\\';
    if (const std::size_t length = byte < 0x80 ? std::size_t{is_plain} : utf8_sequence_length(text.substr(at))) {
      at += length;
      continue;
    }
    out.append(text, copied, at - copied);
    copied = ++at;
    if (const std::size_t known = std::string_view("\n\"\\\t\r\b\f").find(static_cast<char>(byte));
        known != text.npos) {
      out += {'\\', "n\"\\trbf"[known]};
    } else {
      out += byte < 0x20 ? fmt::format("\\u{:04x}", byte) : std::string(kReplacementCharacter);
    }
  }
  out.append(text, copied) += '"';
}

/// nlohmann/json takes each byte of a string through a state machine, and a tool's output is written three times.
void write_compact(std::string& out, const Json& value) {
  if (value.is_string()) return write_string(out, value.get_ref<const std::string&>());
  if (!value.is_structured()) {
    out += value.dump();
    return;
  }
  out += value.is_object() ? '{' : '[';
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (item != value.begin()) out += ',';
    if (value.is_object()) {
      write_string(out, item.key());
      out += ':';
    }
    write_compact(out, *item);
  }
  out += value.is_object() ? '}' : ']';
}

}  // namespace

Json parse_json(std::string_view text, int max_depth) {
  check_depth(text, max_depth);
  if (Json value = Json::parse(text, nullptr, false); !value.is_discarded()) return value;
  try {
    return Json::parse(replace_lone_surrogates(text));
  } catch (const Json::exception& error) {
    throw Error("invalid JSON {}", parse_failure(error.what()));
  }
}

std::string dump_json(const Json& value, int indent) {
  if (indent >= 0) return value.dump(indent, ' ', false, Json::error_handler_t::replace);
  std::string text;
  write_compact(text, value);
  return text;
}

RawJson to_raw(const Json& value) { return {value.is_null() ? std::string() : dump_json(value)}; }

Json from_raw(const RawJson& raw) { return raw.empty() ? Json() : parse_json(raw.text, kMaxOwnJsonDepth); }

Json roomy_object(std::size_t fields) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(fields);
  return json;
}

void set_if_any(Json& object, const char* key, const std::string& value) {
  if (!value.empty()) object[key] = value;
}

void set_if_any(Json& object, const char* key, const RawJson& value) {
  if (!value.empty()) object[key] = from_raw(value);
}

Json id_or_null(const std::string& id) { return id.empty() ? Json() : Json(id); }

const Json& field(const Json& object, std::string_view key) {
  static const Json null;
  if (!object.is_object()) return null;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (name == key) return value;
  }
  return null;
}

std::string string_field(const Json& object, std::string_view key, std::string_view fallback) {
  const Json& value = field(object, key);
  return value.is_string() ? value.get<std::string>() : std::string(fallback);
}

std::int64_t integer_field(const Json& object, std::string_view key, std::int64_t fallback) {
  constexpr double kLargest = 9e15;  // Exact as a double, and safe to add up.
  const Json& value = field(object, key);
  return value.is_number() ? static_cast<std::int64_t>(std::clamp(value.get<double>(), -kLargest, kLargest)) : fallback;
}

double number_field(const Json& object, std::string_view key, double fallback) {
  const Json& value = field(object, key);
  return value.is_number() ? value.get<double>() : fallback;
}

bool bool_field(const Json& object, std::string_view key, bool fallback) {
  const Json& value = field(object, key);
  return value.is_boolean() ? value.get<bool>() : fallback;
}

std::string required_string(const Json& object, std::string_view key) {
  const Json& value = field(object, key);
  if (!value.is_string()) throw Error("\"{}\" must be a string", key);
  return value.get<std::string>();
}

}  // namespace piso
