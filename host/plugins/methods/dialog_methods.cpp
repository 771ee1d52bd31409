// Dialogs and components: what takes the editor's place until it is answered, dismissed or timed out.
#include "base/cancellation.hpp"
#include "plugins/json_shapes.hpp"
#include "plugins/methods/methods.hpp"

namespace piso::plugins {
namespace {

/// Lists a dialog among its plugin's for as long as it is shown, so that the plugin's other handlers can reach it.
class ShownDialog {
 public:
  explicit ShownDialog(const Call& call)
      : dialogs_(call.plugin.dialogs()),
        timeout_(duration_field(call.parameters, "timeoutMs")),
        dismissal_(call.stop, timeout_),
        place_(dialogs_.with(
            [&](auto& all) { return all.insert(all.end(), OpenDialog{call.text("id"), dismissal_.source()}); })) {}
  ShownDialog(const ShownDialog&) = delete;
  ShownDialog& operator=(const ShownDialog&) = delete;
  ~ShownDialog() {
    dialogs_.with([&](auto& all) { all.erase(place_); });
  }

  DialogLimit limit() const { return {dismissal_.token(), timeout_}; }
  void dismiss() { dismissal_.request(); }
  void on_redraw(std::function<void()> request_render) {
    dialogs_.with([&](auto&) { place_->request_render = std::move(request_render); });
  }

 private:
  Guarded<std::list<OpenDialog>>& dialogs_;
  std::optional<Millis> timeout_;
  Cancellation dismissal_;
  std::list<OpenDialog>::iterator place_;
};

/// Those with the call's `id`; all of the plugin's if it gives none.
std::list<OpenDialog> dialogs_named_by(const Call& call) {
  std::list<OpenDialog> dialogs = call.plugin.dialogs().get();
  const std::string id = call.text("id");
  dialogs.remove_if([&](const OpenDialog& dialog) { return !id.empty() && dialog.id != id; });
  return dialogs;
}

Json answer_or_null(const std::optional<std::string>& answer) { return answer ? Json(*answer) : Json(); }

Answer ask_selection(const Call& call) {
  const std::vector<std::string> options = strings_field(call.parameters, "options");
  if (options.empty()) return {};
  return answer_or_null(call.runtime.ui()->select(call.text("title"), options, ShownDialog(call).limit()));
}

Answer ask_confirmation(const Call& call) {
  return Json(call.runtime.ui()->confirm(call.text("title"), call.text("message"), ShownDialog(call).limit()));
}

Answer ask_input(const Call& call) {
  const ShownDialog dialog(call);
  const auto ui = call.runtime.ui();
  if (bool_field(call.parameters, "secret")) {
    return answer_or_null(ui->input_secret(call.text("title"), dialog.limit()));
  }
  return answer_or_null(ui->input(call.text("title"), call.text("placeholder"), dialog.limit()));
}

Answer ask_edit(const Call& call) {
  return answer_or_null(call.runtime.ui()->edit(call.text("title"), call.text("prefill"), ShownDialog(call).limit()));
}

/// A handler that fails closes the view, and its message becomes that of the call.
class PluginComponent final : public Component {
 public:
  explicit PluginComponent(const Call& call)
      : call_(call), render_(call.required("render")), key_(call.required("key")), dialog_(call) {}

  bool show() {
    const bool finished = call_.runtime.ui()->show(*this, dialog_.limit().stop);
    if (failure_) std::rethrow_exception(failure_);
    return finished;
  }

  void attach(std::function<void()> request_render) override { dialog_.on_redraw(std::move(request_render)); }

  StyledLines render(int width, int height) override {
    return checked_lines(call_.hub, call_.plugin, ask(render_, {{"width", width}, {"height", height}}));
  }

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
      dialog_.dismiss();
      return {};
    }
  }

  const Call& call_;
  std::string render_;
  std::string key_;
  ShownDialog dialog_;
  std::exception_ptr failure_;
};

Answer show_component(const Call& call) { return Json(PluginComponent(call).show()); }

Answer close_dialog(const Call& call) {
  std::list<OpenDialog> dialogs = dialogs_named_by(call);
  for (OpenDialog& dialog : dialogs) dialog.dismissal.request_stop();
  return Json(!dialogs.empty());
}

Answer redraw_views(const Call& call) {
  for (const OpenDialog& dialog : dialogs_named_by(call)) {
    if (dialog.request_render) dialog.request_render();
  }
  if (call.text("id").empty()) call.runtime.ui()->redraw_footer();
  return {};
}

constexpr Method kDialogMethods[] = {
    {"select", ask_selection, "title options timeoutMs id", kBlocks},
    {"confirm", ask_confirmation, "title message timeoutMs id", kBlocks},
    {"input", ask_input, "title placeholder secret timeoutMs id", kBlocks},
    {"editor", ask_edit, "title prefill timeoutMs id", kBlocks},
    {"show_component", show_component, "render key timeoutMs id", kBlocks},
    {"close_dialog", close_dialog, "id"},
    {"redraw", redraw_views, "id"},
};

}  // namespace

std::span<const Method> dialog_methods() { return kDialogMethods; }

}  // namespace piso::plugins
