#include "admission/statement.hpp"

#include <algorithm>
#include <map>

#include "language/intent.hpp"
#include "language/sentences.hpp"

namespace sleeptime {
namespace {

constexpr std::size_t kMaxContextCharacters = 200;

std::string last_sentence_of(std::string_view text) {
  const Strings sentences =
      sentences_of(text.substr(character_boundary(text, text.size() - std::min<std::size_t>(text.size(), 1000))));
  return sentences.empty() ? "" : shorten(sentences.back(), kMaxContextCharacters);
}

}  // namespace

std::string Statement::with_context() const {
  if (!refers_back(text)) return text;
  Strings context;
  if (!earlier.empty()) context.push_back(Json(earlier).dump());
  if (!reply.empty()) context.push_back("the agent's " + Json(reply).dump());
  return context.empty() ? text : fmt::format("(after: {}) {}", join(context, " and "), text);
}

std::vector<Statement> statements_in(const Agent& agent, const std::vector<PayloadMessage>& messages,
                                     std::vector<Dropped>& dropped) {
  struct Context {
    std::string earlier;
    std::string reply;
  };
  std::map<std::string, Context> contexts;  // By conversation.
  std::map<std::string, Project> projects;
  std::vector<Statement> statements;
  for (const auto& [said, conversation, key] : messages) {
    Context& context = contexts[conversation];
    if (said.role == "assistant" && !said.text.empty()) context.reply = last_sentence_of(said.text);
    if (!said.sentences.empty() && !projects.contains(key)) projects[key] = project_with_key(agent, key);
    std::size_t typed = 0;
    for (const PromptSentence& sentence : said.sentences) {
      if (!sentence.is_typed) {
        dropped.push_back(
            {sentence.text, "it was pasted, attached or quoted, and only what you type counts", said.time_ms});
        continue;
      }
      // The first two sentences get the reply as context, since the first may be no more than a "yes".
      statements.push_back({sentence.text,
                            context.earlier,
                            typed < 2 ? context.reply : "",
                            {conversation, said.id, digest_of(sentence.text), said.time_ms},
                            projects.at(key)});
      ++typed;
      if (count_characters(sentence.text) > 10) context.earlier = shorten(sentence.text, kMaxContextCharacters);
    }
  }
  std::ranges::stable_sort(statements, {}, [](const Statement& statement) { return statement.source.said_ms; });
  return statements;
}

}  // namespace sleeptime
