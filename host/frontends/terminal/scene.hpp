#pragma once

#include <deque>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "frontends/terminal/activity.hpp"
#include "frontends/terminal/dialogs/dialog.hpp"
#include "frontends/terminal/editor/composer.hpp"
#include "frontends/terminal/footer.hpp"
#include "frontends/terminal/keymap.hpp"
#include "frontends/terminal/pager.hpp"
#include "frontends/terminal/transcript/transcript_builder.hpp"
#include "frontends/terminal/tty/device.hpp"

namespace piso::terminal {

/// Requests a stop when it is destroyed.
class StopAtEnd {
 public:
  explicit StopAtEnd(std::stop_source source) : source_(std::move(source)) {}
  StopAtEnd(const StopAtEnd&) = delete;
  StopAtEnd& operator=(const StopAtEnd&) = delete;
  ~StopAtEnd() { source_.request_stop(); }

 private:
  std::stop_source source_;
};

struct QueuedDialog {
  std::shared_ptr<Dialog> dialog;
  /// Wakes the thread that waits for the answer. A destructor does that, because an entry can also be dropped unseen,
  /// by a mailbox that has closed.
  std::shared_ptr<StopAtEnd> wake_on_drop;
};

struct Widget {
  StyledLines lines;
  WidgetPlacement placement;
};

struct PluginFooter {
  std::pair<RawJson, int> asked_for;  ///< The facts and the width of the latest request.
  std::optional<StyledLines> lines;   ///< No value: piso draws its own.
};

/// All that is on the screen. It belongs to the thread that draws; others reach it through a Mailbox.
struct Scene {
  Scene(Composer::Sources sources, TranscriptBuilder::Render render)
      : transcript_builder(transcript, std::move(render)), composer(std::move(sources)) {}

  void notify(std::string text, Severity severity = Severity::Info) {
    transcript.add(notice_item(std::move(text), severity));
  }
  void open_pager();
  void draw();

  TtyDevice tty;
  Keymap keymap;
  Transcript transcript;
  TranscriptBuilder transcript_builder;
  std::optional<Pager> pager;             ///< While it is open it has the screen and the keys.
  std::function<void()> request_earlier;  ///< Set while the history lacks the start of the conversation.
  Activity activity;
  QueuedTexts queued;
  std::vector<std::string> waiting;  ///< Typed, and behind a command that is still at work.
  std::map<std::string, Widget> widgets;
  Composer composer;
  std::deque<QueuedDialog> dialogs;  ///< The first is shown.
  std::string hint;                  ///< Until the next key.
  SessionFacts facts;
  Statuses statuses;
  PluginFooter plugin_footer;
  std::vector<KeyPress> filtered_keys;  ///< They have passed a plugin's filter, and have yet to take effect.
  bool wants_to_quit = false;
  bool has_ended = false;
};

}  // namespace piso::terminal
