// The user's sentences go through the steps of admission/: they are sorted, restated, compared and admitted. The editor
// works only where closed questions will not do, and what it changes waits for review unless nothing is gained or lost.
#include "reflection/checked.hpp"

#include <algorithm>

#include "admission/admit.hpp"
#include "admission/edits.hpp"
#include "admission/workarounds.hpp"
#include "memory/held.hpp"
#include "reflection/question_log.hpp"
#include "support/secrets.hpp"

namespace sleeptime {
namespace {

class CheckedReflection {
 public:
  CheckedReflection(const ReflectionContext& context, const Editor::Task& task)
      : context_(context),
        task_(task),
        base_(context.worktree.base_tree()),
        meter_(context.assignment),
        log_(context.agent, task.log_folder),
        questioner_(context.host, {.model = context.assignment.model,
                                   .model_reference = context.assignment.model_reference,
                                   .timeout = context.settings.timeout,
                                   .on_answer = [this](const AnsweredRequest& answered) { note(answered); }}),
        findings_{base_} {}

  Findings run() && {
    const std::vector<Statement> statements = statements_in(context_.agent, task_.messages, findings_.dropped);
    if (statements.empty()) return std::move(findings_);

    Proposals proposals = propose(questioner_, statements, context_.assignment.instruction);
    drop(proposals.dropped);
    if (editor_reads_payload(context_) || (task_.consolidates && !proposals.sourced.empty())) run_editor();
    if (!proposals.sourced.empty()) compare_with_memory(questioner_, findings_.tree, history(), proposals.sourced);
    std::ranges::move(suggest_workarounds(questioner_, context_.agent, task_.messages),
                      std::back_inserter(proposals.unsourced));
    if (proposals.sourced.empty() && proposals.unsourced.empty()) return std::move(findings_);

    // Read again, as the user may have withdrawn a line while the model worked.
    const RecentHistory latest = history();
    const Admitted admitted = admit(findings_.tree, proposals.sourced, latest);
    drop(admitted.dropped);
    findings_.trailers = admitted.trailers;
    if (admitted.changes_memory()) findings_.summary = admitted.summary();
    for (const Suggestion& suggestion : proposals.unsourced) hold(suggestion, latest);
    return std::move(findings_);
  }

 private:
  RecentHistory history() const { return {open_memory(context_.agent), earliest_time(task_.messages)}; }

  void drop(const std::vector<Dropped>& dropped) { std::ranges::copy(dropped, std::back_inserter(findings_.dropped)); }

  void note(const AnsweredRequest& answered) {
    log_.add(answered);
    meter_.count(answered.reply, answered.sent_tokens);
    meter_.require_whole_prompts();
    if (context_.assignment.token_budget > 0 && meter_.spent() > context_.assignment.token_budget) {
      fail("today's tokens ran out during the run; raise dailyTokens, or run `piso reflect`");
    }
  }

  /// The lines that the user said are worth keeping even if this fails.
  void run_editor() try {
    const std::vector<PayloadMessage> none;
    const EditorReport report =
        Editor(context_).run({editor_reads_payload(context_) ? task_.messages : none, task_.payload_file,
                              task_.log_folder / "editor", task_.consolidates},
                             meter_);
    Tree edited = context_.worktree.read();
    drop(screen_edits(base_, edited, task_.messages, history()));
    if (edited == base_) return;
    if (const auto violation = find_violation(base_, edited)) fail("{}", *violation);
    if (is_lossless(base_, edited)) {
      findings_.tree = std::move(edited);
      findings_.summary = "merge lines that say the same";
    } else {
      findings_.for_review.push_back(
          {std::move(edited), report.summary, "the model wrote it, and it does not rest on your words alone"});
    }
  } catch (const piso::sdk::Error& error) {
    const std::string cause = one_line(redact_secrets(error.what()), 300);
    findings_.dropped.push_back({"The model's own edits to the files", cause, earliest_time(task_.messages)});
    context_.host.ui().warn("the model's own edits to the files were left out: " + cause);
  }

  void hold(const Suggestion& suggestion, const RecentHistory& history) {
    if (is_known(findings_.tree, suggestion)) return;
    if (const auto reason = find_reason_not_to_suggest(open_memory(context_.agent), history, suggestion)) {
      findings_.dropped.push_back({suggestion.text, *reason, suggestion.said_ms});
      return;
    }
    Tree tree = base_;
    add_bullet_or_overflow(tree, notes_of(suggestion.project.key), suggestion.text);
    findings_.for_review.push_back({std::move(tree), one_line(suggestion.text, 100), suggestion.reason});
  }

  const ReflectionContext& context_;
  const Editor::Task& task_;
  const Tree& base_;
  Meter meter_;
  QuestionLog log_;
  Questioner questioner_;
  Findings findings_;
};

}  // namespace

bool editor_reads_payload(const ReflectionContext& context) {
  return !context.assignment.instruction.empty() || context.settings.has_shell;
}

Findings reflect_checked(const ReflectionContext& context, const Editor::Task& task) {
  return CheckedReflection(context, task).run();
}

}  // namespace sleeptime
