#pragma once

#include <atomic>
#include <optional>

#include "base/serial_queue.hpp"
#include "frontends/terminal/terminal_ui.hpp"
#include "frontends/terminal/transcript/item.hpp"
#include "runtime/runtime.hpp"

namespace piso::terminal {

/// Keeps the scene up to date with the runtime, and fetches for it what takes time. Thread-safe.
class SessionFeed {
 public:
  SessionFeed(Runtime& runtime, TerminalUi& ui);
  ~SessionFeed();

  /// Shows the current session's conversation, under a heading unless that is empty.
  void show_session(const std::string& heading);
  /// Gives the screen the theme, the keys and the other settings of its own.
  void apply_settings();

  // These ask a plugin, if one offers, and post its answer.
  RenditionPtr render(Renderable item);
  void request_suggestions(std::string_view before_caret);
  /// Asks a plugin for the footer if its facts or the width have changed. Call it on the thread that draws.
  void update_footer(Scene& scene);
  /// Hands the key to a plugin's filter. Returns false if there is none, and the caller then handles the key. Call it
  /// on the thread that draws.
  bool filter_key(const KeyPress& key);

 private:
  void observe(const Event& event);
  void refresh_facts();
  /// Gives the pager the messages before an entry, unless another conversation is shown by then.
  void fetch_earlier(const std::string& entry_id, int showing);
  void fetch(const std::function<void()>& job);

  Runtime& runtime_;
  TerminalUi& ui_;
  std::stop_source closing_;
  std::atomic<bool> are_facts_due_ = false;
  std::optional<bool> hides_thinking_;  ///< The setting as it was last applied; a key may have toggled it since.
  int keys_in_filter_ = 0;              ///< Of the thread that draws.
  int showings_ = 0;                    ///< Likewise. It counts the calls of show_session().
  SerialQueue lookups_;
  SerialQueue plugin_calls_;  ///< Apart, since a plugin may be slow.
  EventBus::Observation observation_;
};

}  // namespace piso::terminal
