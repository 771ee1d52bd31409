// Notices, and what plugins add to the screen.
#include <algorithm>

#include "base/text.hpp"
#include "plugins/json_shapes.hpp"
#include "plugins/methods/methods.hpp"

namespace piso::plugins {
namespace {

bool is_color_name(std::string_view name) {
  constexpr std::string_view kNames[] = {"",        "accent",  "muted",   "dim",   "gray", "border",
                                         "success", "warning", "error",   "black", "red",  "green",
                                         "yellow",  "blue",    "magenta", "cyan",  "white"};
  const bool is_hex =
      name.size() == 7 && name[0] == '#' && name.find_first_not_of("0123456789abcdefABCDEF", 1) == name.npos;
  return is_hex || std::ranges::count(kNames, name) > 0;
}

Answer notify_user(const Call& call) {
  if (!call["lines"].is_null()) {
    call.runtime.ui()->notify_styled(call.lines("lines"));
    return {};
  }
  const Severity severity = call.choice("severity", kSeverityNames);
  const std::string message = call.required("message");
  if (severity != Severity::Info) call.hub.log(call.plugin, message);
  call.runtime.ui()->notify(message, severity);
  return {};
}

Answer alert_user(const Call& call) {
  call.runtime.ui()->alert(call.text("title"), call.required("message"));
  return {};
}

// ---- Decorations

/// Registers `value`, so that `show` puts it on the screen while the plugin is active and gets an empty one after.
template <typename Value, typename Show>
Answer decorate(const Call& call, Registration::Kind kind, const std::string& key, bool is_shown, Value value,
                Show show) {
  if (!is_shown) {
    call.remove_registration(kind, key);
    return {};
  }
  Runtime& runtime = call.runtime;
  call.add_registration({.kind = kind,
                         .name = key,
                         .apply = [&runtime, show, value = std::move(value)] { show(*runtime.ui(), value); },
                         .withdraw = [&runtime, show] { show(*runtime.ui(), Value()); }});
  return {};
}

Answer set_status(const Call& call) {
  const std::string key = call.required("key");
  const StyledLine line = call["line"].is_null()
                              ? StyledLine{{call.text("text"), "accent"}}
                              : checked_lines(call.hub, call.plugin, Json::array({call["line"]})).front();
  return decorate(call, Registration::Kind::Status, key, !plain_text(line).empty(), line,
                  [key](Ui& ui, const StyledLine& shown) { ui.set_status(key, shown); });
}

Answer set_widget(const Call& call) {
  const std::string key = call.required("key");
  const WidgetPlacement placement = call.choice("placement", kWidgetPlacementNames);
  const StyledLines lines = call.lines("lines");
  return decorate(call, Registration::Kind::Widget, key, !lines.empty(), lines,
                  [key, placement](Ui& ui, const StyledLines& shown) { ui.set_widget(key, shown, placement); });
}

Answer set_working_indicator(const Call& call) {
  WorkingIndicator indicator{.message = call.text("message"),
                             .frames = call.lines("frames"),
                             .visible = bool_field(call.parameters, "visible", true)};
  indicator.interval = duration_field(call.parameters, "intervalMs").value_or(indicator.interval);
  return decorate(call, Registration::Kind::WorkingIndicator, "", true, indicator,
                  [](Ui& ui, const WorkingIndicator& shown) { ui.set_working_indicator(shown); });
}

Answer set_thinking_label(const Call& call) {
  const std::string text = call.text("text");
  return decorate(call, Registration::Kind::ThinkingLabel, "", !text.empty(), text,
                  [](Ui& ui, const std::string& shown) { ui.set_thinking_label(shown); });
}

Answer set_theme(const Call& call) {
  const std::string name = call.text("name");
  if (!name.empty() && name != "light" && name != "dark") throw Error("name must be light, dark or empty");
  call.runtime.ui()->set_theme(name);
  return {};
}

Answer set_title(const Call& call) {
  call.runtime.ui()->set_title(call.required("title"));
  return {};
}

// ---- The editor

Answer set_editor_text(const Call& call) {
  call.runtime.ui()->set_editor_text(call.required("text"));
  return {};
}

Answer get_editor_text(const Call& call) { return Json(call.runtime.ui()->editor_text()); }

Answer register_key_filter(const Call& call) {
  call.add_registration({.kind = Registration::Kind::KeyFilter, .handler = call.required("handler")});
  return {};
}

Answer register_renderer(const Call& call) {
  const Renderable::Kind kind = call.choice("kind", kRenderedKindNames);
  const bool is_single = kind == Renderable::Kind::Header || kind == Renderable::Kind::Footer;
  Registration renderer{.kind = Registration::Kind::Renderer,
                        .name = renderer_name(kind, is_single ? "" : call.required("name")),
                        .handler = call.required("handler")};
  if (kind == Renderable::Kind::Footer) {
    renderer.apply = renderer.withdraw = [&runtime = call.runtime] { runtime.ui()->redraw_footer(); };
  }
  call.add_registration(std::move(renderer));
  return {};
}

constexpr Method kUiMethods[] = {
    {"notify", notify_user, "message severity lines"},
    {"alert", alert_user, "title message"},
    {"set_status", set_status, "key text line"},
    {"set_widget", set_widget, "key lines placement"},
    {"set_working_indicator", set_working_indicator, "message frames intervalMs visible"},
    {"set_thinking_label", set_thinking_label, "text"},
    {"set_theme", set_theme, "name", kChanges},
    {"set_title", set_title, "title", kChanges},
    {"set_editor_text", set_editor_text, "text", kChanges},
    {"get_editor_text", get_editor_text, ""},
    {"register_key_filter", register_key_filter, "handler"},
    {"register_renderer", register_renderer, "kind name handler"},
};

}  // namespace

std::span<const Method> ui_methods() { return kUiMethods; }

std::string renderer_name(Renderable::Kind kind, std::string_view subject) {
  return fmt::format("{}:{}", kRenderedKindNames.name_of(kind), subject);
}

StyledLines checked_lines(Hub& hub, const Plugin& plugin, const Json& json) {
  StyledLines lines = lines_from_json(json);
  for (const StyledLine& line : lines) {
    for (const Span& span : line) {
      for (const std::string& color : {span.color, span.background}) {
        if (!is_color_name(color)) hub.warn_once(plugin, "there is no colour called " + one_line(color, 40));
      }
    }
  }
  return lines;
}

}  // namespace piso::plugins
