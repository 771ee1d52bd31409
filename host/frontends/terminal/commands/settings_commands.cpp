// /settings and /trust, which change the user's settings.json and trust.json.
#include <algorithm>

#include <fmt/core.h>

#include "base/json.hpp"
#include "config/trust.hpp"
#include "frontends/terminal/commands/commands.hpp"
#include "frontends/terminal/scene.hpp"
#include "frontends/terminal/text/quantities.hpp"
#include "frontends/terminal/trust_answers.hpp"

namespace piso::terminal {
namespace {

struct SettingRow {
  std::string label;
  std::string key;
  Json value;
  std::vector<Json> choices;

  Json next_value() const {
    const auto now = std::ranges::find(choices, value);
    return now == choices.end() || now + 1 == choices.end() ? choices.front() : *(now + 1);
  }
};

SettingRow thinking_row(const ModelInfo& model, const Settings& settings) {
  SettingRow row{"Default thinking level of " + model.id, "modelThinkingLevels." + model.reference()};
  if (settings.model_thinking_levels.contains(model.reference()))
    row.value = name_of(settings.thinking_level_for(model));
  for (const ThinkingLevel level : model.thinking_levels()) row.choices.emplace_back(name_of(level));
  row.choices.emplace_back();
  return row;
}

std::vector<SettingRow> setting_rows(Runtime& runtime) {
  const auto now = runtime.settings();
  const std::vector<Json> on_or_off{true, false};
  const std::vector<Json> queue_modes{"one-at-a-time", "all"};
  const bool is_automatic = now->theme != "light" && now->theme != "dark";
  std::vector<SettingRow> rows{
      {"Auto-compact", "compaction.enabled", now->compaction.enabled, on_or_off},
      {"Retry failed requests", "retry.enabled", now->retry.enabled, on_or_off},
      {"Steering mode", "steeringMode", name_of(now->steering_mode), queue_modes},
      {"Follow-up mode", "followUpMode", name_of(now->follow_up_mode), queue_modes},
      {"Default thinking level",
       "defaultThinkingLevel",
       name_of(now->default_thinking_level),
       {"off", "minimal", "low", "medium", "high", "xhigh", "max"}},
      {"Hide thinking", "hideThinkingBlock", now->hide_thinking_block, on_or_off},
      {"Theme", "theme", is_automatic ? "light/dark" : now->theme, {"light/dark", "dark", "light"}},
      {"Block images", "images.blockImages", now->block_images, on_or_off},
      {"Quiet startup", "quietStartup", now->quiet_startup, on_or_off},
      {"Double-escape action", "doubleEscapeAction", now->double_escape_action, {"tree", "fork", "none"}},
      {"Tree filter mode",
       "treeFilterMode",
       now->tree_filter,
       {"default", "no-tools", "user-only", "labeled-only", "all"}},
      {"Skip the offer of a branch summary", "branchSummary.skipPrompt", now->skips_branch_summary, on_or_off},
      {"Skill commands", "enableSkillCommands", now->completes_skills, on_or_off},
      {"Autocomplete max items", "autocompleteMaxVisible", now->completion_rows, {3, 5, 7, 10, 15, 20}},
      {"Default project trust",
       "defaultProjectTrust",
       default_trust(runtime.workspace().agent_dir),
       {"ask", "always", "never"}},
      {"HTTP idle timeout (ms)",
       "httpIdleTimeoutMs",
       now->http_idle_timeout.count(),
       {30'000, 60'000, 120'000, 300'000, 0}},
  };
  if (const auto model = runtime.models().current(); model && model->reasoning) {
    rows.push_back(thinking_row(*model, *now));
  }
  return rows;
}

std::string shown(const Json& value) {
  if (value.is_null()) return "the default";
  return value.is_string() ? value.get<std::string>() : dump_json(value);
}

void change_settings(const CommandCall& call) {
  for (Choice last;;) {
    const std::vector<SettingRow> rows = setting_rows(call.runtime);
    Choices choices{.title = "Settings\nA change is saved at once, in " +
                             short_path(call.runtime.workspace().agent_dir / "settings.json"),
                    .selected = last.index,
                    .enter_effect = "changes",
                    .query = last.query};
    for (const SettingRow& row : rows) choices.items.push_back({row.label, shown(row.value)});
    const std::optional<Choice> choice = call.ui.pick(std::move(choices), call.stop);
    if (!choice) return;
    last = *choice;

    const SettingRow& row = rows[last.index];
    call.runtime.change_setting(row.key, row.next_value());
    const std::vector<SettingRow> after = setting_rows(call.runtime);
    if (const auto now = std::ranges::find(after, row.key, &SettingRow::key);
        now != after.end() && now->value != row.next_value()) {
      call.say(fmt::format("Saved, but this project's .pi/settings.json sets {} too, and that counts here.", row.key));
    } else if (row.key == "theme") {
      call.ui.set_theme(shown(row.next_value()));
    } else if (row.key == "hideThinkingBlock") {
      call.ui.post(
          [is_shown = row.next_value() == false](Scene& scene) { scene.transcript_builder.show_thinking(is_shown); });
    }
  }
}

void change_trust(const CommandCall& call) {
  const Workspace& workspace = call.runtime.workspace();
  const auto word = [](bool trusts) { return trusts ? "trusted" : "not trusted"; };
  const std::optional<TrustDecision> saved = nearest_trust_decision(workspace.agent_dir, workspace.cwd);
  Choices choices{.title = fmt::format(
                      "Trust {}?\nSaved: {}\nThis session: {}", short_path(workspace.cwd),
                      saved ? fmt::format("{}, for {}", word(saved->trusts), short_path(saved->folder)) : "nothing",
                      word(workspace.trusted)),
                  .enter_effect = "saves"};
  std::vector<TrustAnswer> answers = trust_answers(workspace.cwd);
  std::erase_if(answers, [](const TrustAnswer& answer) { return answer.saved_for.empty(); });
  for (const TrustAnswer& answer : answers) {
    if (saved && saved->folder == answer.saved_for && saved->trusts == answer.trusts) {
      choices.selected = choices.items.size();
    }
    choices.items.push_back({answer.label});
  }
  const std::optional<Choice> choice = call.ui.pick(std::move(choices), call.stop);
  if (!choice) return;
  const TrustAnswer& answer = answers[choice->index];
  answer.save(workspace.agent_dir, workspace.cwd);
  call.say(fmt::format("Saved: this project is {}.{}", word(answer.trusts),
                       answer.trusts == workspace.trusted ? "" : " That takes effect when piso is started again."));
}

constexpr BuiltinCommand kSettingsCommands[] = {
    {"settings", "Change the usual settings", change_settings},
    {"trust", "Say whether this project's own settings and plugins count", change_trust},
};

}  // namespace

std::span<const BuiltinCommand> settings_commands() { return kSettingsCommands; }

}  // namespace piso::terminal
