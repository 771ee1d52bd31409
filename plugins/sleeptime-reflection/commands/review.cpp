// `memory review`: a list on the command line, and a picker in the terminal.
#include <algorithm>

#include "commands/memory_command.hpp"
#include "memory/held.hpp"
#include "memory/merge.hpp"

namespace sleeptime {
namespace {

enum class Verdict { Accept, Reject };

std::string describe_held(const Repository& repository, const Commit& commit) {
  std::string reason;
  for (const Strings& words : commit.trailers("Held-Because"))
    reason = fmt::format("It waits because {}.\n", join(words, " "));
  return fmt::format("{}\n{}{}", headline(commit), reason, diff_of(repository, commit));
}

void decide(const Agent& agent, const HeldChange& held, Verdict verdict) try {
  MemoryWriter memory(agent);
  if (verdict == Verdict::Accept) accept(memory, held);
  if (verdict == Verdict::Reject) reject(memory, held);
} catch (const Conflict& conflict) {
  fail("{} stays held: {}", held.commit.short_id(), conflict.what());
}

std::optional<HeldChange> pick_change(const Host& host, const std::vector<HeldChange>& held) {
  if (held.size() == 1) return held.front();
  Strings labels;
  for (const auto& [ref, commit] : held) {
    const std::string subject = replace_all(commit.subject(), " 🔮", "");
    labels.push_back(fmt::format("{} {}", commit.short_id(), subject.substr(subject.find(' ') + 1)));
  }
  const auto picked = std::ranges::find(labels, host.ui().select("Changes that wait for your review", labels));
  return picked == labels.end() ? std::nullopt : std::optional(held[static_cast<std::size_t>(picked - labels.begin())]);
}

/// Memory is not locked while a dialog is open.
std::string review_in_terminal(const MemoryCall& call) {
  const Repository repository = open_memory(call.agent);
  for (std::vector<HeldChange> held = held_changes(repository); !held.empty(); held = held_changes(repository)) {
    const std::optional<HeldChange> picked = pick_change(call.host, held);
    if (picked) call.host.ui().notify(coloured_diff(describe_held(repository, picked->commit)));
    const auto choice =
        picked ? call.host.ui().select("Keep this change?", {"Accept", "Reject", "Later"}) : std::nullopt;
    if (choice == "Accept" || choice == "Reject") {
      decide(call.agent, *picked, choice == "Accept" ? Verdict::Accept : Verdict::Reject);
      call.host.ui().notify(fmt::format("{}ed {}.", *choice, picked->commit.short_id()));
    } else if (!picked || held.size() == 1) {
      return fmt::format("{} still waiting for review.\n", counted(held.size(), "change is", "changes are"));
    }
  }
  return "Nothing is waiting for review.\n";
}

}  // namespace

std::string review_held(const MemoryCall& call) {
  if (call.words.empty() && call.is_in_terminal()) return review_in_terminal(call);
  Strings words = call.words;
  const bool accepts = std::erase(words, "--accept") > 0;
  const bool rejects = std::erase(words, "--reject") > 0;
  if ((accepts && rejects) || words.size() > 1) fail("give --accept or --reject, and at most one commit");

  const Repository repository = open_memory(call.agent);
  std::string report;
  for (const HeldChange& held : held_changes(repository)) {
    if (!words.empty() && !held.commit.id.starts_with(words[0])) continue;
    if (accepts || rejects) {
      decide(call.agent, held, accepts ? Verdict::Accept : Verdict::Reject);
      report += fmt::format("{} {}\n{}", accepts ? "Accepted" : "Rejected", headline(held.commit),
                            diff_of(repository, held.commit));
    } else {
      report += describe_held(repository, held.commit);
    }
  }
  if (report.empty() && !words.empty()) fail("no held change is {}", words[0]);
  if (report.empty()) return "Nothing is waiting for review.\n";
  return accepts || rejects
             ? report
             : report + "\n`piso memory review --accept` or `--reject` decides, for all or for one COMMIT.\n";
}

}  // namespace sleeptime
