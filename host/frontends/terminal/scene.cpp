#include "frontends/terminal/scene.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace piso::terminal {
namespace {

Lines queue_rows(const Scene& scene, int width) {
  Lines rows;
  const auto add = [&](std::string_view kind, const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      rows.push_back(clip(Line(kind, kAccent).add(one_line(text, 500), kMuted), width));
    }
  };
  add("steer: ", scene.queued.steering);
  add("follow-up: ", scene.queued.follow_up);
  add("next: ", scene.waiting);
  return rows;
}

Lines widget_rows(const Scene& scene, WidgetPlacement placement, Size size) {
  Lines rows;
  for (const auto& [key, widget] : scene.widgets) {
    if (widget.placement == placement) append(rows, from_styled(widget.lines, size.columns));
  }
  rows.resize(std::min<std::size_t>(rows.size(), size.rows / 4));
  return rows;
}

/// The dialog, and under it the keys of its own actions as the user has bound them.
View dialog_view(Dialog& dialog, const Keymap& keymap, Size size) {
  Lines hints;
  for (const auto& [action, effect] : dialog.actions()) {
    const std::string key = keymap.label(action);
    if (key.empty() || effect.empty()) continue;
    const std::string hint = key + ' ' + effect;
    const bool fits = !hints.empty() && hints.back().width() + 3 + display_width(hint) <= size.columns;
    if (fits) {
      hints.back().add(" · ", kMuted);
    } else {
      hints.emplace_back();
    }
    hints.back().add(hint, kMuted);
  }
  hints.resize(std::min<std::size_t>(hints.size(), std::max(size.rows / 4, 0)));
  View view = dialog.view({size.columns, size.rows - static_cast<int>(hints.size())});
  view.add(std::move(hints));
  return view;
}

/// In a short window a dialog has the whole screen, and loses its end rather than its question.
View cramped_view(Dialog& dialog, const Keymap& keymap, Size size) {
  View view = dialog_view(dialog, keymap, size);
  view.lines.resize(std::min(view.height(), size.rows));
  if (view.caret && view.caret->row >= view.height()) view.caret.reset();
  return view;
}

/// All below the transcript.
View pinned_view(Scene& scene, Size size) {
  constexpr int kRoomyRows = 16;
  if (!scene.dialogs.empty() && size.rows < kRoomyRows) {
    return cramped_view(*scene.dialogs.front().dialog, scene.keymap, size);
  }
  const int width = size.columns;
  Lines below = scene.dialogs.empty() ? scene.composer.menu_view(width, std::max(size.rows / 2, 5)) : Lines();
  append(below, widget_rows(scene, WidgetPlacement::BelowEditor, size));
  const auto& plugin_lines = scene.plugin_footer.lines;
  Lines footer = plugin_lines ? from_styled(*plugin_lines, width) : footer_rows(scene.facts, scene.statuses, width);
  if (plugin_lines) footer.resize(std::min<std::size_t>(footer.size(), size.rows / 4));
  append(below, std::move(footer));

  View view{{Line()}};
  view.add(queue_rows(scene, width));
  view.add(widget_rows(scene, WidgetPlacement::AboveEditor, size));
  view.add(rule(width, scene.dialogs.empty() ? scene.activity.label(SteadyClock::now()) : Line()));
  const int room = size.rows - static_cast<int>(below.size()) - 2;
  view.add(scene.dialogs.empty() ? scene.composer.editor_view(width, std::min(room, std::max(size.rows / 3, 5)))
                                 : dialog_view(*scene.dialogs.front().dialog, scene.keymap, {width, room}));
  view.add(rule(width, Line(scene.hint, kMuted)));
  view.add(std::move(below));
  return view;
}

}  // namespace

void Scene::open_pager() {
  pager.emplace(transcript.history(), tty.size());
  if (request_earlier) std::exchange(request_earlier, nullptr)();
}

void Scene::draw() {
  const Size size = tty.size();
  if (wants_to_quit) pager.reset();
  if (pager) {
    const Line status =
        dialogs.empty() ? activity.state(SteadyClock::now()) : Line("A question waits for you", {Ink::Warning});
    return tty.cover(pager->view(size, status), size);
  }
  Frame frame = transcript.take_frame(size.columns);
  if (has_ended) {
    append(frame.settled, std::exchange(frame.live.lines, {}));
  } else {
    View pinned = pinned_view(*this, size);
    // Half the screen at most: rows that a resize pushes into scrollback could not be taken back.
    keep_last(frame.live.lines, std::min(size.rows - pinned.height(), size.rows / 2));
    frame.live.add(std::move(pinned));
  }
  tty.draw(std::move(frame), size);
}

}  // namespace piso::terminal
