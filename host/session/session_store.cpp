#include "session/session_store.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <tuple>

#include <sys/stat.h>

#include "base/ids.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "session/entry_json.hpp"
#include "session/line_reader.hpp"
#include "session/session_file.hpp"
#include "session/session_reader.hpp"
#include "session/skimmer.hpp"

namespace piso {
namespace {

struct StoredFile {
  std::int64_t modified_ns = 0;
  Path path;
};

std::vector<Path> children_of(const Path& folder) {
  std::vector<Path> children;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) children.push_back(*at);
  return children;
}

/// Newest first. Of all projects if `cwd` is empty.
std::vector<StoredFile> stored_files(const SessionStore& store, const Path& cwd) {
  const bool everywhere = cwd.empty() && store.fixed_folder.empty();
  std::vector<StoredFile> files;
  for (const Path& folder : everywhere ? children_of(store.root) : std::vector{store.folder_for(cwd)}) {
    for (Path& path : children_of(folder)) {
      struct stat status{};
      if (path.extension() != ".jsonl" || stat(path.c_str(), &status) != 0) continue;
      if (!S_ISREG(status.st_mode) || status.st_size == 0) continue;
      files.push_back({status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec, std::move(path)});
    }
  }
  std::ranges::sort(files, std::greater(),
                    [](const StoredFile& file) { return std::tie(file.modified_ns, file.path); });
  return files;
}

SessionHeader header_or_guess(const Path& file) {
  try {
    return read_header(file, open_for_reading(file).get());
  } catch (const Error&) {
    return recover_header(file, "");
  }
}

/// A fixed folder holds the sessions of all projects, and maybe other files. One that is named like a session but
/// does not say whose it is counts for every project, so that it is never passed over in silence.
bool belongs_to(const SessionStore& store, const Path& file, const Path& cwd) {
  if (store.fixed_folder.empty()) return true;
  const SessionHeader header = header_or_guess(file);
  if (header.cwd.empty()) return header.id != file.stem();
  return cwd.empty() || header.cwd == cwd;
}

std::string prompt_in(std::string_view line) {
  constexpr std::size_t kMaxPromptBytes = 400;
  const MessagePtr message = message_of(parse_entry(line));
  return message ? one_line(text_of(*message), kMaxPromptBytes) : std::string();
}

SessionSummary summarize(const StoredFile& file) {
  SessionSummary summary{.file = file.path, .modified_ms = file.modified_ns / 1'000'000};
  try {
    const Fd fd = open_for_reading(file.path);
    SessionHeader header = read_header(file.path, fd.get());
    summary.id = std::move(header.id);
    summary.cwd = std::move(header.cwd);
    Skimmer skimmer;
    LineReader lines(fd.get());
    while (const auto line = lines.next()) {
      const Outline entry = skimmer.skim(line->text).value_or(Outline());
      if (entry.type == "session_info") summary.name = trim(string_field(parse_entry(entry.json), "name"));
      if (entry.type != "message" || entry.subtype == "system") continue;
      ++summary.message_count;
      if (summary.first_prompt.empty() && entry.subtype == "user") summary.first_prompt = prompt_in(entry.json);
    }
  } catch (const Error& error) {
    summary.first_prompt = error.what();
  }
  return summary;
}

}  // namespace

Path SessionStore::folder_for(const Path& cwd) const {
  constexpr std::size_t kMaxNameBytes = 251;  // With the dashes, all that a file system takes.
  if (!fixed_folder.empty()) return fixed_folder;
  std::string name = cwd.native().substr(cwd.is_absolute() ? 1 : 0);
  std::ranges::replace_if(name, [](char c) { return c == '/' || c == '\\' || c == ':'; }, '-');
  if (name.size() > kMaxNameBytes) name = fmt::format("{}-{}", utf8_head(name, 200), Digest().add(cwd.native()).hex());
  return root / ("--" + name + "--");
}

std::optional<Path> SessionStore::latest(const Path& cwd) const {
  for (const StoredFile& file : stored_files(*this, cwd)) {
    if (belongs_to(*this, file.path, cwd)) return file.path;
  }
  return std::nullopt;
}

std::optional<Path> SessionStore::find(std::string_view id_prefix, const Path& cwd) const {
  if (id_prefix.empty()) return std::nullopt;
  for (const Path& scope : {cwd, Path()}) {
    std::vector<std::pair<std::string, Path>> matches;
    for (const StoredFile& file : stored_files(*this, scope)) {
      std::string id = header_or_guess(file.path).id;
      if (!id.starts_with(id_prefix) || !belongs_to(*this, file.path, scope)) continue;
      if (id == id_prefix) return file.path;
      matches.emplace_back(std::move(id), file.path);
    }
    if (matches.size() == 1) return matches.front().second;
    if (matches.size() > 1) {
      throw Error("{} sessions have an id that starts with {}, such as {} and {}", matches.size(), id_prefix,
                  matches[0].first, matches[1].first);
    }
  }
  return std::nullopt;
}

std::optional<Path> SessionStore::find_exactly(std::string_view id, const Path& cwd) const {
  for (const StoredFile& file : stored_files(*this, cwd)) {
    if (header_or_guess(file.path).id == id && belongs_to(*this, file.path, cwd)) return file.path;
  }
  return std::nullopt;
}

std::vector<SessionSummary> SessionStore::list(const Path& cwd) const {
  std::vector<StoredFile> files = stored_files(*this, cwd);
  std::erase_if(files, [&](const StoredFile& file) { return !belongs_to(*this, file.path, cwd); });

  std::vector<SessionSummary> summaries(files.size());
  std::atomic<std::size_t> taken = 0;
  std::vector<std::jthread> readers(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  for (std::jthread& reader : readers) {
    reader = std::jthread([&] {
      for (std::size_t at = taken++; at < files.size(); at = taken++) summaries[at] = summarize(files[at]);
    });
  }
  for (std::jthread& reader : readers) reader.join();
  return summaries;
}

}  // namespace piso
