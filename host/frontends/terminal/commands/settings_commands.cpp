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

std::vector<SettingRow> setting_rows(const Runtime& runtime) {
  const auto now = runtime.settings();
  const std::vector<Json> on_or_off{true, false};
  const std::vector<Json> queue_modes{"one-at-a-time", "all"};
  const bool is_automatic = now->theme != "light" && now->theme != "dark";
  return {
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
      {"Default project trust",
       "defaultProjectTrust",
       default_trust(runtime.workspace().agent_dir),
       {"ask", "always", "never"}},
      {"HTTP idle timeout (ms)",
       "httpIdleTimeoutMs",
       now->http_idle_timeout.count(),
       {30'000, 60'000, 120'000, 300'000, 0}},
  };
}

std::string shown(const Json& value) { return value.is_string() ? value.get<std::string>() : dump_json(value); }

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
    if (setting_rows(call.runtime)[last.index].value != row.next_value()) {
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
