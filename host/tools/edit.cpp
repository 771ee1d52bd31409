#include "base/error.hpp"
#include "base/json.hpp"
#include "tools/edited_text.hpp"
#include "tools/factories.hpp"
#include "tools/function_tool.hpp"
#include "tools/input_file.hpp"
#include "tools/line_diff.hpp"
#include "tools/replacement.hpp"
#include "tools/save_file.hpp"
#include "tools/scope.hpp"

namespace piso {
namespace {

ToolSpec edit_spec() {
  return {.name = "edit",
          .description =
              "Replace pieces of text in one file. Each oldText must occur exactly once in the file as it is before "
              "the call, and no two may overlap. Either all replacements are made or none.",
          .parameters = {R"({"type":"object","properties":{)"
                         R"("path":{"type":"string","description":"The file, absolute or from the working folder"},)"
                         R"("edits":{"type":"array","items":{"type":"object","properties":{)"
                         R"("oldText":{"type":"string","description":"The text to replace, copied exactly"},)"
                         R"("newText":{"type":"string","description":"What takes its place"}},)"
                         R"("required":["oldText","newText"]}},)"
                         R"("encoding":{"type":"string","description":"Only if it is not UTF-8, such as GBK"}},)"
                         R"("required":["path","edits"]})"},
          .prompt_snippet = "Replace exact pieces of text in a file",
          .prompt_guidelines = {"Change existing files with edit. Put all changes to one file into one call, and keep "
                                "each oldText as short as it can be while unique."}};
}

/// Models also send `edits` as a JSON string or as one object, or put a single edit beside `path`.
void normalize_edits(Json& arguments) {
  if (!arguments.is_object()) return;
  Json edits = field(arguments, "edits");
  try {
    if (edits.is_string()) edits = parse_json(edits.get_ref<const std::string&>());
  } catch (const Error&) {
    return;  // The schema check tells the model.
  }
  if (edits.is_object()) edits = Json::array({edits});
  if ((edits.is_null() || edits.is_array()) && field(arguments, "oldText").is_string() &&
      arguments.contains("newText")) {
    edits.push_back({{"oldText", arguments["oldText"]}, {"newText", arguments["newText"]}});
    arguments.erase("oldText");
    arguments.erase("newText");
  }
  if (edits.is_array()) arguments["edits"] = std::move(edits);
}

std::vector<Replacement> replacements_in(const Json& arguments) {
  std::vector<Replacement> replacements;
  for (const Json& edit : field(arguments, "edits")) {
    replacements.push_back({required_string(edit, "oldText"), required_string(edit, "newText")});
  }
  if (replacements.empty()) throw Error("edits is empty; give at least one oldText and newText");
  return replacements;
}

ToolResult run_edit(const ToolScope& scope, const ToolInvocation& call) {
  const std::string typed = required_string(call.arguments, "path");
  const std::vector<Replacement> replacements = replacements_in(call.arguments);
  const auto lock = lock_file_changes();
  throw_if_aborted(call.stop);

  const Path path = locate(scope, typed);
  const std::string bytes = read_file(path, kMaxTextBytes);
  EditedText edited;
  try {
    edited = edit_text(bytes, string_field(call.arguments, "encoding"), replacements);
  } catch (const Error& error) {
    throw Error("{} was not changed: {}", typed, error.what());
  }
  // Saving comes last, so that nothing can fail once the file has changed.
  const LineDiff diff = diff_lines(edited.before, edited.after);
  ToolResult result{.content = {Text{fmt::format("Made {} replacement{} in {}", replacements.size(),
                                                 replacements.size() == 1 ? "" : "s", typed)}},
                    .details = to_raw({{"diff", diff.text}, {"firstChangedLine", diff.first_changed_line}})};
  save_file(path, edited.bytes);
  return result;
}

}  // namespace

ToolPtr make_edit_tool(const ToolScope& scope) {
  return make_function_tool(edit_spec(), std::bind_front(run_edit, scope), normalize_edits);
}

}  // namespace piso
