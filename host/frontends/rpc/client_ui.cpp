#include "frontends/rpc/client_ui.hpp"

#include <algorithm>

#include "base/ids.hpp"

namespace piso::rpc {
namespace {

std::optional<std::string> value_in(const Json& response) {
  if (!field(response, "value").is_string()) return std::nullopt;
  return string_field(response, "value");
}

}  // namespace

void ClientUi::take_response(Json response) {
  const Lock lock(mutex_);
  const auto dialog = responses_.find(string_field(response, "id"));
  if (dialog != responses_.end() && dialog->second.is_null()) dialog->second = std::move(response);
  answered_.notify_all();
}

void ClientUi::end_dialogs() {
  const Lock lock(mutex_);
  dialogs_ended_ = true;
  answered_.notify_all();
}

void ClientUi::disconnect() {
  const Lock lock(out_mutex_);
  out_ = nullptr;
}

void ClientUi::notify(const std::string& message, Severity severity) {
  tell("notify", {{"message", message}, {"notifyType", kSeverityNames.name_of(severity)}});
}

std::optional<std::string> ClientUi::select(const std::string& title, const std::vector<std::string>& options,
                                            const DialogLimit& limit) {
  auto choice = value_in(ask("select", {{"title", title}, {"options", options}}, limit));
  if (!choice || std::ranges::find(options, *choice) == options.end()) return std::nullopt;
  return choice;
}

bool ClientUi::confirm(const std::string& title, const std::string& message, const DialogLimit& limit) {
  return bool_field(ask("confirm", {{"title", title}, {"message", message}}, limit), "confirmed");
}

std::optional<std::string> ClientUi::input(const std::string& title, const std::string& placeholder,
                                           const DialogLimit& limit) {
  return value_in(ask("input", {{"title", title}, {"placeholder", placeholder}}, limit));
}

std::optional<std::string> ClientUi::edit(const std::string& title, const std::string& prefill,
                                          const DialogLimit& limit) {
  return value_in(ask("editor", {{"title", title}, {"prefill", prefill}}, limit));
}

void ClientUi::set_status(const std::string& key, const StyledLine& line) {
  Json fields{{"statusKey", key}};
  if (!line.empty()) fields["statusText"] = plain_text(line);
  tell("setStatus", fields);
}

void ClientUi::set_widget(const std::string& key, const StyledLines& lines, WidgetPlacement placement) {
  Json fields{{"widgetKey", key}};
  for (const StyledLine& line : lines) fields["widgetLines"].push_back(plain_text(line));
  fields["widgetPlacement"] = kWidgetPlacementNames.name_of(placement);
  tell("setWidget", fields);
}

void ClientUi::set_title(const std::string& title) { tell("setTitle", {{"title", title}}); }

void ClientUi::set_editor_text(const std::string& text) { tell("set_editor_text", {{"text", text}}); }

void ClientUi::send(const std::string& id, std::string_view method, const Json& fields) {
  Json request{{"type", "extension_ui_request"}, {"id", id}, {"method", method}};
  request.update(fields);
  const Lock lock(out_mutex_);
  if (out_ == nullptr) return;
  out_->write(request);
}

void ClientUi::tell(std::string_view method, const Json& fields) { send(new_uuid(), method, fields); }

Json ClientUi::ask(std::string_view method, Json fields, const DialogLimit& limit) {
  const std::string id = new_uuid();
  if (limit.timeout) fields["timeout"] = limit.timeout->count();
  Lock lock(mutex_);
  if (dialogs_ended_) return nullptr;
  const Json& response = responses_[id];
  lock.unlock();
  send(id, method, fields);
  lock.lock();
  answered_.wait(lock, limit.stop, [&]() PISO_REQUIRES(mutex_) { return dialogs_ended_ || !response.is_null(); });
  Json answer = std::move(responses_.extract(id).mapped());
  return bool_field(answer, "cancelled") ? Json() : answer;
}

}  // namespace piso::rpc
