#include "frontends/terminal/commands/tree_rows.hpp"

#include <map>

#include "base/text.hpp"

namespace piso::terminal {
namespace {

/// Empty for an entry that gets no row.
std::string row_label(const Entry& entry) {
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

struct TreeNode {
  std::string id;
  std::string label;
  std::vector<std::size_t> children;
};

}  // namespace

TreeRows tree_rows(const Session& session) {
  // An entry without a row stands for its nearest ancestor that has one; node 0 is above the roots.
  std::vector<TreeNode> nodes(1);
  std::map<std::string, std::size_t> node_of;
  for (const Entry& entry : session.entries()) {
    const std::size_t parent = node_of[entry.parent_id];
    std::string label = row_label(entry);
    node_of[entry.id] = label.empty() ? parent : nodes.size();
    if (label.empty()) continue;
    nodes[parent].children.push_back(nodes.size());
    nodes.push_back({entry.id, std::move(label)});
  }

  struct Visit {
    std::size_t node;
    std::string margin;
    std::string margin_below;
  };
  TreeRows rows;
  const std::size_t leaf = node_of[session.leaf_id()];
  for (std::vector<Visit> stack{{0}}; !stack.empty();) {
    const Visit visit = std::move(stack.back());
    stack.pop_back();
    const TreeNode& node = nodes[visit.node];
    if (visit.node != 0) {
      if (visit.node == leaf) rows.current = rows.items.size();
      rows.items.push_back({visit.margin + node.label, visit.node == leaf ? "here" : session.label_of(node.id)});
      rows.entry_ids.push_back(node.id);
    }
    const std::string& margin = visit.margin_below;
    for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) {
      const bool is_last = child == node.children.rbegin();
      stack.push_back(node.children.size() == 1
                          ? Visit{*child, margin, margin}
                          : Visit{*child, margin + (is_last ? "└ " : "├ "), margin + (is_last ? "  " : "│ ")});
    }
  }
  return rows;
}

}  // namespace piso::terminal
