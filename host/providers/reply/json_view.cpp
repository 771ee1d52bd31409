#include "providers/reply/json_view.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/failure.hpp"

namespace piso {
namespace {

constexpr std::size_t kEscapeLength = 6;
constexpr unsigned kHighSurrogates = 0xD800;
constexpr unsigned kLowSurrogates = 0xDC00;

bool starts_with_surrogate(std::string_view text, unsigned range) {
  if (text.size() < kEscapeLength || !text.starts_with("\\u")) return false;
  unsigned unit = 0;
  std::from_chars(text.data() + 2, text.data() + kEscapeLength, unit, 16);
  return (unit & 0xFC00) == range;
}

}  // namespace

std::optional<std::int64_t> JsonView::count() const {
  const auto value = number();
  return value ? std::optional(static_cast<std::int64_t>(std::clamp(*value, 0.0, 1e12))) : std::nullopt;
}

std::string JsonView::raw() const { return *this ? simdjson::minify(*element_) : std::string(); }

JsonView ChunkParser::parse(std::string_view text) {
  simdjson::dom::element root;
  if (parser_.parse(text.data(), text.size()).get(root) == simdjson::SUCCESS) return JsonView(root);
  if (const std::string mended = mend(text); parser_.parse(mended).get(root) == simdjson::SUCCESS) {
    return JsonView(root);
  }
  throw ProviderFailure(Remedy::Retry, "a part of the reply is not JSON: " + one_line(text, 200));
}

/// Rewrites what simdjson alone refuses: bad UTF-8, huge numbers, and a character that is split between two chunks.
/// Empty if `text` is beyond that.
std::string ChunkParser::mend(std::string_view text) {
  const std::string valid = sanitize_utf8(text);
  const std::string earlier_half = std::exchange(half_character_, {});
  std::string joined;
  for (std::string_view rest = valid; !rest.empty();) {
    if (starts_with_surrogate(rest, kHighSurrogates) && rest.substr(kEscapeLength).starts_with('"')) {
      half_character_ = rest.substr(0, kEscapeLength);
      rest.remove_prefix(kEscapeLength);
    } else if (starts_with_surrogate(rest, kLowSurrogates) && joined.ends_with('"')) {
      joined += earlier_half;
    }
    const std::string_view unit = rest.substr(0, rest.starts_with('\\') ? 2 : 1);
    joined += unit;
    rest.remove_prefix(unit.size());
  }
  try {
    return dump_json(parse_json(joined));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace piso
