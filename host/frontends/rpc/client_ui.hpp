#pragma once

#include <condition_variable>
#include <map>
#include <optional>
#include <string>

#include "base/json.hpp"
#include "base/mutex.hpp"
#include "core/ui.hpp"
#include "frontends/event_stream.hpp"

namespace piso::rpc {

/// The program at the other end, as a Ui: each request is a record on stdout, and a dialog waits for its response.
class ClientUi final : public Ui {
 public:
  explicit ClientUi(EventStream& out) : out_(&out) {}

  /// Takes an `extension_ui_response`. One that no dialog waits for is dropped.
  void take_response(Json response);
  /// No more responses will come: dismisses every dialog, now and from now on.
  void end_dialogs();
  /// Lets go of the stream, which plugins' threads may outlive.
  void disconnect();

  bool is_interactive() const override { return true; }
  void notify(const std::string& message, Severity severity) override;

  std::optional<std::string> select(const std::string& title, const std::vector<std::string>& options,
                                    const DialogLimit& limit) override;
  bool confirm(const std::string& title, const std::string& message, const DialogLimit& limit) override;
  std::optional<std::string> input(const std::string& title, const std::string& placeholder,
                                   const DialogLimit& limit) override;
  std::optional<std::string> edit(const std::string& title, const std::string& prefill,
                                  const DialogLimit& limit) override;

  void set_status(const std::string& key, const StyledLine& line) override;
  void set_widget(const std::string& key, const StyledLines& lines, WidgetPlacement placement) override;
  void set_title(const std::string& title) override;
  void set_editor_text(const std::string& text) override;

 private:
  void send(const std::string& id, std::string_view method, const Json& fields);
  void tell(std::string_view method, const Json& fields);
  /// Null if the dialog was dismissed.
  Json ask(std::string_view method, Json fields, const DialogLimit& limit);

  Mutex out_mutex_;
  EventStream* out_ PISO_GUARDED_BY(out_mutex_);

  Mutex mutex_;
  std::condition_variable_any answered_;
  std::map<std::string, Json> responses_ PISO_GUARDED_BY(mutex_);  ///< Null while the dialog is open.
  bool dialogs_ended_ PISO_GUARDED_BY(mutex_) = false;
};

}  // namespace piso::rpc
