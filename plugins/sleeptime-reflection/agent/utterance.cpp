#include "agent/utterance.hpp"

#include <algorithm>

#include "support/secrets.hpp"

namespace sleeptime {
namespace {

constexpr std::size_t kMaxToolCharacters = 1000;

}  // namespace

Utterance Utterance::part(std::size_t offset, std::size_t size) const {
  Utterance cut{id, role,        provider, time_ms, text.substr(offset, size), tool_calls, position, end,
                {}, shell_calls, call_id,  is_error};
  for (const PromptSentence& sentence : sentences) {
    if (sentence.offset >= offset && sentence.offset - offset < size) {
      cut.sentences.push_back({sentence.text, sentence.is_typed, sentence.offset - offset});
    }
  }
  return cut;
}

std::string redact(const Host& host, std::string_view text) {
  return text.empty() ? "" : redact_secrets(host.redact_credentials(text));
}

std::optional<Utterance> utterance_in(const Host& host, const Json& entry, Detail detail) {
  if (entry["type"] != "message") return std::nullopt;
  const Json message = entry["message"];
  const std::string role = message["role"].string();
  const bool is_prompt = role == "user" && message["plugin"].is_null();
  const bool is_result = role == "toolResult";
  if (!is_prompt && !is_result && role != "assistant") return std::nullopt;
  Utterance said{.id = one_line(replace_all(entry["id"].string(), " ", "_"), 100),
                 .role = is_result ? "tool" : role,
                 .provider = role == "assistant" ? message["provider"].string() : "",
                 .time_ms = message["timestamp"].integer()};
  if (detail == Detail::Outline || (detail == Detail::Words && is_result)) return said;
  said.text = redact(host, piso::sdk::text_of(message["content"]));
  if (detail == Detail::Words) return said;

  if (is_prompt) {
    said.sentences = sentences_of_prompt(message, said.text, std::bind_front(redact, host));
  } else if (!is_result) {
    for (const Json& call : piso::sdk::tool_calls_of(message["content"])) {
      const std::string arguments = redact(host, call["arguments"].text());
      said.tool_calls.push_back({{"name", call["name"]}, {"arguments", shorten(arguments, kMaxToolCharacters / 4)}});
      if (call["name"] == "bash") {
        said.shell_calls.push_back({call["id"].string(), redact(host, call["arguments"]["command"].string())});
      }
    }
  } else {
    said.text = shorten(said.text, kMaxToolCharacters);
    said.call_id = message["toolCallId"].string();
    said.is_error = message["isError"].boolean();
  }
  return said;
}

ReadSession session_reader(Host host, Detail detail) {
  return [host, detail](const Path& file, std::uint64_t position, std::uint64_t max_bytes) {
    if (size_or_zero(file) == 0) return Utterances{.next = position};
    const piso::sdk::SessionSlice slice = host.session().read(file.native(), position, max_bytes);
    Utterances read{.next = slice.next, .at_end = slice.at_end, .damaged = slice.damaged};
    for (const auto& [entry, end] : slice.items) {
      if (std::optional<Utterance> said = utterance_in(host, entry, detail)) {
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
