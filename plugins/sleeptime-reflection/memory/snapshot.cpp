#include "memory/snapshot.hpp"

#include <piso/encoding.hpp>
#include <unistd.h>

#include "memory/store.hpp"

namespace sleeptime {
namespace {

/// A cached snapshot of another format is made again.
constexpr int kSnapshotFormat = 2;

bool can_be_run(const std::string& path, const std::string& bytes, const PathSet& executables) {
  return executables.contains(path) || is_skill_script(path, bytes);
}

bool is_commit_id(std::string_view text) {
  return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

void store_snapshot(const Path& file, const Snapshot& snapshot) {
  std::vector<Json> files;
  files.reserve(snapshot.files.size());
  for (const auto& [path, description, body] : snapshot.files) {
    files.push_back({{"path", path}, {"description", description}, {"body", body}});
  }
  write_file(
      file,
      Json{{"format", kSnapshotFormat}, {"skills", snapshot.skills}, {"problems", snapshot.problems}, {"files", files}}
          .text(),
      Durability::Crash);
}

}  // namespace

Snapshot Snapshot::of(const Tree& tree, const PathSet& executables) {
  Snapshot snapshot;
  for (const auto& [path, bytes] : tree) {
    if (is_stray(path)) continue;
    const bool is_skill = path.starts_with("skills/");
    if (is_skill) snapshot.skills = digest_of(snapshot.skills + path + '\0' + bytes);
    if (is_skill && can_be_run(path, bytes, executables)) snapshot.skills = digest_of(snapshot.skills + "executable");
    if (is_skill && !path.ends_with("/SKILL.md")) continue;
    const Document document = Document::parse(bytes);
    if (!is_text(document.body)) {
      snapshot.problems.push_back(fmt::format("some of {} is unreadable until it is saved as UTF-8: {}", path,
                                              piso::sdk::decode_text(bytes).fault));
    }
    const bool is_loadable = is_root_file(path) || !project_of(path).empty();
    const std::string description = document.description.empty() ? document.body : document.description;
    snapshot.files.push_back({path, one_line(description, 200), is_loadable ? std::string(trim(document.body)) : ""});
  }
  if (prompt_characters(tree) > kMaxPromptCharacters) {
    snapshot.problems.push_back(
        fmt::format("the files for the prompt exceed {} characters, so the last are cut", kMaxPromptCharacters));
  }
  return snapshot;
}

CommitId peek_head(const Agent& agent) {
  std::string loose(trim(read_file(agent.memory() / ".git" / kMainRef).value_or("")));
  if (is_commit_id(loose)) return loose;
  for (const std::string& line : lines_of(read_file(agent.memory() / ".git/packed-refs").value_or(""))) {
    const Strings fields = words_of(line);
    if (fields.size() == 2 && fields[1] == kMainRef && is_commit_id(fields[0])) return fields[0];
  }
  return {};
}

Snapshot load_snapshot(const Agent& agent, const CommitId& id) {
  if (!is_commit_id(id)) fail("\"{}\" is no commit", id);
  const Path file = agent / "cache" / (id + ".json");
  if (const Json cached = parse_record(read_if_allowed(file).value_or(""));
      cached["format"].integer() == kSnapshotFormat) {
    Snapshot snapshot{{}, cached["skills"].string(), cached["problems"].strings()};
    for (const Json& item : cached["files"].items()) {
      snapshot.files.push_back({item["path"].string(), item["description"].string(), item["body"].string()});
    }
    return snapshot;
  }
  const Repository repository = Repository::open(agent.memory());
  Snapshot snapshot = Snapshot::of(repository.tree(id), repository.executables(id));
  try {
    store_snapshot(file, snapshot);
  } catch (const piso::sdk::Error&) {
    // A disk that is full or read-only costs only the time that the cache would save.
  }
  return snapshot;
}

Path export_skills(const Agent& agent, const CommitId& id, const Snapshot& snapshot) {
  Path folder = agent / "skills" / snapshot.skills;
  if (fs::exists(folder)) return folder;
  if (!can_write(agent.memory().parent_path())) return agent.memory() / "skills";
  const Path draft = fmt::format("{}.{}", folder.string(), gettid());
  const Repository repository = Repository::open(agent.memory());
  const PathSet executables = repository.executables(id);
  for (const auto& [path, bytes] : repository.tree(id)) {
    if (!path.starts_with("skills/") || is_stray(path)) continue;
    const Path file = draft / Path(path).lexically_relative("skills");
    write_file(file, bytes);
    set_run_bit(file, can_be_run(path, bytes, executables));
  }
  std::error_code lost_the_race;
  fs::rename(draft, folder, lost_the_race);
  remove_quietly(draft);
  return folder;
}

}  // namespace sleeptime
