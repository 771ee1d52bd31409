// /tree: the list of a session's entries, with its keys that filter, fold and label.
#include <algorithm>
#include <array>

#include "frontends/terminal/commands/commands.hpp"
#include "frontends/terminal/commands/tree_rows.hpp"

namespace piso::terminal {
namespace {

// Both are in the order of TreeFilter.
constexpr std::array kFilterNames{"default", "no-tools", "user-only", "labeled-only", "all"};
constexpr std::array kFilterTitles{"", " (no tools)", " (your prompts)", " (labeled)", " (all entries)"};

struct TreeList {
  std::vector<Entry> entries;
  std::string leaf_id;
  TreeLook look;
  std::vector<TreeRow> rows;

  /// The mark stays on its entry if that still has a row, and else goes to the current one.
  void fill(Choices& choices) {
    const std::string marked = choices.selected < rows.size() ? rows[choices.selected].entry_id : "";
    rows = tree_rows(entries, leaf_id, look);
    auto row = std::ranges::find(rows, marked, &TreeRow::entry_id);
    if (row == rows.end()) row = std::ranges::find(rows, true, &TreeRow::is_current);
    choices.selected = static_cast<std::size_t>(row - rows.begin());
    choices.title = std::string("Go on from") + kFilterTitles[static_cast<std::size_t>(look.filter)];
    choices.items.clear();
    for (const TreeRow& each : rows) choices.items.push_back(each.item);
  }

  void toggle_filter(TreeFilter filter) { look.filter = look.filter == filter ? TreeFilter::Default : filter; }
  void cycle_filter(int step) {
    constexpr int kCount = kFilterTitles.size();
    look.filter = static_cast<TreeFilter>((static_cast<int>(look.filter) + step + kCount) % kCount);
  }

  void fold_or_go_up(std::size_t& row) {
    if (row >= rows.size() || (rows[row].starts_branch && look.folded.insert(rows[row].entry_id).second)) return;
    while (row > 0 && !rows[--row].starts_branch) continue;
  }
  void unfold_or_go_down(std::size_t& row) {
    if (row >= rows.size() || look.folded.erase(rows[row].entry_id) > 0) return;
    while (row + 1 < rows.size() && !rows[++row].starts_branch) continue;
  }
};

std::vector<ListAction> tree_actions(const std::shared_ptr<TreeList>& list) {
  using Change = std::function<void(TreeList&, std::size_t& row)>;
  const auto refilled = [list](const Change& change) {
    return [list, change](Choices& choices) {
      change(*list, choices.selected);
      list->fill(choices);
    };
  };
  const auto filter = [&](TreeFilter wanted) {
    return refilled([wanted](TreeList& tree, std::size_t&) { tree.toggle_filter(wanted); });
  };
  const auto cycle = [&](int step) {
    return refilled([step](TreeList& tree, std::size_t&) { tree.cycle_filter(step); });
  };
  const auto toggle_times = [](TreeList& tree, std::size_t&) {
    tree.look.shows_label_times = !tree.look.shows_label_times;
  };
  return {{"app.tree.filter.cycleForward", "next filter", cycle(1)},
          {"app.tree.filter.cycleBackward", "", cycle(-1)},
          {"app.tree.filter.default", "", filter(TreeFilter::Default)},
          {"app.tree.filter.noTools", "", filter(TreeFilter::NoTools)},
          {"app.tree.filter.userOnly", "", filter(TreeFilter::UserOnly)},
          {"app.tree.filter.labeledOnly", "", filter(TreeFilter::LabeledOnly)},
          {"app.tree.filter.all", "", filter(TreeFilter::All)},
          {"app.tree.foldOrUp", "folds", refilled(&TreeList::fold_or_go_up)},
          {"app.tree.unfoldOrDown", "", refilled(&TreeList::unfold_or_go_down)},
          {"app.tree.toggleLabelTimestamp", "", refilled(toggle_times)},
          {"app.tree.editLabel", "labels"},
          {"app.message.copy", "copies"}};
}

/// No value if none was picked.
std::optional<std::string> pick_entry(const CommandCall& call, Session& session) {
  const auto list = std::make_shared<TreeList>();
  const auto* first_filter = std::ranges::find(kFilterNames, call.runtime.settings()->tree_filter);
  list->look.filter = static_cast<TreeFilter>(first_filter - kFilterNames.begin());
  for (Choice last;;) {
    list->entries = session.entries();
    list->leaf_id = session.leaf_id();
    Choices choices{.selected = last.index, .actions = tree_actions(list), .query = last.query};
    list->fill(choices);
    if (choices.items.empty() && tree_rows(list->entries, list->leaf_id, {}).empty()) {
      throw Error("the session is empty");
    }
    const std::optional<Choice> choice = call.ui.pick(std::move(choices), call.stop);
    if (!choice) return std::nullopt;
    last = *choice;
    const std::string& id = list->rows[last.index].entry_id;
    if (last.action.empty()) return id;
    if (last.action == "app.message.copy") {
      const MessagePtr message = std::ranges::find(list->entries, id, &Entry::id)->message;
      if (message) {
        copy_text(call, text_of(*message));
      } else {
        call.say("That entry has no text to copy.");
      }
    } else if (const auto label = call.ui.edit("The entry's label", session.label_of(id), call.stop)) {
      session.append_label(id, *label);
    }
  }
}

bool is_end_of_current_branch(const Session& session, const std::string& entry_id) {
  const std::vector<TreeRow> rows = tree_rows(session.entries(), session.leaf_id(), {});
  const auto current = std::ranges::find(rows, true, &TreeRow::is_current);
  return entry_id == session.leaf_id() || (current != rows.end() && current->entry_id == entry_id);
}

}  // namespace

void move_in_tree(const CommandCall& call) {
  const auto session = call.runtime.session();
  const std::optional<std::string> entry_id = pick_entry(call, *session);
  if (!entry_id) return;

  std::optional<std::string> focus;
  if (!call.runtime.settings()->skips_branch_summary && !is_end_of_current_branch(*session, *entry_id)) {
    const auto summary = call.ui.pick(
        {"What of the branch that you leave?", {{"No summary"}, {"Summarize it"}, {"Summarize it, with a focus"}}},
        call.stop);
    if (!summary) return;
    if (summary->index > 0) focus = summary->index == 1 ? "" : call.ui.input("The summary's focus", "", call.stop);
    if (summary->index > 0 && !focus) return;
  }
  return_to_editor(call, call.runtime.navigate(*entry_id, focus));
}

}  // namespace piso::terminal
