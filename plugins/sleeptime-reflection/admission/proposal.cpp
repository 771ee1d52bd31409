#include "admission/proposal.hpp"

#include <algorithm>

#include "admission/sorting.hpp"
#include "language/duration.hpp"
#include "language/grounding.hpp"
#include "language/intent.hpp"
#include "language/rewording.hpp"
#include "language/terms.hpp"
#include "language/topics.hpp"

namespace sleeptime {
namespace {

constexpr std::size_t kMaxStatementCharacters = 600;
constexpr std::size_t kMostLinesOfStatement = 3;

/// Thanks and questions are too many to list among what was dropped, and nobody would miss them.
bool is_worth_a_question(const Statement& statement) {
  const bool has_substance =
      !stems_of(statement.text).empty() || (sounds_lasting(statement.text) && refers_back(statement.text));
  return has_substance && !is_question(statement.text) && !is_acknowledgement(statement.text);
}

std::optional<std::string> find_reason_to_drop(const Statement& statement) {
  if (count_characters(statement.text) > kMaxStatementCharacters) return "it is too long for one line of memory";
  if (is_for_now(statement.text)) return "it limits itself to the task at hand";
  return std::nullopt;
}

Scope scope_by_wording(std::string_view sentence) {
  if (speaks_of_replies(sentence)) return Scope::Agent;
  return speaks_of_the_user(sentence) ? Scope::User : Scope::Project;
}

/// A large model restates every sentence. A small one seldom improves on the user's words, so it gets only those that
/// refer back, or that state a habit in several clauses.
std::vector<Restatement> restate(const Questioner& questioner, std::vector<Statement> statements) {
  const bool is_large = questioner.has_large_model();
  std::vector<Restatement> restatements;
  std::vector<std::size_t> asked;
  Strings texts;
  for (Statement& statement : statements) {
    if (!is_large && !refers_back(statement.text))
      statement.text = std::string(without_framing(without_orders(statement.text)));
    if (is_large || refers_back(statement.text) ||
        (states_a_habit(statement.text) && clauses_of(statement.text).size() > 1)) {
      asked.push_back(restatements.size());
      texts.push_back(statement.with_context());
    }
    restatements.push_back({separate_rules(statement.text), scope_by_wording(statement.text)});
  }

  const auto answers = restate_sentences(questioner, texts);
  for (std::size_t at = 0; at < asked.size(); ++at) {
    const std::optional<Restatement>& answer = answers[at];
    if (answer && (is_large || !std::ranges::all_of(answer->lines, names_one_piece_of_work)))
      restatements[asked[at]] = *answer;
  }
  return restatements;
}

/// The stretch between two commas of `sentence` that has all the terms which it shares with `line`.
std::string_view part_about(std::string_view line, std::string_view sentence) {
  const Stems wanted = stems_of(line);
  const std::size_t shared = count_shared(wanted, stems_of(sentence));
  const auto will_do = [&](std::string_view part) {
    return count_shared(wanted, stems_of(part)) == shared && rests_on(part, sentence) && !contradicts(part, line);
  };
  std::string_view part = sentence;
  for (const std::string_view comma : {", ", "，"}) {
    for (std::size_t at = part.rfind(comma); at != part.npos; at = part.rfind(comma)) {
      if (!will_do(part.substr(0, at))) break;
      part = part.substr(0, at);
    }
    for (std::size_t at = part.find(comma); at != part.npos; at = part.find(comma)) {
      if (!will_do(part.substr(at + comma.size()))) break;
      part.remove_prefix(at + comma.size());
    }
  }
  return part;
}

/// Whether the line takes its words from the assistant's reply, as it does after "yes, always do that". Those words are
/// no source, so such a line waits for review.
bool rests_on_reply(const std::string& line, const Statement& statement) {
  return refers_back(statement.text) && !rests_on(line, statement.text, statement.earlier) &&
         count_shared(stems_of(line), stems_of(statement.reply)) >
             count_shared(stems_of(line), stems_of(statement.text + ' ' + statement.earlier));
}

void add_restatement(Proposals& proposals, const Statement& statement, Restatement restatement) {
  std::erase_if(restatement.lines, [](const std::string& line) { return trim(line).empty(); });
  if (restatement.lines.empty()) {
    proposals.dropped.push_back(statement.dropped("the model found nothing in it that lasts"));
    return;
  }
  if (restatement.lines.size() > kMostLinesOfStatement) restatement.lines = {statement.text};
  Strings taken;
  for (const std::string& line : restatement.lines) {
    if (rests_on_reply(line, statement)) {
      proposals.unsourced.push_back(
          {line, statement.project, "you agreed to it, but the words are the agent's", statement.source.said_ms});
      continue;
    }
    const std::string text = wording_for(line, statement);
    const auto has_it = [&](const std::string& other) { return rests_on(text, other); };
    if (stems_of(text).empty()) {
      proposals.dropped.push_back(statement.dropped("it does not say what it is about"));
    } else if (std::ranges::none_of(taken, has_it)) {
      taken.push_back(text);
      proposals.sourced.push_back(
          {statement, with_date(text, statement.source.said_ms), scope_of(statement, restatement.scope)});
    }
  }
}

}  // namespace

std::string wording_for(std::string_view line, const Statement& statement) {
  const bool has_context = refers_back(statement.text) && !statement.earlier.empty();
  if (rests_on(line, statement.text, statement.earlier) && !(has_context && clearly_refers_back(line))) {
    return one_line(line, kMaxStatementCharacters);
  }
  const std::string sentence = what_to_remember(statement.text).value_or(std::string(without_openers(statement.text)));
  const std::size_t shared = count_shared(stems_of(line), stems_of(sentence));
  // A line that shares no term is in another language, so it cannot show whether the context is needed.
  if (has_context && (shared == 0 || clearly_refers_back(line) ||
                      count_shared(stems_of(line), stems_of(statement.earlier + ' ' + sentence)) > shared)) {
    return fmt::format("{} (said after: {})", sentence, statement.earlier);
  }
  return shared == 0 ? without_orders(sentence) : std::string(part_about(line, sentence));
}

Scope scope_of(const Statement& statement, Scope proposed) {
  if (names_all_projects(statement.text)) return proposed == Scope::Project ? Scope::User : proposed;
  return names_this_project(statement.text) ? Scope::Project : proposed;
}

std::optional<Proposal> requested_line(const Statement& statement) {
  const std::optional<std::string> text = what_to_remember(statement.text);
  if (!text || find_reason_to_drop(statement)) return std::nullopt;
  return Proposal{statement, with_date(*text, statement.source.said_ms), scope_of(statement, scope_by_wording(*text))};
}

Proposals propose(const Questioner& questioner, const std::vector<Statement>& statements,
                  std::string_view instruction) {
  Proposals proposals;
  std::vector<Statement> candidates;
  for (const Statement& statement : statements) {
    if (!is_worth_a_question(statement)) continue;
    if (takes_back(statement.text)) {
      proposals.sourced.push_back({statement});
      if (!sounds_lasting(statement.text)) continue;  // One that sounds lasting may give a new rule too.
    }
    if (const auto reason = find_reason_to_drop(statement)) {
      proposals.dropped.push_back(statement.dropped(*reason));
    } else if (std::optional<Proposal> requested = requested_line(statement)) {
      proposals.sourced.push_back(*std::move(requested));
    } else {
      candidates.push_back(statement);
    }
  }

  std::vector<Statement> lasting;
  const std::vector<SentenceKind> kinds = sort_statements(questioner, candidates, instruction);
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (is_lasting(kinds[index])) {
      lasting.push_back(candidates[index]);
    } else {
      proposals.dropped.push_back(candidates[index].dropped(kinds[index] == SentenceKind::Task
                                                                ? "it was taken for a part of one task"
                                                                : "it was taken for talk, not for a rule or a fact"));
    }
  }

  const std::vector<Restatement> restatements = restate(questioner, lasting);
  for (std::size_t index = 0; index < lasting.size(); ++index) {
    add_restatement(proposals, lasting[index], restatements[index]);
  }
  std::ranges::stable_sort(proposals.sourced, {}, [](const Proposal& it) { return it.statement.source.said_ms; });
  return proposals;
}

}  // namespace sleeptime
