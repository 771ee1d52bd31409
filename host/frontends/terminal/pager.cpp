#include "frontends/terminal/pager.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "frontends/terminal/text/layout.hpp"
#include "frontends/terminal/tty/key_decoder.hpp"

namespace piso::terminal {
namespace {

/// The length of what piso puts in front of a row of an item.
std::size_t margin_bytes(std::string_view row) {
  for (const std::string_view margin : {"│ ", "▌ "}) {
    if (row.starts_with(margin)) return margin.size();
  }
  return 0;
}

/// Rows are broken at spaces and within words, so a search ignores spaces.
std::string searchable(std::string_view text) {
  std::string letters = fold_case(text);
  std::erase_if(letters, [](char c) { return c == ' ' || c == '\t'; });
  return letters;
}

}  // namespace

const Pager::Layout& Pager::layout_of(std::size_t item) {
  const auto [entry, is_new] = layouts_.try_emplace(items_[item].get());
  Layout& layout = entry->second;
  if (!is_new) return layout;
  layout.is_final = items_[item]->is_finished();
  layout.rows = wrap_at_edge(items_[item]->rows({size_.columns, true}), size_.columns);
  if (!layout.rows.empty()) layout.rows.emplace_back();
  for (const Line& row : layout.rows) {
    layout.row_starts.push_back(layout.text.size());
    layout.text += searchable(std::string_view(row.text()).substr(margin_bytes(row.text())));
  }
  return layout;
}

std::optional<Pager::Place> Pager::neighbour(Place place, int direction) {
  if (direction > 0) {
    for (++place.row; place.item < items_.size(); place = {place.item + 1, 0}) {
      if (place.row < layout_of(place.item).rows.size()) return place;
    }
    return std::nullopt;
  }
  while (place.row == 0) {
    if (place.item == 0) return std::nullopt;
    place = {place.item - 1, layout_of(place.item - 1).rows.size()};
  }
  return Place{place.item, place.row - 1};
}

Pager::Place Pager::moved(Place place, int rows) {
  for (int left = std::abs(rows); left > 0; --left) place = neighbour(place, rows).value_or(place);
  return place;
}

Pager::Place Pager::last_page() { return moved({items_.size(), 0}, -page_rows()); }

Pager::Place Pager::top() { return top_ ? std::min(*top_, last_page()) : last_page(); }

void Pager::go_to(Place place) { top_ = place < last_page() ? std::optional(place) : std::nullopt; }

void Pager::go_to_prompt(int direction) {
  const Place from = top();
  if (direction > 0) {
    std::size_t item = from.item + 1;
    while (item < items_.size() && !items_[item]->is_prompt()) ++item;
    return go_to({item, 0});
  }
  std::size_t item = from.row > 0 || from.item == 0 ? from.item : from.item - 1;
  while (item > 0 && !items_[item]->is_prompt()) --item;
  go_to({item, 0});
}

void Pager::note_earlier(std::size_t count) {
  if (top_) top_->item += count;
  if (match_) match_->item += count;
}

bool Pager::handle_key(const KeyPress& key, const Keymap& keymap) {
  const auto does = [&](std::string_view action) { return keymap.does(key, action); };
  if (query_editor_) {
    handle_query_key(key, keymap);
  } else if (handle_scroll_key(key, keymap)) {
    return true;
  } else if (does("tui.altScreen.search")) {
    query_editor_.emplace();
  } else if (does("tui.altScreen.searchNext") || does("tui.altScreen.searchPrevious")) {
    go_to_match(does("tui.altScreen.searchNext") ? -1 : 1);
  } else if (does("tui.altScreen.searchClose") && !query_.empty()) {
    query_.clear();
  } else {
    return !is_one_of(key.name, {"q", "escape"}) && !does("app.tools.expand");
  }
  return true;
}

bool Pager::handle_scroll_key(const KeyPress& key, const Keymap& keymap) {
  const auto does = [&](std::string_view action) { return keymap.does(key, "tui.altScreen." + std::string(action)); };
  const std::pair<std::string_view, int> scrolls[] = {{"lineUp", -1},
                                                      {"lineDown", 1},
                                                      {"halfPageUp", -page_rows() / 2},
                                                      {"halfPageDown", page_rows() / 2},
                                                      {"pageUp", -page_rows()},
                                                      {"pageDown", page_rows()}};
  const auto* scroll = std::ranges::find_if(scrolls, [&](const auto& entry) { return does(entry.first); });
  if (scroll != std::end(scrolls)) {
    go_to(moved(top(), scroll->second));
  } else if (does("previousPrompt") || does("nextPrompt")) {
    go_to_prompt(does("nextPrompt") ? 1 : -1);
  } else if (does("top") || does("bottom")) {
    go_to({does("top") ? 0 : items_.size(), 0});
  } else {
    return false;
  }
  return true;
}

void Pager::handle_query_key(const KeyPress& key, const Keymap& keymap) {
  // A key that types something is for the query, whatever else it is bound to.
  const bool searches = key.name == "enter" || (key.text.empty() && keymap.does(key, "tui.altScreen.searchNext"));
  if (searches) {
    query_ = searchable(query_editor_->buffer().text());
    match_.reset();
    go_to_match(-1);
  }
  if (searches || (key.text.empty() && keymap.does(key, "tui.altScreen.searchClose"))) return query_editor_.reset();
  query_editor_->handle_key(keymap.for_editor(key));
}

std::vector<Pager::Place> Pager::matches_in(std::size_t item) {
  const Layout& layout = layout_of(item);
  std::vector<Place> places;
  for (auto at = layout.text.find(query_); at != std::string::npos; at = layout.text.find(query_, at + query_.size())) {
    const auto row = std::ranges::upper_bound(layout.row_starts, at) - layout.row_starts.begin() - 1;
    places.push_back({item, static_cast<std::size_t>(row)});
  }
  return places;
}

void Pager::go_to_match(int direction) {
  if (query_.empty() || items_.empty()) return;
  // A new search goes back from the foot of the page. The last round is the first item again, from its other end.
  const Place from = match_.value_or(moved(top(), page_rows()));
  const std::size_t count = items_.size();
  for (std::size_t round = 0; round <= count; ++round) {
    std::vector<Place> places = matches_in((direction > 0 ? from.item + round : from.item + count - round) % count);
    if (round == 0) std::erase_if(places, [&](Place place) { return direction > 0 ? place <= from : place >= from; });
    if (places.empty()) continue;
    match_ = direction > 0 ? places.front() : places.back();
    top_ = moved(*match_, -page_rows() / 2);
    return;
  }
}

Line Pager::marked_row(Place place) {
  const Line& row = layout_of(place.item).rows[place.row];
  if (query_.empty() || !std::ranges::binary_search(matches_in(place.item), place)) return row;
  return Line(row.text(), {.ink = place == match_ ? Ink::Accent : Ink::Plain, .inverse = true});
}

View Pager::last_rows(const Line& status) {
  const int width = size_.columns;
  View view{{rule(width, status)}};
  if (query_editor_) {
    View query = query_editor_->view(width - 1, 1);
    query.lines = hang(std::move(query.lines), Line("/", kAccent), {});
    if (query.caret) ++query.caret->column;
    view.add(std::move(query));
  } else if (!query_.empty()) {
    view.add(dotted({match_ ? "n earlier match" : "No match", match_ ? "N later" : "", "q leaves", "/ searches"},
                    kMuted, width));
  } else {
    view.add(dotted({"q leaves", "/ searches", "↑↓ PgUp PgDn", "g start", "G end", "[ ] prompts"}, kMuted, width));
  }
  return view;
}

View Pager::view(Size size, const Line& status) {
  const bool has_new_width = std::exchange(size_, size).columns != size.columns;
  std::erase_if(layouts_, [&](const auto& entry) { return has_new_width || !entry.second.is_final; });

  View view;
  for (std::optional<Place> place = top(); place && view.height() < page_rows(); place = neighbour(*place, 1)) {
    const bool exists = place->item < items_.size() && place->row < layout_of(place->item).rows.size();
    if (exists) view.add(marked_row(*place));
  }
  view.lines.resize(page_rows());
  view.add(last_rows(status));
  return view;
}

}  // namespace piso::terminal
