#include "commands/search.hpp"

#include <algorithm>

#include "agent/forgotten.hpp"
#include "search/index.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

constexpr int kMaxHits = 20;

/// `found` counts characters.
std::string excerpt(std::string_view text, std::size_t found) {
  const std::size_t start = found < 120 ? 0 : character_boundary(text, shorten(text, found - 100).size());
  return (start > 0 ? "…" : "") + one_line(text.substr(start, 4000), 300);
}

std::string search_index(const Host& host, const Agent& agent, Database database, const Strings& words,
                         const std::string& except_conversation) {
  SearchIndex index(host, agent, std::move(database));
  for (const std::string& problem : index.update()) host.ui().warn(problem);

  const ForgottenTexts forgotten(agent);
  const CaseFolder case_folder;
  Strings wanted;
  for (const std::string& word : words) wanted.push_back(case_folder.fold(word));
  std::string report;
  int hits = 0;
  index.for_each_candidate(words, except_conversation, [&](const IndexedMessage& message) {
    const std::string text = case_folder.fold(message.text);
    const auto is_missing = [&](const std::string& word) { return !contains(text, word); };
    if (std::ranges::any_of(wanted, is_missing) || forgotten.covers(message.text, message.time_ms)) return true;
    report += fmt::format("{}  {}  session {}\n  {}\n", local_time(message.time_ms), message.role, message.conversation,
                          excerpt(message.text, count_characters(text.substr(0, text.find(wanted.front())))));
    return ++hits < kMaxHits;
  });
  return report;
}

}  // namespace

std::string search_conversations(const Host& host, const Agent& agent, const Strings& words,
                                 const std::string& except_conversation) {
  if (words.empty()) fail("give the words to search for");
  if (!fs::exists(agent / "conversations")) return {};
  const Path file = agent / "search.sqlite";
  const bool is_writable = can_write(file.parent_path()) && (can_write(file) || !fs::exists(file));
  try {
    return search_index(host, agent, is_writable ? Database::open(file) : Database::copy_in_memory(file), words,
                        except_conversation);
  } catch (const DamagedDatabase&) {
    if (is_writable) remove_quietly(file);
    return search_index(host, agent, is_writable ? Database::open(file) : Database::in_memory(), words,
                        except_conversation);
  }
}

}  // namespace sleeptime
