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
  void request_files();
  RenditionPtr render(Renderable item);

 private:
  void observe(const Event& event);
  void refresh_facts();
  void fetch(const std::function<void()>& job);

  Runtime& runtime_;
  TerminalUi& ui_;
  std::stop_source closing_;
  std::atomic<bool> are_facts_due_ = false;
  SerialQueue lookups_;
  SerialQueue renderers_;  ///< Apart, since a plugin may be slow.
  EventBus::Observation observation_;
};

}  // namespace piso::terminal
