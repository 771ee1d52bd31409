#include "reflection/editor_tools.hpp"

#include "memory/bullets.hpp"
#include "support/secrets.hpp"

namespace sleeptime {
namespace {

namespace event = piso::sdk::event;
using piso::sdk::Tool;
using piso::sdk::ToolRun;

constexpr const char* kRememberParameters = R"({"type": "object", "required": ["file", "text"], "properties": {
    "file": {"type": "string", "description": "human.md, persona.md or projects/PROJECT/notes.md"},
    "text": {"type": "string", "description": "The fact, in one sentence"},
    "replaces": {"type": "string", "description": "The line of memory which this fact makes wrong, if any"},
    "source": {"type": "string", "description": "The id of the user's message"}}})";
constexpr const char* kFinishParameters = R"({"type": "object", "required": ["summary", "changed"], "properties": {
    "summary": {"type": "string", "description": "What was learned, in a few words"},
    "changed": {"type": "boolean", "description": "Whether you changed memory"}}})";

}  // namespace

void EditorTools::add_to(piso::sdk::SubAgent& editor, bool with_shell) {
  editor.builtin_tools = {"read", "ls"};
  editor.tools = {
      {.name = "remember",
       .description = "Add one fact to a memory file, which is made if need be.",
       .parameters = Json::parse(kRememberParameters),
       .run = [this](const ToolRun& call) { return record_write([&] { return remember(call.arguments); }); }},
      validated_builtin("edit", editor.scope),
      validated_builtin("write", editor.scope),
      {.name = "finish",
       .description = "End your work. Call it once, last.",
       .parameters = Json::parse(kFinishParameters),
       .run = [this](const ToolRun& call) { return finish(call.arguments); }}};
  if (with_shell) editor.tools.push_back(validated_builtin("bash", editor.scope));
  editor.final_tool = "finish";
  // Each write must see only its own change, and `finish` how all of them went.
  for (Tool& tool : editor.tools) tool.sequential = true;
  editor.on<event::TurnStart>([this](auto&) { step_before_finish_.clear(); });
}

EditorReport EditorTools::report(std::string_view last_words) const {
  if (!claims_change_) fail("the reflector stopped without calling finish; it said: {}", one_line(last_words, 200));
  if (*claims_change_ && !has_written_) fail("the reflector reported changes, but used no tool that writes");
  return report_;
}

Tool EditorTools::validated_builtin(std::string_view builtin, const piso::sdk::ToolScope& scope) {
  Tool tool = host_.tools().builtin(builtin, scope);
  tool.run = [this, run = tool.run, undoes = builtin != "bash"](const ToolRun& call) {
    return record_write([&] {
      const Tree before = worktree_.read();
      ToolOutput output = run(call);
      const Tree after = worktree_.read();
      const std::optional<std::string> violation = find_violation(worktree_.base_tree(), after);
      if (!violation) return output;
      if (!undoes) {
        return ToolOutput::error(fmt::format("{}\nMend this before you finish: {}", output.text(), *violation));
      }
      worktree_.write(after, before);
      return ToolOutput::error("Nothing was changed: " + *violation);
    });
  };
  return tool;
}

EditorTools::ToolOutput EditorTools::remember(const Json& arguments) {
  const Tree before = worktree_.read();
  Tree after = before;
  const std::string path = memory_path(arguments["file"].string());
  const std::string text = arguments["text"].string();
  const std::string outdated = unless_placeholder(arguments["replaces"].string());
  const std::optional<MemoryLine> known = find_line(before, path, text);
  const std::optional<MemoryLine> replaced = outdated.empty() ? std::nullopt : find_line(before, path, outdated);
  const bool has_replaced = replaced && replaced != known && remove_line(after, *replaced);
  const MemoryLine line = known ? *known : add_bullet_or_overflow(after, path, text);
  worktree_.write(before, after);
  if (!known) report_.sources[line.text] = arguments["source"].string();

  if (has_replaced) return line.path + " has this now.";
  const std::string unmatched = outdated.empty() ? "" : " Memory has no line like `replaces`, so none was removed.";
  if (known) return fmt::format("{} has this already.{} If nothing new is left, call `finish`.", line.path, unmatched);

  // Models store a changed rule and overlook its earlier version.
  const std::optional<MemoryLine> similar = similar_bullet(worktree_.base_tree(), path, text);
  if (!similar || !contains(text_in(after, similar->path), similar->text))
    return line.path + " has this now." + unmatched;
  step_before_finish_ = "answer the question about the similar line";
  return fmt::format(
      "{} has this now. {} has this similar line:\n{}\nIf the new one outdates it, call `remember` again with the same "
      "text and that line as `replaces`.",
      line.path, similar->path, similar->text);
}

EditorTools::ToolOutput EditorTools::finish(const Json& arguments) {
  report_.summary = one_line(redact_secrets(arguments["summary"].string()), 120);
  claims_change_ = arguments["changed"].boolean();  // It counts even if this call is refused and never repeated.
  // In the same reply as a write, `finish` would end the run before the model has read that write's result. It is
  // refused only once, or a model that cannot mend its mistake would never finish.
  if (!step_before_finish_.empty() && !std::exchange(has_refused_finish_, true)) {
    return ToolOutput::error(fmt::format("Not yet: first {}, then call `finish` again.", step_before_finish_));
  }
  return "Finished.";
}

EditorTools::ToolOutput EditorTools::record_write(const std::function<ToolOutput()>& write) {
  has_written_ = true;
  ToolOutput output("");
  try {
    output = write();
  } catch (const std::exception& error) {
    output = ToolOutput::error(error.what());
  }
  if (output.is_error) step_before_finish_ = "mend the call that failed, if you can";
  return output;
}

}  // namespace sleeptime
