// With checks, the agent's call is a proposal like any other: code looks for the user's sentence on which it rests, and
// a model is asked only what that sentence's wording leaves open. What is refused here is not lost, since reflection
// reads the same sentence later.
#include "session/remembering.hpp"

#include <algorithm>
#include <ranges>

#include "admission/sorting.hpp"
#include "language/duration.hpp"
#include "language/grounding.hpp"
#include "language/intent.hpp"
#include "language/rewording.hpp"
#include "language/sentences.hpp"
#include "memory/held.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

constexpr std::size_t kMostRecentPrompts = 20;

using Statements = std::vector<Statement>;

Statements of_last_prompt(Statements statements) {
  const std::string id = statements.empty() ? "" : statements.back().source.message_id;
  std::erase_if(statements, [&](const Statement& it) { return it.source.message_id != id; });
  return statements;
}

/// Returns the latest statement on which the text rests, or else the one that it rewords most closely. It is null if
/// none has half of the text's terms.
const Statement* find_source(std::string_view text, const Statements& statements) {
  const Stems stems = stems_of(text);
  const Statement* most_similar = nullptr;
  std::size_t needed = std::max<std::size_t>((stems.size() + 1) / 2, 1);
  for (const Statement& statement : statements | std::views::reverse) {
    if (is_question(statement.text) && !mentions_remembering(statement.text)) continue;
    if (rests_on(text, statement.text, refers_back(statement.text) ? statement.earlier : "") &&
        count_shared(stems, stems_of(statement.text)) > 0) {
      return &statement;
    }
    if (const std::size_t shared = count_shared(stems, stems_of(statement.text)); shared >= needed) {
      most_similar = &statement;
      needed = shared + 1;
    }
  }
  return most_similar;
}

/// Whether the user asked for it to be remembered, in the sentence itself or in one such as "Please remember that."
/// beside it or after it.
bool is_asked_for(const Statement& source, const Statements& statements) {
  return mentions_remembering(source.text) || std::ranges::any_of(statements, [&](const Statement& other) {
           return other.source.said_ms >= source.source.said_ms && mentions_remembering(other.text) &&
                  stems_of(other.text).size() <= 1;
         });
}

bool names_a_command_that_worked(std::string_view text, const std::vector<PayloadMessage>& messages) {
  std::map<std::string, std::string> commands;
  return std::ranges::any_of(messages, [&](const PayloadMessage& message) {
    for (const auto& [id, command] : message.said.shell_calls) commands[id] = command;
    const auto call = commands.find(message.said.call_id);
    return call != commands.end() && !message.said.is_error && overlap(stems_of(call->second), stems_of(text)) >= 0.7;
  });
}

Scope scope_of_file(const std::string& path) {
  if (path == "human.md") return Scope::User;
  return path == "persona.md" ? Scope::Agent : Scope::Project;
}

std::string describe_admitted(const Admitted& admitted, bool is_held) {
  Strings parts;
  for (const auto& [path, text] : admitted.added) {
    parts.push_back(
        fmt::format("{} {}:\n{}", is_held ? "Held for the user's `piso memory review`, for" : "Stored in", path, text));
  }
  for (const auto& [path, text] : admitted.removed) {
    parts.push_back(fmt::format("{} from {}:\n{}",
                                is_held ? "After the user's `piso memory review`, this goes" : "Removed", path, text));
  }
  for (const Dropped& dropped : admitted.dropped)
    parts.push_back(fmt::format("Not stored, because {}.", dropped.reason));
  return join(parts, "\n");
}

/// What the agent should know of the lines that stand beside its own.
std::string advice_after(const RememberCall& call, const Tree& tree) {
  if (const auto line = call.replaces.empty() ? std::nullopt : find_line(tree, call.file, call.replaces)) {
    return fmt::format("\nThis line stays in {}:\n{}", line->path, line->text);
  }
  const std::optional<MemoryLine> similar = similar_bullet(tree, call.file, call.text);
  if (!similar || rests_on(similar->text, call.text)) return {};
  return fmt::format("\n{} has this similar line:\n{}\nIf it is outdated, call `remember` again with it as `replaces`.",
                     similar->path, similar->text);
}

}  // namespace

bool asks_to_remember(std::string_view prompt) {
  const auto is_request = [](const std::string& sentence) { return what_to_remember(sentence).has_value(); };
  // The first test is the quick one, for a prompt of megabytes.
  return mentions_remembering(prompt) && std::ranges::any_of(sentences_of(prompt), is_request);
}

Remembering::Remembering(Host host, Agent agent, const Settings& settings, std::string conversation, Project project,
                         std::function<void()> on_commit)
    : host_(host),
      agent_(std::move(agent)),
      settings_(settings),
      conversation_(std::move(conversation)),
      project_(std::move(project)),
      on_commit_(std::move(on_commit)) {}

std::string Remembering::remember(const RememberCall& given) const {
  RememberCall call{memory_path(given.file), bullet_text(given.text), unless_placeholder(given.replaces)};
  if (call.text.empty() && call.replaces.empty()) fail("the text is empty");
  // Secrets of known shapes are refused later, with each line. Only the host can recognise its own credentials.
  if (host_.redact_credentials(call.text) != call.text) fail("the text has a key, token or password");
  std::string unmatched;
  if (!call.replaces.empty()) {
    const std::optional<MemoryLine> line =
        find_line(current_tree(), settings_.has_checks ? notes_of(project_.key) : call.file, call.replaces);
    if (!line && call.text.empty()) fail("memory has no such line; give its whole text as `replaces`");
    call.replaces = line ? bullet_text(line->text) : "";
    if (!line) unmatched = "\nMemory has no line like `replaces`, so none was removed.";
  }
  if (!settings_.has_checks) return remember_unchecked(call) + unmatched;

  std::vector<Dropped> quoted;
  const Statements statements = statements_in(agent_, recent_messages(), quoted);
  return call.text.empty() ? remove_on_users_word(call, statements) : add_on_users_word(call, statements) + unmatched;
}

std::string Remembering::remember_unchecked(const RememberCall& call) const {
  const std::int64_t now = now_ms();
  const std::string report = commit(now, [&](Tree& tree, const RecentHistory&) {
    Admitted admitted;
    const std::optional<MemoryLine> known = find_line(tree, call.file, call.text);
    if (const auto old = call.replaces.empty() ? std::nullopt : find_line(tree, call.file, call.replaces);
        old && old != known) {
      admitted.removed.push_back(*old);
      remove_line(tree, *old);
      admitted.trailers += withdrawal_trailer(old->text, now);
    }
    if (!known && !call.text.empty()) {
      admitted.added.push_back(add_bullet_or_overflow(tree, call.file, call.text));
      admitted.trailers += source_trailers(admitted.added.back().text, {conversation_, host_.session().info().leaf_id});
    }
    return admitted;
  });
  if (report.empty())
    return find_line(current_tree(), call.file, call.text).value_or(MemoryLine{call.file}).path + " has this already.";
  return report + advice_after(call, current_tree());
}

std::string Remembering::add_on_users_word(const RememberCall& call, const Statements& statements) const {
  const Statement* source = find_source(call.text, statements);
  if (source == nullptr) {
    const auto asks = [](const Statement& it) {
      return mentions_remembering(it.text) || (sounds_lasting(it.text) && refers_back(it.text));
    };
    return suggest(call, std::ranges::any_of(of_last_prompt(statements), asks));
  }
  const bool is_asked = is_asked_for(*source, statements);
  std::vector<Proposal> proposals{{*source, with_date(wording_for(call.text, *source), source->source.said_ms),
                                   scope_of(*source, scope_of_file(call.file))}};
  Proposal& proposal = proposals.front();
  const Tree tree = current_tree();
  const RecentHistory history(open_memory(agent_), source->source.said_ms);
  reuse_stored_wording(proposal, tree, history);
  try {
    if (!is_asked &&
        (is_for_now(source->text) ||
         (!sounds_lasting(source->text) && !is_lasting(sort_statements(questioner(), {*source}, "").front())))) {
      return drop(call.text, "the user's sentence concerns only the task at hand");
    }
    if (!is_asked) compare_with_memory(questioner(), tree, history, proposals);
    // The words that the two lines share show that the user spoke of the same thing. Otherwise a model must say so.
    if (!call.replaces.empty() && call.replaces != proposal.text &&
        (overlap(stems_of(call.replaces), stems_of(proposal.text)) >= 0.5 ||
         compare_lines(questioner(), {{call.replaces, proposal.text}}).front() != Relation::Independent)) {
      proposal.replaces.push_back(call.replaces);
      std::erase(proposal.repeats, call.replaces);
    }
  } catch (const piso::sdk::Error& error) {
    if (!is_asked)
      return drop(call.text, fmt::format("it could not be checked now, and is left to reflection ({})", error.what()));
  }
  const std::string report = commit(source->source.said_ms, [&](Tree& latest, const RecentHistory& since) {
    return admit(latest, proposals, since);
  });
  return (report.empty() ? "Memory has this already." : report) +
         advice_after({notes_of(project_.key), proposal.text, call.replaces}, current_tree());
}

std::string Remembering::remove_on_users_word(const RememberCall& call, const Statements& statements) const {
  for (const Statement& statement : of_last_prompt(statements)) {
    const bool names_it = count_shared(stems_of(statement.text), stems_of(call.replaces)) > 0;
    if (!names_it || !(takes_back(statement.text) || contradicts(statement.text, call.replaces))) continue;
    const std::vector<Proposal> removal{{.statement = statement, .replaces = {call.replaces}}};
    return commit(statement.source.said_ms,
                  [&](Tree& tree, const RecentHistory& history) { return admit(tree, removal, history); });
  }
  return "Not removed, because the user's last message does not take that line back. They can remove it with `/memory "
         "forget TEXT`.";
}

std::string Remembering::suggest(const RememberCall& call, bool is_wanted) const {
  const std::string unsourced = "it does not rest on words that the user typed";
  if (!is_wanted && !names_a_command_that_worked(call.text, recent_messages())) return drop(call.text, unsourced);
  const Suggestion suggestion{call.text, project_, "the agent wrote it, and it does not rest on your words", now_ms()};
  MemoryWriter memory(agent_);
  Repository& repository = memory.repository();
  Tree tree = repository.tree(memory.head());
  if (is_known(tree, suggestion)) return "Memory has this already.";
  if (const auto reason =
          find_reason_not_to_suggest(repository, RecentHistory(repository, suggestion.said_ms), suggestion)) {
    return drop(call.text, *reason);
  }
  const MemoryLine line = add_bullet_or_overflow(tree, file_of_scope(scope_of_file(call.file), project_), call.text);
  memory.hold(repository.write_commit(
      tree, {memory.head()}, kAgentAuthor,
      fmt::format("chore(memory): {}\n\n{}", one_line(call.text, 100), held_trailer(suggestion.reason))));
  return fmt::format("Held for the user's `/memory review`, because {}:\n{}", unsourced, line.text);
}

std::string Remembering::store_requests(std::int64_t since_ms) const {
  std::vector<Dropped> quoted;
  std::vector<Proposal> proposals;
  for (const Statement& statement : statements_in(agent_, recent_messages(), quoted)) {
    if (auto proposal = statement.source.said_ms < since_ms ? std::nullopt : requested_line(statement)) {
      // The mock keeps all its lines in one file, where its answers find them.
      if (host_.models().find("").provider == "mock") proposal->scope = scope_of(statement, Scope::User);
      proposals.push_back(*std::move(proposal));
    }
  }
  if (proposals.empty()) return {};
  return commit(since_ms, [&](Tree& tree, const RecentHistory& history) {
    for (Proposal& proposal : proposals) reuse_stored_wording(proposal, tree, history);
    std::erase_if(proposals,
                  [&](const Proposal& it) { return settings_.reviews_all && is_held(open_memory(agent_), it.text); });
    return admit(tree, proposals, history);
  });
}

std::string Remembering::drop(const std::string& text, const std::string& reason) const {
  const Dropped dropped{redact(host_, text), reason, now_ms()};
  record_dropped(agent_, {dropped});
  return describe_admitted({.dropped = {dropped}}, false);
}

std::string Remembering::commit(std::int64_t since_ms, const Edit& edit) const {
  Admitted admitted;
  {
    MemoryWriter memory(agent_);
    const auto edit_and_describe = [&](Tree& tree) {
      admitted = edit(tree, RecentHistory(memory.repository(), since_ms));
      return fmt::format("chore(memory): {}\n\n{}", admitted.summary(), admitted.trailers);
    };
    if (settings_.reviews_all) {
      Tree tree = memory.repository().tree(memory.head());
      const std::string message = edit_and_describe(tree);
      if (admitted.changes_memory())
        memory.hold(memory.repository().write_commit(tree, {memory.head()}, kAgentAuthor, message));
    } else {
      memory.change(kAgentAuthor, edit_and_describe);
    }
  }
  record_dropped(agent_, admitted.dropped);
  if (admitted.changes_memory() && !settings_.reviews_all) on_commit_();
  return describe_admitted(admitted, settings_.reviews_all);
}

std::vector<PayloadMessage> Remembering::recent_messages() const {
  const std::vector<Json> entries = host_.session().branch();
  std::vector<PayloadMessage> messages;
  std::size_t prompts = 0;
  for (auto entry = entries.rbegin(); entry != entries.rend() && prompts < kMostRecentPrompts; ++entry) {
    if (std::optional<Utterance> said = utterance_in(host_, *entry)) {
      if (said->role == "user") ++prompts;
      messages.push_back({*std::move(said), conversation_, project_.key});
    }
  }
  std::ranges::reverse(messages);
  return messages;
}

Tree Remembering::current_tree() const {
  const Repository repository = open_memory(agent_);
  return repository.tree(repository.resolve(kMainRef));
}

Questioner Remembering::questioner() const {
  return {host_, {.model = host_.models().find(""), .timeout = settings_.timeout, .counts_in_session = true}};
}

}  // namespace sleeptime
