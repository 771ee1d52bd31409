#include "reflection/finalize.hpp"

#include <array>

#include "memory/held.hpp"
#include "reflection/trailers.hpp"

namespace sleeptime {
namespace {

std::string reflection_message(std::string_view summary, std::string_view trailers) {
  return fmt::format("chore(reflection): {} 🔮\n\n{}", summary, trailers);
}

std::string summary_or_paths(const std::string& summary, const Tree& before, const Tree& after) {
  return summary.empty() ? "update " + join(changed_paths(before, after), ", ") : summary;
}

Outcome held_outcome(std::string_view what) {
  return {Result::Held, fmt::format("{}; see `piso memory review`", what)};
}

Outcome commit_findings(const Agent& agent, const Settings& settings, const Worktree& worktree, const Payload& payload,
                        const Findings& findings) {
  const Tree& before = worktree.base_tree();
  const Tree& after = findings.tree;
  if (after == before) return finalize_unchanged(agent, payload);
  if (const auto violation = find_violation(before, after)) return {Result::DirtyUncommitted, *violation};

  const std::string summary = summary_or_paths(findings.summary, before, after);
  const std::optional<std::string> wipe = find_wipe(before, after);
  const std::string trailers =
      watermark_trailers(payload.watermarks) + findings.trailers + (wipe ? held_trailer(*wipe) : "");
  MemoryWriter memory(agent);
  const CommitId commit = memory.repository().write_commit(after, {worktree.base()}, kReflectorAuthor,
                                                           reflection_message(summary, trailers));
  if (wipe || settings.reviews_all) {
    memory.hold(commit);
    return held_outcome(wipe.value_or(summary));
  }
  memory.merge(commit, kReflectorAuthor, fmt::format("merge(reflection): {}\n", summary));
  return {Result::Merged, summary};
}

}  // namespace

const char* name_of(Result result) {
  return std::array{"merged",       "no_changes",     "held",           "no_payload",  "failed", "dirty_uncommitted",
                    "parent_dirty", "merge_conflict", "already_active", "over_budget", "waiting"}
      .at(static_cast<std::size_t>(result));
}

Outcome finalize_unchanged(const Agent& agent, const Payload& payload) {
  MemoryWriter memory(agent);
  Repository& repository = memory.repository();
  const CommitId last = repository.resolve(kUnchangedRef);
  repository.set_ref(
      kUnchangedRef,
      repository.write_commit({}, last.empty() ? Strings() : Strings{last}, kReflectorAuthor,
                              "chore(reflection): nothing to keep\n\n" + watermark_trailers(payload.watermarks)));
  return {Result::NoChanges};
}

Outcome finalize(const Agent& agent, const Settings& settings, const Worktree& worktree, const Payload& payload,
                 const Findings& findings) {
  Outcome outcome = commit_findings(agent, settings, worktree, payload, findings);
  if (!outcome.is_success()) return outcome;
  for (const ChangeForReview& change : findings.for_review) {
    const std::string summary = summary_or_paths(change.summary, worktree.base_tree(), change.tree);
    MemoryWriter memory(agent);
    memory.hold(memory.repository().write_commit(change.tree, {worktree.base()}, kReflectorAuthor,
                                                 reflection_message(summary, held_trailer(change.reason))));
    if (outcome.result == Result::NoChanges) outcome = held_outcome(summary);
  }
  record_dropped(agent, findings.dropped);
  return outcome;
}

}  // namespace sleeptime
