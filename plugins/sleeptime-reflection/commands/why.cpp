// `memory why`: finds the commit that brought each matching line, and then the user's words that the commit names.
#include <algorithm>

#include "agent/conversations.hpp"
#include "commands/memory_command.hpp"
#include "language/terms.hpp"
#include "memory/bullets.hpp"
#include "memory/sources.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

struct TracedLine {
  MemoryLine line;
  Commit origin{};
};

/// One walk serves all lines. Each is handed from a commit to a parent that has it too, until none does.
void find_origins(const Repository& repository, const CommitId& head, std::vector<TracedLine>& lines) {
  std::map<CommitId, std::vector<TracedLine*>> waiting;
  for (TracedLine& traced : lines) waiting[head].push_back(&traced);
  repository.walk({head}, [&](const Commit& commit) {
    auto here = waiting.extract(commit.id);
    if (here.empty()) return true;
    std::map<std::pair<CommitId, std::string>, std::string> texts;
    for (TracedLine* traced : here.mapped()) {
      const auto parent = std::ranges::find_if(commit.parents, [&](const CommitId& id) {
        const auto [text, is_new] = texts.try_emplace({id, traced->line.path});
        if (is_new) text->second = '\n' + decode_text(repository.file(id, traced->line.path).value_or("")) + '\n';
        return contains(text->second, '\n' + traced->line.text + '\n');
      });
      if (parent == commit.parents.end()) {
        traced->origin = commit;
      } else {
        waiting[*parent].push_back(traced);
      }
    }
    return !waiting.empty();
  });
}

struct Quote {
  std::string conversation;
  std::int64_t time_ms = 0;
  std::string text;
  bool is_guess = true;
};

/// The user's prompts, of each conversation read once.
class PastPrompts {
 public:
  explicit PastPrompts(const MemoryCall& call) : call_(call) {}

  /// The sentence that the source names, or else the prompt at or before its message.
  std::optional<Quote> quote(const Source& source) {
    const Read& read = of(source.conversation);
    const auto found = read.prompt_before.find(source.message_id);
    if (found == read.prompt_before.end()) return std::nullopt;
    const Utterance& prompt = read.prompts[found->second];
    for (const PromptSentence& sentence : prompt.sentences) {
      if (digest_of(sentence.text) == source.sentence)
        return Quote{source.conversation, prompt.time_ms, sentence.text, false};
    }
    return Quote{source.conversation, prompt.time_ms, prompt.text};
  }

  /// Of the conversations that the commit read, the prompt that is most like the line.
  std::optional<Quote> guess(const Commit& commit, const std::string& line) {
    const Stems stems = stems_of(line);
    std::optional<Quote> best;
    std::size_t most_shared = 0;
    for (const Strings& words : commit.trailers("Reflected-Through")) {
      if (words.empty()) continue;
      for (const Utterance& prompt : of(words[0]).prompts) {
        const std::size_t shared = count_shared(stems, stems_of(prompt.text));
        if (prompt.time_ms > commit.time_ms + 1000 || shared < most_shared) continue;
        best = Quote{words[0], prompt.time_ms, prompt.text};
        most_shared = shared;
      }
    }
    return best;
  }

 private:
  struct Read {
    std::vector<Utterance> prompts;
    std::map<std::string, std::size_t> prompt_before;  ///< By the id of any message.
  };

  const Read& of(const std::string& key) {
    const auto [entry, is_new] = read_.try_emplace(key);
    Read& read = entry->second;
    const std::optional<Conversation> conversation = is_new ? Conversations(call_.agent).find(key) : std::nullopt;
    if (!conversation) return read;
    try {
      for_each_utterance(session_reader(call_.host), conversation->file, 0, [&](const Utterance& said) {
        if (said.role == "user") read.prompts.push_back(said);
        if (!read.prompts.empty()) read.prompt_before[said.id] = read.prompts.size() - 1;
        return true;
      });
    } catch (const piso::sdk::Error& error) {
      call_.host.ui().warn(error.what());
    }
    return read;
  }

  const MemoryCall& call_;
  std::map<std::string, Read> read_;
};

std::string describe_origin(const TracedLine& traced, PastPrompts& prompts) {
  const std::map<std::string, Source> sources = sources_in(traced.origin);
  const auto source = sources.find(digest_of(traced.line.text));
  const bool has_source = source != sources.end();
  const std::optional<Quote> quote =
      has_source ? prompts.quote(source->second) : prompts.guess(traced.origin, traced.line.text);
  if (!quote && !has_source) return {};
  if (!quote)
    return fmt::format("  It came from session {}, which is not on this machine.\n", source->second.conversation);
  return fmt::format("  {} on {}, in session {}:\n    {}\n",
                     quote->is_guess ? "This is a guess. It is most like what you said" : "You said this",
                     local_time(quote->time_ms), quote->conversation, one_line(quote->text, 1000));
}

}  // namespace

std::string explain_line(const MemoryCall& call) {
  const std::string wanted = call.text("the text to explain");
  const Repository repository = open_memory(call.agent);
  const CommitId head = named_commit(repository, kMainRef).id;
  std::vector<TracedLine> lines;
  for (MemoryLine& line : lines_added({}, repository.tree(head))) {
    if (contains(to_lower(line.text), to_lower(wanted))) lines.push_back({std::move(line)});
  }
  if (lines.empty()) fail("no line of memory has \"{}\"; `piso memory dropped` lists what was not let in", wanted);

  find_origins(repository, head, lines);
  PastPrompts prompts(call);
  std::string report;
  for (const TracedLine& traced : lines) {
    report += fmt::format("{}: {}\n  {}\n{}", traced.line.path, traced.line.text, headline(traced.origin),
                          describe_origin(traced, prompts));
  }
  return report;
}

}  // namespace sleeptime
