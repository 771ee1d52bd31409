// Hands a search to a second agent that can only read, so that its many steps stay out of the conversation.
#include <piso/plugin.hpp>

using namespace piso::sdk;

struct Explorer {
  explicit Explorer(Host host) {
    const auto explore = [host](const ToolRun& run) -> ToolOutput {
      SubAgent agent{.system_prompt = "Answer from the project's files. Be brief, and name the files.",
                     .prompt = run.arguments["question"].string(),
                     .scope = {.root = host.info().cwd},
                     .builtin_tools = {"read", "grep", "find", "ls"},
                     .max_turns = 20};
      agent.on<event::ToolExecutionStart>(
          [&](auto& call) { run.progress(call.tool_name() + ' ' + call.arguments().dump()); });
      const SubAgentResult result = host.models().run_sub_agent(agent);
      return result.finished() ? ToolOutput(result.text) : ToolOutput::error(result.error);
    };
    host.tools().add(
        {.name = "explore",
         .description = "Have a helper search the project and answer a question about it",
         .parameters = Json::parse(
             R"({"type": "object", "required": ["question"], "properties": {"question": {"type": "string"}}})"),
         .run = explore});
  }
};

PISO_PLUGIN(Explorer, "1.0.0", "A tool that runs a read-only sub-agent")
