#include "frontends/terminal/transcript/partial_json.hpp"

#include "base/json.hpp"
#include "base/text.hpp"

namespace piso::terminal {
namespace {

std::string_view without_unfinished_escape(std::string_view json) {
  for (std::size_t at = json.find('\\'); at != std::string_view::npos;) {
    const std::string start = to_lower(json.substr(at + 1, 3));
    const bool opens_surrogate_pair = start >= "ud8" && start <= "udb";
    const std::size_t length = opens_surrogate_pair ? 12 : start.starts_with('u') ? 6 : 2;
    if (at + length > json.size()) return json.substr(0, at);
    at = json.find('\\', at + length);
  }
  return json;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> strings_so_far(std::string_view partial_json) {
  std::vector<std::pair<std::string, std::string>> strings;
  std::string key;
  const auto collect = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (event == Json::parse_event_t::key) key = parsed.get<std::string>();
    if (event == Json::parse_event_t::value && parsed.is_string()) strings.emplace_back(key, parsed.get<std::string>());
    return depth < kMaxJsonDepth;
  };
  // The quote ends a string that is still open. The parser reports all that it reads before it fails.
  std::ignore = Json::parse(std::string(without_unfinished_escape(partial_json)) + '"', collect, false);
  return strings;
}

}  // namespace piso::terminal
