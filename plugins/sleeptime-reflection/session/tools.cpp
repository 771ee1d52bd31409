#include "session/tools.hpp"

#include "commands/search.hpp"
#include "memory/bullets.hpp"
#include "memory/sources.hpp"
#include "memory/store.hpp"

namespace sleeptime {
namespace {

using piso::sdk::ToolOutput;
using piso::sdk::ToolRun;

constexpr const char* kAgentAuthor = "Agent";
constexpr const char* kFactParameters = R"({"type": "object", "required": ["file", "text"], "properties": {
    "file": {"type": "string", "description": "human.md for the user, persona.md for how to work, or this project's notes"},
    "text": {"type": "string", "description": "The fact, in one sentence that can be understood alone"}}})";
constexpr const char* kQueryParameters = R"({"type": "object", "required": ["query"], "properties": {
    "query": {"type": "string", "description": "A few words, all of which must occur"}}})";

}  // namespace

piso::sdk::Tool remember_tool(Host host, const Agent& agent, const Settings& settings, const std::string& conversation,
                              std::function<void()> on_commit) {
  const auto run = [=, reviews_all = settings.reviews_all](const ToolRun& call) -> ToolOutput {
    std::string path = call.arguments["file"].string();
    std::optional<std::string> line;
    const auto add_fact = [&](Tree& tree) {
      line = add_bullet(tree, path, call.arguments["text"].string());
      return fmt::format("chore(memory): remember in {}\n\n{}", path,
                         source_trailer(line.value_or(""), {conversation, host.session().info().leaf_id}));
    };
    if (MemoryWriter memory(agent); reviews_all) {
      Tree tree = memory.repository().tree(memory.head());
      const std::string message = add_fact(tree);
      if (line) memory.hold(memory.repository().write_commit(tree, {memory.head()}, kAgentAuthor, message));
    } else {
      memory.change(kAgentAuthor, add_fact);
    }
    if (!line) return path + " has this already.";
    if (reviews_all) return fmt::format("Held for the user's `piso memory review`, for {}:\n{}", path, *line);
    on_commit();
    return fmt::format("Stored in {}:\n{}", path, *line);
  };
  return {.name = "remember",
          .description = "Store one lasting fact in your memory, for all later sessions. Never a key or password.",
          .parameters = Json::parse(kFactParameters),
          .prompt_snippet = "keep a fact for later sessions, when the user asks you to",
          .run = run};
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
