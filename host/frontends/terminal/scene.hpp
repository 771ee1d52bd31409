#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "frontends/terminal/activity.hpp"
#include "frontends/terminal/dialogs/dialog.hpp"
#include "frontends/terminal/editor/composer.hpp"
#include "frontends/terminal/footer.hpp"
#include "frontends/terminal/keymap.hpp"
#include "frontends/terminal/transcript/narrator.hpp"
#include "frontends/terminal/tty/console.hpp"

namespace piso::terminal {

struct OpenDialog {
  std::shared_ptr<Dialog> dialog;
  std::shared_ptr<void> waiter;  ///< Whoever asked goes on when this is released.
};

struct Widget {
  StyledLines lines;
  WidgetPlacement placement;
};

/// All that is on the screen. It belongs to the thread that draws; others reach it through a Mailbox.
struct Scene {
  Scene(Composer::Sources sources, Narrator::Render render)
      : narrator(transcript, std::move(render)), composer(std::move(sources)) {}

  void notify(std::string text, Severity severity = Severity::Info) {
    transcript.add(notice_item(std::move(text), severity));
  }
  void draw();

  Console console;
  Keymap keymap;
  Transcript transcript;
  Narrator narrator;
  Activity activity;
  QueuedTexts queued;
  std::vector<std::string> waiting;  ///< Typed, and behind a command that is still at work.
  std::map<std::string, Widget> widgets;
  Composer composer;
  std::deque<OpenDialog> dialogs;  ///< The first is shown.
  std::string hint;                ///< Until the next key.
  SessionFacts facts;
  std::map<std::string, std::string> statuses;
  bool wants_to_quit = false;
  bool has_ended = false;
};

}  // namespace piso::terminal
