#include "agent/prompt_sentences.hpp"

#include <algorithm>

#include <piso/messages.hpp>

#include "language/duration.hpp"
#include "language/quotations.hpp"
#include "language/sentences.hpp"

namespace sleeptime {
namespace {

constexpr std::size_t kMostQuotedRules = 3;
constexpr std::size_t kMaxSearchedBytes = 64 << 10;

/// People paste a path or a host's name into a sentence of their own, and it is still their sentence.
bool is_pasted_name(std::string_view text, const Range& paste) {
  const std::string_view pasted = text.substr(paste.start, paste.end - paste.start);
  const bool is_one_word =
      pasted.size() <= 200 && std::ranges::all_of(pasted, [](char c) { return c > ' ' && c < 0x7F; });
  return is_one_word && paste.start > 0 && text[paste.start - 1] != '\n';
}

std::size_t offset_in(std::string_view text, const Json& offset) {
  return static_cast<std::size_t>(std::clamp<std::int64_t>(offset.integer(), 0, std::ssize(text)));
}

/// A prompt as two texts of its length. Each has line breaks where the other has words.
struct SplitPrompt {
  explicit SplitPrompt(const std::string& text) : typed(text), quoted(text.size(), '\n') {}

  void mark_as_quoted(const Range& range) {
    for (std::size_t at = range.start; at < range.end; ++at) {
      if (typed[at] != '\n') std::swap(typed[at], quoted[at]);
    }
  }

  std::string typed;
  std::string quoted;
};

SplitPrompt split_prompt(const Json& message) {
  const std::string text = piso::sdk::text_of(message["content"]);
  SplitPrompt prompt(text);
  bool knows_pastes = false;
  for (const Json& inserted : message["inserted"].items()) {
    const Range range{offset_in(text, inserted["start"]), offset_in(text, inserted["end"])};
    const bool is_paste = inserted["kind"] == "paste";
    if (range.start >= range.end || (is_paste && is_pasted_name(text, range))) continue;
    prompt.mark_as_quoted(range);
    knows_pastes = knows_pastes || is_paste;
  }
  for (const Range& range : find_quotations(prompt.typed, knows_pastes)) prompt.mark_as_quoted(range);
  return prompt;
}

}  // namespace

std::vector<PromptSentence> sentences_of_prompt(const Json& message, std::string_view redacted, const Redact& redact) {
  const SplitPrompt prompt = split_prompt(message);
  const bool is_all_typed = trim(prompt.quoted).empty();
  std::vector<PromptSentence> sentences;
  std::size_t offset = 0;
  for (std::string& text : sentences_of(is_all_typed ? std::string(redacted) : redact(prompt.typed))) {
    const std::size_t ahead = redacted.substr(offset, kMaxSearchedBytes).find(text.substr(0, text.find(' ')));
    if (ahead != std::string_view::npos) offset += ahead;
    const std::size_t size = text.size();
    sentences.push_back({std::move(text), true, std::min(offset, redacted.size() - 1)});
    offset = std::min(offset + size, redacted.size());
  }
  if (is_all_typed) return sentences;

  const std::size_t most = sentences.size() + kMostQuotedRules;
  for (std::string& text : sentences_of(redact(trim(prompt.quoted).substr(0, kMaxSearchedBytes)))) {
    if (sentences.size() < most && sounds_lasting(text)) sentences.push_back({std::move(text), false});
  }
  return sentences;
}

}  // namespace sleeptime
