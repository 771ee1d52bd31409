// The grep tool. Most files of a folder hold no match, and proving that is nearly all the work. So the walk hands files
// in batches to other threads, which only sift them. The files that remain are then searched line by line, in order.
#include <algorithm>
#include <deque>
#include <future>
#include <thread>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "tools/factories.hpp"
#include "tools/file_walk.hpp"
#include "tools/function_tool.hpp"
#include "tools/input_file.hpp"
#include "tools/line_pattern.hpp"
#include "tools/listing.hpp"
#include "tools/output_limits.hpp"
#include "tools/scope.hpp"

namespace piso {
namespace {

constexpr std::size_t kDefaultGrepMatches = 100;
constexpr std::size_t kMaxGrepLineBytes = 500;

ToolSpec grep_spec() {
  return {.name = "grep",
          .description =
              "Search the lines of text files, leaving out what git ignores. A match is shown as file:line: text, "
              "cut to 500 bytes.",
          .parameters = {R"({"type":"object","properties":{)"
                         R"("pattern":{"type":"string","description":"A Perl-style regular expression"},)"
                         R"("path":{"type":"string","description":"A folder or file; by default the working folder"},)"
                         R"("glob":{"type":"string","description":"Only files that match it, such as *.{c,h}"},)"
                         R"("ignoreCase":{"type":"boolean","description":"Match upper and lower case alike"},)"
                         R"("literal":{"type":"boolean","description":"Take the pattern as plain text"},)"
                         R"("context":{"type":"number","description":"Lines to show before and after each match"},)"
                         R"("limit":{"type":"number","description":"How many matches at most; by default 100"}},)"
                         R"("required":["pattern"]})"},
          .prompt_snippet = "Search the content of files"};
}

LinePattern pattern_of(const ToolInvocation& call) {
  return {required_string(call.arguments, "pattern"),
          {.literal = bool_field(call.arguments, "literal"), .ignore_case = bool_field(call.arguments, "ignoreCase")}};
}

std::string_view bare_line(std::string_view line, bool is_first) {
  if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
  return is_first ? without_bom(line) : line;
}

class Grep {
 public:
  explicit Grep(const ToolInvocation& call)
      : pattern_(pattern_of(call)),
        context_(std::min(count_argument(call.arguments, "context", 0), kMaxOutputLines)),
        stop_(call.stop),
        listing_({.items = "matches", .when_empty = "No matches found", .limit_key = "matchLimitReached"},
                 count_argument(call.arguments, "limit", kDefaultGrepMatches)) {}

  Listing& listing() { return listing_; }

  void search(InputFile& file, std::string_view name) {
    std::deque<std::string> before;
    std::size_t owed_after = 0;
    std::string_view line;
    for (std::size_t number = 1; !listing_.overflowed() && !(line = file.next_line(kMaxTextBytes)).empty(); ++number) {
      throw_if_aborted(stop_);
      line = bare_line(line, number == 1);
      if (const auto offset = match_in(line)) {
        for (; !before.empty() && listing_.has_room_for_item(); before.pop_front()) {
          listing_.add_line(format_line(name, '-', number - before.size(), before.front()));
        }
        listing_.add_item(format_line(name, ':', number, line, *offset));
        owed_after = context_;
      } else if (owed_after > 0) {
        --owed_after;
        listing_.add_line(format_line(name, '-', number, line));
      } else if (context_ > 0) {
        if (before.size() == context_) before.pop_front();
        before.emplace_back(line.substr(0, 2 * kMaxGrepLineBytes));
      }
    }
  }

 private:
  std::optional<std::size_t> match_in(std::string_view line) {
    using Kind = LinePattern::Match::Kind;
    const auto [kind, offset] = pattern_.search(line, stop_);
    if (kind == Kind::TooCostly) throw_if_aborted(stop_);
    if (kind == Kind::TooCostly) listing_.add_notice("Some lines were skipped: the pattern backtracks too much.");
    return kind == Kind::Found ? std::optional(offset) : std::nullopt;
  }

  /// Of a long line, the part around `focus` is shown.
  std::string format_line(std::string_view name, char mark, std::size_t number, std::string_view line,
                          std::size_t focus = 0) {
    const bool cuts_start = line.size() > kMaxGrepLineBytes && focus > kMaxGrepLineBytes / 2;
    const std::string_view rest = cuts_start ? utf8_tail(line, line.size() - focus + kMaxGrepLineBytes / 2) : line;
    const std::string_view shown = utf8_head(rest, kMaxGrepLineBytes);
    if (shown.size() < line.size()) listing_.add_notice("Long lines were cut; read shows them whole.");
    return fmt::format("{0}{1}{2}{1} {3}{4}{5}", name, mark, number, cuts_start ? "…" : "", readable_text(shown),
                       shown.size() < rest.size() ? "…" : "");
  }

  LinePattern pattern_;
  std::size_t context_;
  std::stop_token stop_;
  Listing listing_;
};

/// False only if the file is known to give no line and no notice.
bool is_worth_searching(const Path& path, LinePattern& pattern, const std::stop_token& stop) try {
  InputFile file(path);
  if (file.is_binary()) return false;
  bool is_first = true;
  for (std::string_view lines; !stop.stop_requested() && !(lines = file.next_lines(kMaxTextBytes)).empty();
       is_first = false) {
    if (!pattern.may_match(lines)) continue;
    while (!lines.empty() && !stop.stop_requested()) {
      const std::size_t length = std::min(lines.find('\n'), lines.size() - 1) + 1;
      const std::string_view line = bare_line(lines.substr(0, length), std::exchange(is_first, false));
      if (pattern.may_match(line) && pattern.search(line, stop).kind != LinePattern::Match::Kind::None) return true;
      lines.remove_prefix(length);
    }
  }
  return false;
} catch (const Error&) {
  return true;
}

class FolderGrep {
 public:
  FolderGrep(Grep& grep, const Path& folder, const ToolInvocation& call) : grep_(grep), folder_(folder), call_(call) {}
  ~FolderGrep() { sifting_.request_stop(); }

  /// `name` is relative to the folder. Returns false once there is no use in adding more.
  bool add(std::string name) {
    constexpr std::size_t kBatchFiles = 128;
    batch_.push_back(std::move(name));
    if (batch_.size() == kBatchFiles) start_batch();
    if (batches_.size() > max_batches_) search_oldest_batch();
    return !grep_.listing().overflowed();
  }

  void finish() {
    if (!batch_.empty()) start_batch();
    while (!batches_.empty() && !grep_.listing().overflowed()) search_oldest_batch();
  }

 private:
  using Names = std::vector<std::string>;

  void start_batch() {
    batches_.push_back(std::async(std::launch::async, [this, names = std::exchange(batch_, {})]() mutable {
      LinePattern pattern = pattern_of(call_);
      const std::stop_token stop = sifting_.get_token();
      std::erase_if(names, [&](const std::string& name) {
        return stop.stop_requested() || !is_worth_searching(folder_ / name, pattern, stop);
      });
      return std::move(names);
    }));
  }

  void search_oldest_batch() {
    const Names names = batches_.front().get();
    batches_.pop_front();
    throw_if_aborted(call_.stop);
    for (const std::string& name : names) {
      if (grep_.listing().overflowed()) return;
      try {
        InputFile file(folder_ / name);
        grep_.search(file, name);
      } catch (const Error&) {
        throw_if_aborted(call_.stop);
        grep_.listing().add_notice("Some files could not be read.");
      }
    }
  }

  Grep& grep_;
  const Path& folder_;
  const ToolInvocation& call_;
  std::size_t max_batches_ = std::clamp(2 * std::thread::hardware_concurrency(), 2U, 16U);
  std::stop_source sifting_;
  std::stop_callback<std::function<void()>> on_abort_{call_.stop, [this] { sifting_.request_stop(); }};
  Names batch_;
  std::deque<std::future<Names>> batches_;  ///< Destroying one waits for its thread.
};

void grep_folder(Grep& grep, const Path& folder, const ToolScope& scope, const ToolInvocation& call) {
  const std::string glob = string_field(call.arguments, "glob");
  const PathFilter filter(glob.empty() ? "*" : glob);
  FolderGrep search(grep, folder, call);
  const auto consider = [&](const WalkEntry& entry) {
    throw_if_aborted(call.stop);
    const bool counts =
        entry.type == fs::file_type::regular && filter.accepts(entry.parts) && !is_barred_hard_link(scope, entry.path);
    return !counts || search.add(join(entry.parts, "/"));
  };
  walk_files(folder, consider, {.ceiling = scope.root});
  search.finish();
}

ToolResult run_grep(const ToolScope& scope, const ToolInvocation& call) {
  const Path start = locate_search_start(scope, string_field(call.arguments, "path", "."));
  Grep grep(call);
  if (fs::is_directory(start)) {
    grep_folder(grep, start, scope, call);
  } else {
    InputFile file(start);
    file.require_text();
    grep.search(file, start.filename().native());
  }
  return grep.listing().result();
}

}  // namespace

ToolPtr make_grep_tool(const ToolScope& scope) {
  return make_function_tool(grep_spec(), std::bind_front(run_grep, scope));
}

}  // namespace piso
