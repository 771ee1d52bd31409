#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "session/session.hpp"
#include "support/temp_dir.hpp"

namespace piso {

using Texts = std::vector<std::string>;

inline const std::string kHeaderLine =
    R"({"type":"session","version":3,"id":"s1","timestamp":"2026-01-01T00:00:00.000Z","cwd":"/project"})"
    "\n";

/// A line as pi lays it out; `rest` holds the fields of its type.
inline std::string entry_line(std::string_view type, std::string_view id, std::string_view parent,
                              std::string_view rest) {
  return fmt::format(R"({{"type":"{}","id":"{}","parentId":{},"timestamp":"2026-01-01T00:00:00.000Z",{}}})"
                     "\n",
                     type, id, parent.empty() ? "null" : dump_json(parent), rest);
}

inline std::string user_line(std::string_view id, std::string_view parent, std::string_view text) {
  return entry_line("message", id, parent, fmt::format(R"("message":{{"role":"user","content":"{}"}})", text));
}

inline MessagePtr reply_of(std::string text, Usage usage = {}) {
  return make_message(AssistantMessage{.content = {Text{std::move(text)}},
                                       .provider = "p",
                                       .model = "m",
                                       .usage = usage,
                                       .stop_reason = StopReason::Stop});
}

/// The conversation, with summaries as they were stored.
inline Texts texts_in(const Session& session) {
  Texts texts;
  for (const MessagePtr& message : session.messages()) {
    const auto* compaction = message->as<CompactionSummary>();
    const auto* branch = message->as<BranchSummary>();
    texts.push_back(compaction ? compaction->summary : branch ? branch->summary : text_of(*message));
  }
  return texts;
}

/// One session file in a scratch folder, and what was said about it.
struct SessionFixture {
  TempDir dir;
  Path file = dir / "session.jsonl";
  std::string warnings;
  Warn warn = [this](const std::string& line) { warnings += line + '\n'; };

  std::shared_ptr<Session> create() { return Session::create_at(file, {.cwd = "/project"}, warn); }
  std::shared_ptr<Session> open() { return Session::open(file, warn); }
  std::shared_ptr<Session> open(std::string_view content) {
    dir.write(file, content);
    return open();
  }
  std::string content() const { return dir.read(file); }
};

}  // namespace piso
