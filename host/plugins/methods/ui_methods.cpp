#include "plugins/json_shapes.hpp"
#include "plugins/methods/methods.hpp"

namespace piso::plugins {
namespace {

/// In the order of Renderable::Kind.
constexpr std::array kRenderedKinds{"toolCall", "toolResult", "message", "entry"};

Json answer_or_null(const std::optional<std::string>& answer) { return answer ? Json(*answer) : Json(); }

Answer notify_user(const Call& call) {
  if (!call["lines"].is_null()) {
    call.runtime.ui()->notify_styled(lines_from_json(call["lines"]));
    return {};
  }
  const auto severity = static_cast<Severity>(call.choice("severity", {"info", "warning", "error"}));
  const std::string message = call.required("message");
  if (severity != Severity::Info) call.hub.log(call.plugin, message);
  call.runtime.ui()->notify(message, severity);
  return {};
}

// ---- Dialogs

Answer ask_selection(const Call& call) {
  const std::vector<std::string> options = strings_field(call.parameters, "options");
  if (options.empty()) return {};
  return answer_or_null(call.runtime.ui()->select(call.text("title"), options, call.stop));
}

Answer ask_confirmation(const Call& call) {
  return Json(call.runtime.ui()->confirm(call.text("title"), call.text("message"), call.stop));
}

Answer ask_input(const Call& call) {
  return answer_or_null(call.runtime.ui()->input(call.text("title"), call.text("placeholder"), call.stop));
}

Answer ask_edit(const Call& call) {
  return answer_or_null(call.runtime.ui()->edit(call.text("title"), call.text("prefill"), call.stop));
}

/// A handler that fails closes the view, and its message becomes that of the call.
class PluginComponent final : public Component {
 public:
  explicit PluginComponent(const Call& call)
      : call_(call), render_(call.required("render")), key_(call.required("key")) {}

  bool show() {
    const std::stop_callback with_call(call_.stop, [&] { closed_.request_stop(); });
    const bool finished = call_.runtime.ui()->show(*this, closed_.get_token());
    if (failure_) std::rethrow_exception(failure_);
    return finished;
  }

  StyledLines render(int width) override { return lines_from_json(ask(render_, {{"width", width}})); }

  bool handle_key(const KeyPress& key) override {
    return !bool_field(ask(key_, {{"name", key.name}, {"text", key.text}}), "done");
  }

 private:
  Json ask(const std::string& handler, const Json& input) {
    try {
      return call_.plugin.invoke(
          {.handler = handler, .purpose = "a component", .input = dump_json(input), .stop = call_.stop});
    } catch (const Error&) {
      failure_ = std::current_exception();
      closed_.request_stop();
      return {};
    }
  }

  const Call& call_;
  std::string render_;
  std::string key_;
  std::stop_source closed_;
  std::exception_ptr failure_;
};

Answer show_component(const Call& call) { return Json(PluginComponent(call).show()); }

// ---- Decorations

/// So that it goes when its plugin does.
void track_decoration(const Call& call, Registration::Kind kind, bool shown) {
  if (shown) {
    call.offer({.kind = kind, .name = call.required("key")});
  } else {
    call.hub.registry.remove(call.plugin, kind, call.required("key"));
  }
}

Answer set_status(const Call& call) {
  track_decoration(call, Registration::Kind::Status, !call.text("text").empty());
  call.runtime.ui()->set_status(call.text("key"), call.text("text"));
  return {};
}

Answer set_widget(const Call& call) {
  const auto placement = static_cast<WidgetPlacement>(call.choice("placement", {"aboveEditor", "belowEditor"}));
  const StyledLines lines = lines_from_json(call["lines"]);
  track_decoration(call, Registration::Kind::Widget, !lines.empty());
  call.runtime.ui()->set_widget(call.text("key"), lines, placement);
  return {};
}

Answer set_title(const Call& call) {
  call.runtime.ui()->set_title(call.required("title"));
  return {};
}

Answer set_editor_text(const Call& call) {
  call.runtime.ui()->set_editor_text(call.required("text"));
  return {};
}

Answer get_editor_text(const Call& call) { return Json(call.runtime.ui()->editor_text()); }

Answer register_renderer(const Call& call) {
  const auto kind = static_cast<Renderable::Kind>(call.choice("kind", {kRenderedKinds.begin(), kRenderedKinds.end()}));
  call.offer({.kind = Registration::Kind::Renderer,
              .name = renderer_name(kind, call.required("name")),
              .handler = call.required("handler")});
  return {};
}

constexpr Method kUiMethods[] = {
    {"notify", notify_user},
    {"select", ask_selection, kBlocks},
    {"confirm", ask_confirmation, kBlocks},
    {"input", ask_input, kBlocks},
    {"editor", ask_edit, kBlocks},
    {"show_component", show_component, kBlocks},
    {"set_status", set_status},
    {"set_widget", set_widget},
    {"set_title", set_title},
    {"set_editor_text", set_editor_text},
    {"get_editor_text", get_editor_text},
    {"register_renderer", register_renderer},
};

}  // namespace

std::span<const Method> ui_methods() { return kUiMethods; }

std::string renderer_name(Renderable::Kind kind, std::string_view subject) {
  return fmt::format("{}:{}", kRenderedKinds.at(static_cast<std::size_t>(kind)), subject);
}

}  // namespace piso::plugins
