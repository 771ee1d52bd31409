#include "reflection/worktree.hpp"

namespace sleeptime {
namespace {

constexpr std::string_view kWorktreePrefix = "reflection-";

}  // namespace

Worktree::Worktree(Agent agent, const std::string& run) : agent_(std::move(agent)) {
  const std::string name = std::string(kWorktreePrefix) + run;
  MemoryWriter memory(agent_);
  memory.require_clean();
  make_folder(agent_.worktrees());
  folder_ = fs::canonical(agent_.worktrees()) / name;
  memory.repository().add_worktree(name, folder_);
  give_to_owner(agent_.worktrees());
  base_ = memory.repository().resolve("refs/heads/" + name);
  base_tree_ = memory.repository().tree(base_);
}

Worktree::~Worktree() {
  try {
    MemoryWriter memory(agent_);
    sweep(agent_, memory);
  } catch (const std::exception&) {
    remove_quietly(folder_);  // The next run sweeps the rest.
  }
}

void Worktree::sweep(const Agent& agent, MemoryWriter& memory) {
  for (const Path& folder : entries_of(agent.worktrees())) remove_quietly(folder);
  // By hand, as libgit2 cannot open a record that a crash left half-written.
  for (const Path& record : entries_of(agent.memory() / ".git/worktrees")) {
    const std::string link(trim(read_file(record / "gitdir").value_or("")));
    if (record.filename().native().starts_with(kWorktreePrefix) || contains(link, "/memory-worktrees/")) {
      remove_quietly(record);
    }
  }
  for (const std::string& branch : memory.repository().refs(fmt::format("refs/heads/{}", kWorktreePrefix))) {
    memory.repository().delete_ref(branch);
  }
}

Tree Worktree::read() const {
  Tree tree = read_tree(folder_);
  for (const std::string& path : changed_paths(base_tree_, tree)) {
    if (!is_stray(path) && tree.contains(path)) tree[path] = text_in(tree, path);
    if (!is_stray(path)) continue;
    tree.erase(path);
    if (base_tree_.contains(path)) tree[path] = base_tree_.at(path);
  }
  return tree;
}

void Worktree::write(const Tree& current, const Tree& wanted) const {
  for (const std::string& path : changed_paths(current, wanted)) {
    const Path file = folder_ / path;
    if (fs::weakly_canonical(file) != file) fail("{} leads through a link", path);
    if (wanted.contains(path)) {
      write_file(file, wanted.at(path), Durability::Crash);
    } else {
      remove_quietly(file);
    }
  }
}

}  // namespace sleeptime
