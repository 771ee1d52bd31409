// The cache has a folder for each compiler command. It holds the list of files that the last build read, and each build
// under the digest of their contents. So a lookup only reads and hashes those files, and starts no compiler.
#include "plugins/authoring/compiler.hpp"

#include <algorithm>
#include <chrono>

#include <unistd.h>

#include "base/ids.hpp"
#include "base/text.hpp"
#include "plugins/authoring/build_tools.hpp"

namespace piso::plugins {
namespace {

constexpr std::size_t kMaxSourceBytes = 64 << 20;
constexpr std::chrono::days kCacheLife{30};

void add_words(std::vector<std::string>& command, std::string_view words) {
  for (const std::string_view word : split(words, ' ')) {
    if (!word.empty()) command.emplace_back(word);
  }
}

/// The linker's flags for each line `// libraries: NAME...`.
std::vector<std::string> library_flags(std::string_view source_text) {
  constexpr std::string_view kMarker = "// libraries:";
  std::vector<std::string> flags;
  for (const std::string_view line : split(without_bom(source_text), '\n')) {
    if (!trim(line).starts_with(kMarker)) continue;
    std::vector<std::string> names;
    add_words(names, replace_all(replace_all(trim(line).substr(kMarker.size()), ",", " "), "\t", " "));
    for (const std::string& word : names) {
      const std::string name = word.substr(word.starts_with("-l") ? 2 : 0);
      const auto is_allowed = [](char c) { return is_identifier_character(c) || c == '.' || c == '+'; };
      if (name.empty() || name.front() == '-' || !std::ranges::all_of(name, is_allowed)) {
        throw Error("\"{}\" after {} is not the name of a library, such as curl", one_line(word, 60), kMarker);
      }
      flags.push_back("-l" + name);
    }
  }
  return flags;
}

/// The compiler with its flags.
std::vector<std::string> compiler_for(const InstallTree& tree, const Path& source, BuildKind kind) {
  const bool is_c = source.extension() == ".c";
  std::vector<std::string> command;
  add_words(command, environment_variable(is_c ? "CC" : "CXX"));
  if (command.empty()) command.emplace_back(is_c ? "cc" : "c++");
  add_words(command, is_c ? "-std=gnu11" : "-std=c++20");
  add_words(command, kind == BuildKind::Optimised ? "-O2" : "-g1");
  add_words(command, "-pipe -fPIC -fvisibility=hidden -pthread");
  command.push_back("-I" + tree.include_dir().string());
  add_words(command, environment_variable(is_c ? "CFLAGS" : "CXXFLAGS"));
  return command;
}

/// The whole command but for the output files, which must not be part of the cache's key.
std::vector<std::string> build_command(std::vector<std::string> command, const InstallTree& tree, const Path& source,
                                       std::string_view source_text) {
  add_words(command, "-shared -Wl,--no-undefined");
  command.insert(command.end(), {"-Xlinker", "--version-script=" + (tree.cmake_dir() / "plugin.map").string(), source});
  std::ranges::move(library_flags(source_text), std::back_inserter(command));
  add_words(command, environment_variable("LDFLAGS"));
  return command;
}

/// The files that a make rule, as `-MMD` writes it, depends on.
std::vector<Path> prerequisites(std::string_view rule) {
  std::vector<Path> files;
  std::string name;
  rule.remove_prefix(std::min(rule.find(':') + 1, rule.size()));
  for (std::size_t at = 0; at <= rule.size(); ++at) {
    const std::string_view rest = rule.substr(at);
    if (rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("$$")) {
      name += rule[++at];
    } else if (!rest.empty() && rest[0] != ' ' && rest[0] != '\n' && !rest.starts_with("\\\n")) {
      name += rest[0];
    } else if (!name.empty()) {
      files.emplace_back(std::exchange(name, {}));
    }
  }
  return files;
}

/// One source file's place in the cache: the rule of its last build, and a shared object for each content.
class CacheEntry {
 public:
  CacheEntry(const Path& cache, const Path& source, const std::vector<std::string>& command)
      : folder_(cache / (source.stem().string() + '-' + Digest().add(join(command, "\n")).hex())) {}

  const Path& folder() const { return folder_; }
  Path rule_file() const { return folder_ / "inputs.d"; }

  Path binary_for(std::string_view rule) const {
    Digest digest;
    for (const Path& input : prerequisites(rule)) digest.add(read_file_if_exists(input, kMaxSourceBytes).value_or(""));
    return folder_ / (digest.hex() + ".so");
  }

 private:
  Path folder_;
};

/// Another piso may be about to load any build, so only those that nobody has made for long are removed.
void prune_builds(const Path& cache) {
  std::error_code ignored;
  const auto cutoff = fs::file_time_type::clock::now() - kCacheLife;
  std::vector<Path> old;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(cache, ignored)) {
    if (entry.is_regular_file(ignored) && entry.last_write_time(ignored) < cutoff) old.push_back(entry.path());
  }
  for (const Path& file : old) fs::remove(file, ignored);
}

}  // namespace

Path compile_cached(const Runtime& runtime, const Path& source, BuildKind kind, const std::stop_token& stop) {
  const std::string content = read_file(source, kMaxSourceBytes);
  std::vector<std::string> command =
      build_command(compiler_for(runtime.tree(), source, kind), runtime.tree(), source, content);
  const Path cache = runtime.workspace().agent_dir.cache_dir() / "plugins";
  const CacheEntry entry(cache, source, command);
  if (const auto rule = read_file_if_exists(entry.rule_file(), kMaxSourceBytes)) {
    if (Path binary = entry.binary_for(*rule); fs::exists(binary)) return binary;
  }

  if (runtime.ui()->is_interactive() || isatty(STDERR_FILENO) != 0) {
    runtime.ui()->notify("Compiling " + source.filename().string(), Severity::Info);
  }
  prune_builds(cache);
  const ScratchFolder scratch(entry.folder());
  command.insert(command.end(), {"-MMD", "-MT", "plugin", "-MF", scratch / "rule", "-o", scratch / "plugin.so"});
  run_build_tool({.argv = command}, stop);
  // A save during the build would otherwise file the old code under the new content.
  if (read_file(source, kMaxSourceBytes) != content) return compile_cached(runtime, source, kind, stop);

  Path binary = entry.binary_for(read_file(scratch / "rule", kMaxSourceBytes));
  fs::rename(scratch / "plugin.so", binary);
  fs::rename(scratch / "rule", entry.rule_file());
  return binary;
}

}  // namespace piso::plugins
