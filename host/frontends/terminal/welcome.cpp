#include "frontends/terminal/welcome.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "frontends/terminal/text/quantities.hpp"
#include "frontends/terminal/transcript/items.hpp"

namespace piso::terminal {
namespace {

void list_loaded(const CommandCall& call) {
  const auto resources = call.runtime.resources();
  std::vector<std::string> parts;
  for (const ContextFile& file : resources->context_files) {
    parts.push_back(file.path.parent_path() == call.runtime.workspace().cwd ? file.path.filename().string()
                                                                            : short_path(file.path));
  }
  const auto skills = static_cast<std::size_t>(std::ranges::count(resources->skills, false, &Skill::is_builtin));
  if (skills > 0) parts.push_back(plural(skills, "skill"));
  if (!resources->templates.empty()) parts.push_back(plural(resources->templates.size(), "template"));
  std::ranges::move(call.runtime.extensions().plugin_names(), std::back_inserter(parts));
  if (!parts.empty()) call.say("Loaded " + join(parts, ", "));
}

void name_pi_only_resources(const CommandCall& call) {
  const Path record = call.runtime.workspace().agent_dir / "piso/announced.txt";
  std::vector<std::string> names = pi_only_resources(call.runtime.workspace(), *call.runtime.settings());
  if (names.empty()) return;
  try {
    const std::string announced = read_file_if_exists(record, 1 << 20).value_or("\n");
    std::erase_if(names, [&](const std::string& name) { return contains(announced, '\n' + name + '\n'); });
    if (names.empty()) return;
    write_file_atomically(record, announced + join(names, "\n") + '\n');
  } catch (const Error& error) {
    call.runtime.log().info(error.what());  // They are named again next time.
  }
  call.ui.notify("These are for pi, and piso does not load them: " + join(names, ", "), Severity::Warning);
}

}  // namespace

ItemPtr banner_item(RenditionPtr header) {
  return drawn_item(
      [](Look look) {
        Line line("piso ", {.ink = Ink::Accent, .bold = true});
        return Lines{line.add(dotted({std::string(version()), "/help", "@ files", "! shell", "Ctrl+D quits"}, kMuted,
                                     look.width - line.width()))};
      },
      std::move(header));
}

void finish_welcome(const CommandCall& call, bool is_quiet) {
  if (!is_quiet) list_loaded(call);
  name_pi_only_resources(call);
  ModelSelection& models = call.runtime.models();
  const std::optional<ModelInfo> model = models.current();
  if (!model && models.registry().available().empty() && call.runtime.settings()->default_model.empty()) {
    return offer_models(call);
  }
  // These two throw what is wrong.
  if (!model) models.required();
  if (model && !models.registry().has_credentials(*model)) models.connection();
}

}  // namespace piso::terminal
