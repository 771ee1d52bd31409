#include "reflection/unchecked.hpp"

#include <algorithm>

#include "memory/bullets.hpp"
#include "memory/recent_history.hpp"

namespace sleeptime {
namespace {

using Messages = std::vector<PayloadMessage>;

/// The user's latest message that has half of the line's terms, or else the one that has most.
const PayloadMessage* likeliest_source(const std::string& line, const Messages& messages) {
  const Stems stems = stems_of(line);
  const PayloadMessage* best = nullptr;
  std::size_t needed = 1;
  for (const PayloadMessage& message : messages) {
    const std::size_t shared = message.said.role == "user" ? count_shared(stems, stems_of(message.said.text)) : 0;
    if (shared < needed) continue;
    best = &message;
    needed = std::min(shared, (stems.size() + 1) / 2);
  }
  return best;
}

const PayloadMessage* named_source(const std::string& line, const Messages& messages, const EditorReport& report) {
  const auto named = report.sources.find(line);
  if (named == report.sources.end()) return nullptr;
  const auto found =
      std::ranges::find_if(messages, [&](const PayloadMessage& it) { return it.said.id == named->second; });
  return found == messages.end() ? nullptr : &*found;
}

Strings withdrawn_sentences(const Messages& messages, const RecentHistory& history) {
  Strings withdrawn;
  for (const PayloadMessage& message : messages) {
    for (const PromptSentence& sentence : message.said.sentences) {
      if (history.is_withdrawn(sentence.text, message.said.time_ms)) withdrawn.push_back(shorten(sentence.text, 300));
      std::erase_if(withdrawn, [&](const std::string& earlier) {
        return overlap(stems_of(earlier), stems_of(sentence.text)) >= 0.7 &&
               !history.is_withdrawn(earlier, message.said.time_ms);
      });
    }
  }
  return withdrawn;
}

/// A withdrawn line may have replaced one that the user has put back since.
void restore_newer_lines(const Tree& before, Tree& after, const RecentHistory& history, std::int64_t said_ms) {
  for (const MemoryLine& line : lines_added(after, before)) {
    if (is_bullet(line.text) && history.is_newer(line.text, said_ms))
      add_bullet_or_overflow(after, line.path, line.text);
  }
}

}  // namespace

Findings reflect_unchecked(const ReflectionContext& context, Editor::Task task) {
  const Messages& messages = task.messages;
  const std::int64_t first_ms = earliest_time(messages);
  task.withdrawn = withdrawn_sentences(messages, RecentHistory(open_memory(context.agent), first_ms));
  Meter meter(context.assignment);
  const EditorReport report = Editor(context).run(task, meter);

  const Tree& before = context.worktree.base_tree();
  Findings findings{context.worktree.read(), report.summary};
  // Read again, as the user may have withdrawn a line while the model worked.
  const RecentHistory history(open_memory(context.agent), first_ms);
  for (const MemoryLine& line : lines_added(before, findings.tree)) {
    const PayloadMessage* likeliest = likeliest_source(line.text, messages);
    const PayloadMessage* named = named_source(line.text, messages, report);
    const std::int64_t said_ms = likeliest != nullptr ? likeliest->said.time_ms : first_ms;
    if (history.is_withdrawn(line.text, said_ms)) {
      findings.dropped.push_back({bullet_text(line.text), std::string(kWithdrawnReason), said_ms});
      remove_line(findings.tree, line);
      restore_newer_lines(before, findings.tree, history, said_ms);
    } else if (const PayloadMessage* source = named != nullptr ? named : likeliest) {
      findings.trailers += source_trailers(line.text, {source->conversation, source->said.id});
    }
  }
  return findings;
}

}  // namespace sleeptime
