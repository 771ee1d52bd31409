#include "memory/git.hpp"

#include <array>

#include "memory/libgit2.hpp"

namespace sleeptime {
namespace {

constexpr const char* kAuthorAddress = "piso@localhost";
/// Release 1.0 gave the author's address here too, which is how its commits are told apart.
constexpr const char* kCommitterAddress = "memory@localhost";

git_oid to_oid(const CommitId& id) {
  git_oid oid{};
  check_git(GIT(oid_fromstr)(&oid, id.c_str()));
  return oid;
}

CommitId to_id(const git_oid* oid) { return GIT(oid_tostr_s)(oid); }

GitHandle<git_commit> find_commit(git_repository* repository, const CommitId& id) {
  const git_oid oid = to_oid(id);
  return make_git(GIT(commit_free), GIT(commit_lookup), repository, &oid);
}

GitHandle<git_tree> tree_of(git_repository* repository, const CommitId& id) {
  return make_git(GIT(tree_free), GIT(commit_tree), find_commit(repository, id).get());
}

GitHandle<git_index> index_of(git_repository* repository) {
  auto index = make_git(GIT(index_free), GIT(repository_index), repository);
  check_git(GIT(index_read)(index.get(), 1));
  return index;
}

std::string content_of(git_repository* repository, const git_oid* oid) {
  const auto blob = make_git(GIT(blob_free), GIT(blob_lookup), repository, oid);
  return {static_cast<const char*>(GIT(blob_rawcontent)(blob.get())), GIT(blob_rawsize)(blob.get())};
}

using VisitFile = std::function<void(const std::string& path, const git_oid* blob, git_filemode_t mode)>;

bool is_link(git_filemode_t mode) { return mode == GIT_FILEMODE_LINK || mode == GIT_FILEMODE_COMMIT; }

void for_each_file(git_repository* repository, const git_tree* folder, const std::string& prefix,
                   const VisitFile& visit) {
  for (std::size_t index = 0; index < GIT(tree_entrycount)(folder); ++index) {
    const git_tree_entry* entry = GIT(tree_entry_byindex)(folder, index);
    const std::string name = GIT(tree_entry_name)(entry);
    // git refuses to check these out, but a remote can send them.
    if (name == "." || name == ".." || to_lower(name) == ".git" || contains(name, "/")) continue;
    const git_filemode_t mode = GIT(tree_entry_filemode)(entry);
    const git_oid* oid = GIT(tree_entry_id)(entry);
    if (mode == GIT_FILEMODE_TREE) {
      for_each_file(repository, make_git(GIT(tree_free), GIT(tree_lookup), repository, oid).get(), prefix + name + '/',
                    visit);
    } else {
      visit(prefix + name, oid, mode);
    }
  }
}

}  // namespace

std::vector<Strings> Commit::trailers(std::string_view name) const {
  std::vector<Strings> found;
  const std::string label = std::string(name) + ": ";
  for (const std::string& line : lines_of(std::string_view(message).substr(subject().size()))) {
    if (line.starts_with(label)) found.push_back(words_of(line.substr(label.size())));
  }
  return found;
}

CommitId find_first_commit(const Path& git_folder, int most_commits) try {
  const Repository repository = Repository::open(git_folder);
  CommitId id = repository.resolve("HEAD");
  // The HEAD of a bare repository often names a branch that was never pushed.
  if (const Strings branches = id.empty() ? repository.refs("refs/heads/") : Strings(); !branches.empty()) {
    id = repository.resolve(branches.front());
  }
  for (int walked = 0; walked < most_commits && !id.empty(); ++walked) {
    CommitId parent = repository.commit(id).first_parent();
    if (parent.empty()) return id;
    id = std::move(parent);
  }
  return {};
} catch (const piso::sdk::Error&) {
  return {};
}

bool is_skill_script(std::string_view path, std::string_view bytes) {
  return path.starts_with("skills/") && bytes.starts_with("#!");
}

PathSet executables_on_disk(const Path& folder, const Tree& files) {
  PathSet paths;
  for (const auto& [path, bytes] : files) {
    // Some file systems give every file the bit, which means nothing for Markdown.
    if (path.starts_with("skills/") && !path.ends_with(".md") && has_run_bit(folder / path)) paths.insert(path);
  }
  return paths;
}

Repository::Repository(git_repository* repository) : repository_(repository, GIT(repository_free)) {}

Repository Repository::create(const Path& folder) {
  git_repository_init_options options = GIT_REPOSITORY_INIT_OPTIONS_INIT;
  options.flags = GIT_REPOSITORY_INIT_MKPATH;
  options.initial_head = "main";
  Repository repository(make_git(GIT(repository_free), GIT(repository_init_ext), folder.c_str(), &options).release());
  // These also hold for the user's own git in this folder.
  const Path config = folder / ".git/config";
  write_file(config, read_file(config).value_or("") +
                         "[core]\n\tautocrlf = false\n\teol = lf\n\tfilemode = false\n"
                         "\texcludesFile = /dev/null\n\tattributesFile = /dev/null\n"
                         "\tsplitIndex = false\n[index]\n\tskipHash = false\n");
  return repository;
}

Repository Repository::open(const Path& folder) {
  read_file(folder / ".git/HEAD");  // Where that is denied, libgit2 would only say that it finds no repository.
  return Repository(
      make_git(GIT(repository_free), GIT(repository_open_ext), folder.c_str(), GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr)
          .release());
}

CommitId Repository::resolve(const std::string& revision) const {
  git_object* found = nullptr;
  if (GIT(revparse_single)(&found, repository_.get(), (revision + "^{commit}").c_str()) != 0) return {};
  const GitHandle<git_object> object(found, GIT(object_free));
  return to_id(GIT(object_id)(found));
}

Commit Repository::commit(const CommitId& id) const {
  const auto found = find_commit(repository_.get(), id);
  const git_signature* author = GIT(commit_author)(found.get());
  Commit commit{id, {}, author->name, author->when.time * 1000, GIT(commit_message)(found.get())};
  commit.is_by_release_1_0 = std::string_view(GIT(commit_committer)(found.get())->email) == kAuthorAddress;
  for (unsigned index = 0; index < GIT(commit_parentcount)(found.get()); ++index) {
    commit.parents.push_back(to_id(GIT(commit_parent_id)(found.get(), index)));
  }
  return commit;
}

Tree Repository::tree(const CommitId& id) const {
  Tree files;
  if (id.empty()) return files;
  for_each_file(repository_.get(), tree_of(repository_.get(), id).get(), "",
                [&](const std::string& path, const git_oid* blob, git_filemode_t mode) {
                  if (!is_link(mode)) files[path] = content_of(repository_.get(), blob);
                });
  return files;
}

PathSet Repository::executables(const CommitId& id) const {
  PathSet paths;
  if (id.empty()) return paths;
  for_each_file(repository_.get(), tree_of(repository_.get(), id).get(), "",
                [&](const std::string& path, const git_oid*, git_filemode_t mode) {
                  if (mode == GIT_FILEMODE_BLOB_EXECUTABLE) paths.insert(path);
                });
  return paths;
}

PathSet Repository::links(const CommitId& id) const {
  PathSet paths;
  for_each_file(repository_.get(), tree_of(repository_.get(), id).get(), "",
                [&](const std::string& path, const git_oid*, git_filemode_t mode) {
                  if (is_link(mode)) paths.insert(path);
                });
  return paths;
}

std::optional<std::string> Repository::file(const CommitId& id, const std::string& path) const {
  git_tree_entry* found = nullptr;
  const int code = GIT(tree_entry_bypath)(&found, tree_of(repository_.get(), id).get(), path.c_str());
  if (code == GIT_ENOTFOUND) return std::nullopt;
  check_git(code);
  const GitHandle<git_tree_entry> entry(found, GIT(tree_entry_free));
  if (GIT(tree_entry_type)(found) != GIT_OBJECT_BLOB) return std::nullopt;
  return content_of(repository_.get(), GIT(tree_entry_id)(found));
}

void Repository::walk(const std::vector<CommitId>& tips, const std::function<bool(const Commit&)>& visit) const {
  const auto walker = make_git(GIT(revwalk_free), GIT(revwalk_new), repository_.get());
  GIT(revwalk_sorting)(walker.get(), GIT_SORT_TOPOLOGICAL | GIT_SORT_TIME);
  for (const CommitId& tip : tips) {
    const git_oid oid = to_oid(tip);
    check_git(GIT(revwalk_push)(walker.get(), &oid));
  }
  git_oid oid{};
  while (true) {
    const int code = GIT(revwalk_next)(&oid, walker.get());
    if (code == GIT_ITEROVER) return;
    check_git(code);
    if (!visit(commit(to_id(&oid)))) return;
  }
}

CommitId Repository::merge_base(const CommitId& one, const CommitId& other) const {
  const std::array oids{to_oid(one), to_oid(other)};
  git_oid base{};
  const int code = GIT(merge_base)(&base, repository_.get(), &oids.front(), &oids.back());
  if (code == GIT_ENOTFOUND) return {};
  check_git(code);
  return to_id(&base);
}

CommitId Repository::write_commit(const Tree& files, const std::vector<CommitId>& parents, const std::string& author,
                                  const std::string& message, const std::optional<PathSet>& executables) {
  git_repository* const repository = repository_.get();
  const CommitId base = parents.empty() ? "" : parents.front();
  const Tree old_files = tree(base);
  const PathSet old_executables = this->executables(base);
  const auto index = make_git(GIT(index_free), GIT(index_new));
  if (!base.empty()) check_git(GIT(index_read_tree)(index.get(), tree_of(repository, base).get()));
  for (const auto& [path, bytes] : old_files) {
    if (!files.contains(path)) check_git(GIT(index_remove)(index.get(), path.c_str(), 0));
  }
  for (const auto& [path, bytes] : files) {
    const bool has_changed = !old_files.contains(path) || old_files.at(path) != bytes;
    const bool is_executable =
        (executables ? *executables : old_executables).contains(path) || (has_changed && is_skill_script(path, bytes));
    if (!has_changed && is_executable == old_executables.contains(path)) continue;
    git_index_entry entry{.mode = is_executable ? GIT_FILEMODE_BLOB_EXECUTABLE : GIT_FILEMODE_BLOB,
                          .path = path.c_str()};
    check_git(GIT(blob_create_from_buffer)(&entry.id, repository, bytes.data(), bytes.size()));
    check_git(GIT(index_add)(index.get(), &entry));
  }
  git_oid oid{};
  check_git(GIT(index_write_tree_to)(&oid, index.get(), repository));
  const auto root = make_git(GIT(tree_free), GIT(tree_lookup), repository, &oid);

  std::vector<GitHandle<git_commit>> owned;
  std::vector<const git_commit*> borrowed;
  borrowed.reserve(parents.size());
  for (const CommitId& parent : parents) {
    owned.push_back(find_commit(repository, parent));
    borrowed.push_back(owned.back().get());
  }
  const auto signature = make_git(GIT(signature_free), GIT(signature_now), author.c_str(), kAuthorAddress);
  const auto committer = make_git(GIT(signature_free), GIT(signature_now), author.c_str(), kCommitterAddress);
  check_git(GIT(commit_create)(&oid, repository, nullptr, signature.get(), committer.get(), nullptr, message.c_str(),
                               root.get(), borrowed.size(), borrowed.data()));
  return to_id(&oid);
}

Strings Repository::refs(const std::string& prefix) const {
  Strings names;
  const auto iterator = make_git(GIT(reference_iterator_free), GIT(reference_iterator_glob_new), repository_.get(),
                                 (prefix + '*').c_str());
  for (const char* name = nullptr; GIT(reference_next_name)(&name, iterator.get()) == 0;) names.emplace_back(name);
  std::ranges::sort(names);
  return names;
}

bool Repository::swap_ref(const std::string& name, const CommitId& expected, const CommitId& id) {
  const std::array oids{to_oid(id), to_oid(expected)};
  git_reference* moved = nullptr;
  const int code =
      GIT(reference_create_matching)(&moved, repository_.get(), name.c_str(), &oids.front(), 1, &oids.back(), "piso");
  GIT(reference_free)(moved);
  if (code == GIT_EMODIFIED || code == GIT_ELOCKED) return false;
  check_git(code);
  return true;
}

void Repository::set_ref(const std::string& name, const CommitId& id) {
  const git_oid oid = to_oid(id);
  make_git(GIT(reference_free), GIT(reference_create), repository_.get(), name.c_str(), &oid, 1, "piso");
}

void Repository::delete_ref(const std::string& name) {
  check_git(GIT(reference_remove)(repository_.get(), name.c_str()));
}

bool Repository::is_on_main() const {
  const auto head = make_git(GIT(reference_free), GIT(reference_lookup), repository_.get(), "HEAD");
  const char* target = GIT(reference_symbolic_target)(head.get());
  return target != nullptr && std::string_view(target) == kMainRef;
}

bool Repository::is_amid_operation() const {
  return GIT(repository_state)(repository_.get()) != GIT_REPOSITORY_STATE_NONE;
}

Strings Repository::uncommitted() const {
  git_status_options options = GIT_STATUS_OPTIONS_INIT;
  options.flags = GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS;
  const auto list = make_git(GIT(status_list_free), GIT(status_list_new), repository_.get(), &options);
  Strings paths;
  for (std::size_t index = 0; index < GIT(status_list_entrycount)(list.get()); ++index) {
    const git_status_entry* entry = GIT(status_byindex)(list.get(), index);
    const char* path =
        (entry->head_to_index != nullptr ? entry->head_to_index : entry->index_to_workdir)->new_file.path;
    if (entry->status != GIT_STATUS_WT_NEW || !is_stray(path)) paths.emplace_back(path);
  }
  return paths;
}

PathSet Repository::staged_executables() const {
  const auto index = index_of(repository_.get());
  PathSet paths;
  for (std::size_t number = 0; number < GIT(index_entrycount)(index.get()); ++number) {
    const git_index_entry* entry = GIT(index_get_byindex)(index.get(), number);
    if (entry->mode == GIT_FILEMODE_BLOB_EXECUTABLE) paths.insert(entry->path);
  }
  return paths;
}

bool Repository::is_index_at(const CommitId& id) const {
  const auto diff = make_git(GIT(diff_free), GIT(diff_tree_to_index), repository_.get(),
                             tree_of(repository_.get(), id).get(), index_of(repository_.get()).get(), nullptr);
  return GIT(diff_num_deltas)(diff.get()) == 0;
}

void Repository::reset_index(const CommitId& id) {
  const auto index = index_of(repository_.get());
  check_git(GIT(index_read_tree)(index.get(), tree_of(repository_.get(), id).get()));
  check_git(GIT(index_write)(index.get()));
}

bool Repository::has_unreadable_index() const {
  git_index* index = nullptr;
  const bool has_failed = GIT(repository_index)(&index, repository_.get()) < 0;
  GIT(index_free)(index);
  return has_failed && GIT(error_last)()->klass == GIT_ERROR_INDEX;
}

void Repository::add_worktree(const std::string& name, const Path& folder) {
  make_git(GIT(worktree_free), GIT(worktree_add), repository_.get(), name.c_str(), folder.c_str(), nullptr);
}

std::string Repository::config(const std::string& key) const {
  const auto snapshot = make_git(GIT(config_free), GIT(repository_config_snapshot), repository_.get());
  const char* value = nullptr;
  return GIT(config_get_string)(&value, snapshot.get(), key.c_str()) == 0 ? value : "";
}

void Repository::set_config(const std::string& key, const std::string& value) {
  if (config(key) == value) return;
  const auto file = make_git(GIT(config_free), GIT(repository_config), repository_.get());
  check_git(value.empty() ? GIT(config_delete_entry)(file.get(), key.c_str())
                          : GIT(config_set_string)(file.get(), key.c_str(), value.c_str()));
}

}  // namespace sleeptime
