#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "base/json_fwd.hpp"

namespace piso {

/// nlohmann/json copies and prints by recursion, so deeper documents would overflow the stack.
inline constexpr int kMaxJsonDepth = 256;
/// For what piso wrote itself, which may wrap a document of the greatest depth in a message and an entry.
inline constexpr int kMaxOwnJsonDepth = 4 * kMaxJsonDepth;

/// Parses strict JSON. Half a surrogate pair, which JavaScript writes freely, becomes U+FFFD.
/// Throws an Error that gives line and column.
Json parse_json(std::string_view text, int max_depth = kMaxJsonDepth);

/// Compact, or indented by `indent` spaces. Invalid UTF-8 becomes U+FFFD, so this never throws.
std::string dump_json(const Json& value, int indent = -1);

/// In these two, JSON's null and an empty RawJson stand for each other.
RawJson to_raw(const Json& value);
Json from_raw(const RawJson& raw);

/// An object with room for its fields: ordered_json copies every value, deeply, when it grows.
Json roomy_object(std::size_t fields);
void set_if_any(Json& object, const char* key, const std::string& value);
void set_if_any(Json& object, const char* key, const RawJson& value);
/// Null for the empty id.
Json id_or_null(const std::string& id);

// Lenient access for data from outside, where any field may be absent, null or of another type.
const Json& field(const Json& object, std::string_view key);  ///< Null when there is none.
std::string string_field(const Json& object, std::string_view key, std::string_view fallback = {});
std::int64_t integer_field(const Json& object, std::string_view key, std::int64_t fallback = 0);
double number_field(const Json& object, std::string_view key, double fallback = 0);
bool bool_field(const Json& object, std::string_view key, bool fallback = false);

/// Throws an Error that names `key` unless it holds a string.
std::string required_string(const Json& object, std::string_view key);

}  // namespace piso
