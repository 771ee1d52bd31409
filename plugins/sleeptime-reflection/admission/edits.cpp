#include "admission/edits.hpp"

#include <algorithm>

#include "language/duration.hpp"
#include "language/grounding.hpp"
#include "language/sentences.hpp"
#include "memory/bullets.hpp"

namespace sleeptime {
namespace {

/// The sentences of a payload, by who wrote them.
struct SentencesByAuthor {
  Strings typed;
  Strings quoted;  ///< In tool output and pastes.
};

SentencesByAuthor sentences_by_author(const std::vector<PayloadMessage>& messages) {
  SentencesByAuthor sentences;
  for (const PayloadMessage& message : messages) {
    for (const PromptSentence& sentence : message.said.sentences) {
      if (sentence.is_typed) {
        sentences.typed.push_back(sentence.text);
      } else {
        sentences.quoted.push_back(sentence.text);
      }
    }
    if (message.said.role != "tool") continue;
    std::ranges::copy_if(sentences_of(message.said.text), std::back_inserter(sentences.quoted), sounds_lasting);
  }
  return sentences;
}

void move_new_root_files(const Tree& before, Tree& after) {
  for (const std::string& path : changed_paths(before, after)) {
    if (!is_root_file(path) || before.contains(path)) continue;
    auto file = after.extract(path);
    file.key() = "notes/" + path;
    after.insert(std::move(file));
  }
}

void remove_new_empty_files(const Tree& before, Tree& after) {
  std::erase_if(after, [&](const auto& file) {
    return !before.contains(file.first) && trim(Document::parse(file.second).body).empty();
  });
}

bool says_as_much(const Document& before, const Document& after) {
  const Strings removed = new_lines(after.body, before.body);
  const Strings remaining = lines_of(after.body);
  const auto is_still_said = [&](const std::string& line) {
    return std::ranges::any_of(remaining, [&](const std::string& other) { return rests_on(line, other); });
  };
  const auto was_said = [&](const std::string& line) {
    Strings parts;
    std::ranges::copy_if(removed, std::back_inserter(parts), [&](const std::string& it) { return rests_on(it, line); });
    return rests_on(line, join(parts, "; "));
  };
  return before.front_matter == after.front_matter && std::ranges::all_of(removed, is_still_said) &&
         std::ranges::all_of(new_lines(before.body, after.body), was_said);
}

}  // namespace

std::vector<Dropped> screen_edits(const Tree& before, Tree& after, const std::vector<PayloadMessage>& messages,
                                  const RecentHistory& history) {
  move_new_root_files(before, after);
  const SentencesByAuthor sentences = sentences_by_author(messages);
  const std::int64_t said_ms = earliest_time(messages);
  std::vector<Dropped> dropped;
  for (const MemoryLine& line : lines_added(before, after)) {
    const auto is_source = [&](const std::string& sentence) { return rests_on(line.text, sentence); };
    const auto is_repeated = [&](const std::string& sentence) {
      return overlap(stems_of(line.text), stems_of(sentence)) >= 0.7;
    };
    if (std::ranges::any_of(sentences.typed, is_source)) {
      if (is_bullet(line.text) && !line.path.starts_with("skills/")) remove_line(after, line);
    } else if (std::ranges::any_of(sentences.quoted, is_repeated)) {
      dropped.push_back({bullet_text(line.text), "it came from a tool's output or a paste, and not from you", said_ms});
      remove_line(after, line);
    } else if (history.is_withdrawn(line.text, said_ms)) {
      dropped.push_back({bullet_text(line.text), std::string(kWithdrawnReason), said_ms});
      remove_line(after, line);
    }
  }
  remove_new_empty_files(before, after);
  return dropped;
}

bool is_lossless(const Tree& before, const Tree& after) {
  return std::ranges::all_of(changed_paths(before, after), [&](const std::string& path) {
    // In a procedure the order of the lines matters too.
    return before.contains(path) && after.contains(path) && !path.starts_with("skills/") &&
           says_as_much(Document::parse(before.at(path)), Document::parse(after.at(path)));
  });
}

}  // namespace sleeptime
