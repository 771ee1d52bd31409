#include "reflection/finalize.hpp"

#include <algorithm>
#include <array>

#include "memory/sources.hpp"
#include "reflection/trailers.hpp"

namespace sleeptime {
namespace {

/// The message that the reflector named, or else the user's that is most like the line.
std::optional<Source> source_of(const std::string& line, const Payload& payload, const Findings& findings) {
  const auto named = findings.sources.find(line);
  std::optional<Source> best;
  std::size_t most_shared = 0;
  for (const PayloadMessage& message : payload.messages) {
    if (named != findings.sources.end() && named->second == message.said.id) {
      return Source{message.conversation, message.said.id};
    }
    const std::size_t shared = message.said.role == "user" ? shared_terms(line, message.said.text) : 0;
    if (shared > most_shared) best = Source{message.conversation, message.said.id, true};
    most_shared = std::max(shared, most_shared);
  }
  return best;
}

std::string source_trailers(const Tree& before, const Tree& after, const Payload& payload, const Findings& findings) {
  std::string trailers;
  for (const std::string& path : changed_paths(before, after)) {
    for (const std::string& line : new_lines(text_in(before, path), Document::parse(text_in(after, path)).body)) {
      if (const auto source = source_of(line, payload, findings)) trailers += source_trailer(line, *source);
    }
  }
  return trailers;
}

}  // namespace

const char* name_of(Result result) {
  return std::array{"merged",       "no_changes",     "held",           "no_payload", "failed", "dirty_uncommitted",
                    "parent_dirty", "merge_conflict", "already_active", "over_budget"}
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
  const Tree& before = worktree.base_tree();
  const Tree after = worktree.read();
  if (after == before) return finalize_unchanged(agent, payload);
  if (const auto violation = find_violation(before, after)) return {Result::DirtyUncommitted, *violation};

  const std::string summary =
      findings.summary.empty() ? "update " + join(changed_paths(before, after), ", ") : findings.summary;
  const std::string message =
      fmt::format("chore(reflection): {} 🔮\n\n{}{}", summary, watermark_trailers(payload.watermarks),
                  source_trailers(before, after, payload, findings));
  MemoryWriter memory(agent);
  const CommitId commit = memory.repository().write_commit(after, {worktree.base()}, kReflectorAuthor, message);
  if (const std::optional<std::string> wipe = find_wipe(before, after); wipe || settings.reviews_all) {
    memory.hold(commit);
    return {Result::Held, fmt::format("{}; see `piso memory review`", wipe.value_or(summary))};
  }
  memory.merge(commit, kReflectorAuthor, fmt::format("merge(reflection): {}\n", summary));
  return {Result::Merged, summary};
}

}  // namespace sleeptime
