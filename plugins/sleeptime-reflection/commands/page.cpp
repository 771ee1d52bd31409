// `piso memory view`: one HTML page that needs nothing else, and in which all of memory stays text.
#include "commands/memory_command.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

constexpr std::string_view kPageStyle =
#include "embedded/page.css.inc"
    ;
constexpr int kMaxPageCommits = 500;
constexpr int kUnfoldedCommits = 5;

std::string as_html(std::string_view text) {
  return replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string html_card(std::string_view title, std::string_view note, const std::string& html, bool is_open) {
  return fmt::format("<details{}><summary><b>{}</b><small>{}</small></summary><pre>{}</pre></details>\n",
                     is_open ? " open" : "", as_html(title), as_html(note), html);
}

std::string commit_card(const Repository& repository, const Commit& commit, bool is_open) {
  std::string html;
  for (const std::string& line : lines_of(diff_of(repository, commit))) {
    const bool is_heading = line.starts_with("--- ") || line.starts_with("+++ ") || line.starts_with("@@");
    const char* tag = is_heading ? "i" : line.starts_with('+') ? "ins" : line.starts_with('-') ? "del" : nullptr;
    html += tag != nullptr ? fmt::format("<{0}>{1}</{0}>", tag, as_html(line)) : as_html(line) + '\n';
  }
  return html_card(commit.subject(),
                   fmt::format("{} · {} · {}", local_time(commit.time_ms), commit.author, commit.short_id()), html,
                   is_open);
}

}  // namespace

std::string write_page(const MemoryCall& call) {
  const Repository repository = open_memory(call.agent);
  const CommitId head = named_commit(repository, kMainRef).id;
  std::string page = fmt::format(
      "<!doctype html>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
      "<title>Memory of {0}</title>\n<style>\n{1}</style>\n<h1>Memory of {0}</h1>\n",
      call.agent.id(), kPageStyle);

  const Strings held = repository.refs(kHeldRefs);
  if (!held.empty()) page += "<h2>Waiting for review</h2>\n";
  for (const std::string& ref : held) page += commit_card(repository, named_commit(repository, ref), true);

  page += "<h2>Files</h2>\n";
  for (const auto& [path, bytes] : repository.tree(head)) {
    const Document document = Document::parse(bytes);
    if (!is_stray(path)) {
      page += html_card(path, document.description, as_html(trim(document.body)), is_root_file(path));
    }
  }

  page += "<h2>Timeline</h2>\n";
  repository.walk({head}, [&, count = 0](const Commit& commit) mutable {
    if (commit.parents.size() < 2) {
      page += commit_card(repository, commit, count < kUnfoldedCommits);
      ++count;
    }
    if (count == kMaxPageCommits) page += "<p><code>piso memory log</code> lists the older ones.</p>\n";
    return count < kMaxPageCommits;
  });

  const Path own_page = can_write(call.agent.memory().parent_path())
                            ? call.agent / "memory.html"
                            : fs::temp_directory_path() / fmt::format("piso-memory-{}.html", now_ms());
  const Path file = call.words.empty() ? own_page : fs::absolute(call.text("the file"));
  if (fs::exists(file) && file.extension() != ".html") fail("{} exists and is no page; name a new file", file.string());
  if (!fs::is_directory(file.parent_path())) fail("there is no folder {}", file.parent_path().string());
  write_file(file, page);
  return file.string() + '\n';
}

}  // namespace sleeptime
