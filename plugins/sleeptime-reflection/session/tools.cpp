#include "session/tools.hpp"

#include "commands/search.hpp"

namespace sleeptime {
namespace {

using piso::sdk::ToolOutput;
using piso::sdk::ToolRun;

constexpr const char* kFactParameters = R"({"type": "object", "required": ["file", "text"], "properties": {
    "file": {"type": "string", "description": "human.md for the user, persona.md for how to work, or this project's notes"},
    "text": {"type": "string", "description": "The fact, in one sentence and in the user's own words. Empty to only remove"},
    "replaces": {"type": "string", "description": "The line of memory that no longer holds, if any"}}})";
constexpr const char* kQueryParameters = R"({"type": "object", "required": ["query"], "properties": {
    "query": {"type": "string", "description": "A few words, all of which must occur"}}})";

}  // namespace

piso::sdk::Tool remember_tool(const Remembering& remembering) {
  return {.name = "remember",
          .description =
              "Store one lasting fact in your memory, for all later sessions, or remove one. Never a key or password.",
          .parameters = Json::parse(kFactParameters),
          .prompt_snippet = "keep a fact for later sessions or take one back, when the user asks you to",
          .run = [remembering](const ToolRun& call) -> ToolOutput {
            return remembering.remember({call.arguments["file"].string(), call.arguments["text"].string(),
                                         call.arguments["replaces"].string()});
          }};
}

piso::sdk::Tool recall_tool(Host host, const Agent& agent, const std::string& conversation) {
  return {.name = "recall",
          .description = "Search what you and the user said in other sessions. The newest matches come first.",
          .parameters = Json::parse(kQueryParameters),
          .prompt_snippet = "search earlier sessions",
          .run = [=](const ToolRun& call) -> ToolOutput {
            const std::string found =
                search_conversations(host, agent, words_of(call.arguments["query"].string()), conversation);
            return found.empty() ? "Nothing matches." : found;
          }};
}

}  // namespace sleeptime
