#include "agent/utterance.hpp"

#include <algorithm>
#include <optional>

#include "support/secrets.hpp"

namespace sleeptime {
namespace {

constexpr std::size_t kMaxToolCharacters = 1000;

std::optional<Utterance> utterance_in(const Json& entry) {
  if (entry["type"] != "message") return std::nullopt;
  const Json message = entry["message"];
  const std::string role = message["role"].string();
  Utterance said{.id = one_line(replace_all(entry["id"].string(), " ", "_"), 100),
                 .role = role,
                 .time_ms = message["timestamp"].integer()};
  const std::string text = redact_secrets(piso::sdk::text_of(message["content"]));
  if (role == "user" && message["plugin"].is_null()) {
    said.text = text;
  } else if (role == "assistant") {
    said.text = text;
    said.provider = message["provider"].string();
    for (const Json& call : piso::sdk::tool_calls_of(message["content"])) {
      const std::string arguments = redact_secrets(call["arguments"].text());
      said.tool_calls.push_back({{"name", call["name"]}, {"arguments", shorten(arguments, kMaxToolCharacters / 4)}});
    }
  } else if (role == "toolResult") {
    said.role = "tool";
    said.text = shorten(text, kMaxToolCharacters);
  } else {
    return std::nullopt;
  }
  return said;
}

}  // namespace

Utterance Utterance::part(std::size_t offset, std::size_t size) const {
  return {id, role, provider, time_ms, text.substr(offset, size), tool_calls, position, end};
}

ReadSession session_reader(Host host) {
  return [host](const Path& file, std::uint64_t position, std::uint64_t max_bytes) {
    if (position >= size_or_zero(file)) return Utterances{.next = position};
    const piso::sdk::SessionSlice slice = host.session().read(file.native(), position, max_bytes);
    Utterances read{.next = slice.next, .at_end = slice.at_end};
    for (const auto& [entry, end] : slice.items) {
      if (std::optional<Utterance> said = utterance_in(entry)) {
        said->position = position;
        said->end = end;
        read.items.push_back(*std::move(said));
      }
      position = end;
    }
    return read;
  };
}

void for_each_utterance(const ReadSession& read, const Path& file, std::uint64_t position,
                        const std::function<bool(const Utterance&)>& visit) {
  for (Utterances slice{.next = position, .at_end = false}; !slice.at_end;) {
    slice = read(file, slice.next, 1 << 20);
    if (!std::ranges::all_of(slice.items, visit)) return;
  }
}

std::uint64_t size_or_zero(const Path& file) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(file, absent);
  return absent ? 0 : size;
}

}  // namespace sleeptime
