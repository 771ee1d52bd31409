#include "frontends/terminal/commands/tree_rows.hpp"

#include <map>

#include "base/json.hpp"
#include "base/text.hpp"

namespace piso::terminal {
namespace {

/// Empty for an entry that usually gets no row.
std::string row_text(const Entry& entry) {
  if (!entry.message) return entry.type == "compaction" ? "compacted" : "";
  const Message& message = *entry.message;
  const auto brief = [&](const char* who) { return who + one_line(text_of(message), 200); };
  if (const auto* prompt = message.as<UserMessage>()) return brief(prompt->plugin.empty() ? "you: " : "plugin: ");
  if (const auto* reply = message.as<AssistantMessage>()) {
    return tool_calls_of(*reply).empty() && !reply->failed() ? brief("agent: ") : "";
  }
  if (const auto* answer = message.as<ToolResultMessage>()) {
    return answer->tool_name + ": " + one_line(text_of(message), 200);
  }
  if (const auto* run = message.as<BashExecution>()) return "! " + one_line(run->command, 200);
  return message.as<CustomMessage>() != nullptr ? "" : brief("summary: ");
}

std::string filtered_row_text(const Entry& entry, TreeFilter filter, bool has_label) {
  const std::string text = row_text(entry);
  const auto* prompt = entry.message ? entry.message->as<UserMessage>() : nullptr;
  switch (filter) {
    case TreeFilter::NoTools: return entry.message && entry.message->as<ToolResultMessage>() != nullptr ? "" : text;
    case TreeFilter::UserOnly: return prompt != nullptr && prompt->plugin.empty() ? text : "";
    case TreeFilter::LabeledOnly:
    case TreeFilter::All:
      if (filter == TreeFilter::LabeledOnly && !has_label) return {};
      return text.empty() ? '(' + entry.type + ')' : text;
    default: return row_text(entry);
  }
}

/// By the id of the entry that has it.
std::map<std::string, std::string> labels_of(const std::vector<Entry>& entries, bool with_times) {
  std::map<std::string, std::string> labels;
  for (const Entry& entry : entries) {
    if (entry.type != "label") continue;
    const Json fields = from_raw(entry.json);
    std::string& label = labels[string_field(fields, "targetId")];
    label = string_field(fields, "label");
    if (with_times && !label.empty()) label += ' ' + string_field(fields, "timestamp");
  }
  return labels;
}

struct TreeNode {
  std::string id;
  MenuItem item;
  std::vector<std::size_t> children;
};

struct Tree {
  std::vector<TreeNode> nodes{1};  ///< The first is above the roots.
  /// An entry without a row stands for its nearest ancestor that has one.
  std::map<std::string, std::size_t> node_of;
};

Tree tree_of(const std::vector<Entry>& entries, const TreeLook& look) {
  std::map<std::string, std::string> labels = labels_of(entries, look.shows_label_times);
  Tree tree;
  for (const Entry& entry : entries) {
    const std::size_t parent = tree.node_of[entry.parent_id];
    const std::string& label = labels[entry.id];
    std::string text = filtered_row_text(entry, look.filter, !label.empty());
    tree.node_of[entry.id] = text.empty() ? parent : tree.nodes.size();
    if (text.empty()) continue;
    tree.nodes[parent].children.push_back(tree.nodes.size());
    tree.nodes.push_back({entry.id, {std::move(text), label}});
  }
  return tree;
}

}  // namespace

std::vector<TreeRow> tree_rows(const std::vector<Entry>& entries, const std::string& leaf_id, const TreeLook& look) {
  struct Visit {
    std::size_t node;
    std::string margin;
    std::string margin_below;
  };
  Tree tree = tree_of(entries, look);
  const std::size_t leaf = tree.node_of[leaf_id];
  std::vector<TreeRow> rows;
  for (std::vector<Visit> stack{{0}}; !stack.empty();) {
    const Visit visit = std::move(stack.back());
    stack.pop_back();
    const TreeNode& node = tree.nodes[visit.node];
    const bool is_folded = !node.children.empty() && look.folded.contains(node.id);
    if (visit.node != 0) {
      MenuItem item{visit.margin + (is_folded ? "⊞ " : "") + node.item.label, node.item.detail};
      if (visit.node == leaf) item.detail += item.detail.empty() ? "here" : " · here";
      rows.push_back(
          {std::move(item), node.id, rows.empty() || visit.margin != visit.margin_below, visit.node == leaf});
    }
    const std::string& margin = visit.margin_below;
    for (auto child = node.children.rbegin(); child != node.children.rend() && !is_folded; ++child) {
      const bool is_last = child == node.children.rbegin();
      stack.push_back(node.children.size() == 1
                          ? Visit{*child, margin, margin}
                          : Visit{*child, margin + (is_last ? "└ " : "├ "), margin + (is_last ? "  " : "│ ")});
    }
  }
  return rows;
}

}  // namespace piso::terminal
