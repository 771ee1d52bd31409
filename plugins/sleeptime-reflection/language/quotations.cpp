// The prompt is read line by line. Each rule looks at the line under way and, if that begins a quotation, says with
// which line the quotation ends.
#include "language/quotations.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "language/terms.hpp"
#include "support/text.hpp"

namespace sleeptime {
namespace {

using Rows = std::vector<std::string_view>;

Rows rows_of(std::string_view text) {
  Rows rows;
  for (std::size_t start = 0; start < text.size(); start += rows.back().size() + 1) {
    rows.push_back(text.substr(start, text.find('\n', start) - start));
  }
  return rows;
}

bool is_blank(std::string_view row) { return trim(row).empty(); }

/// The first row after `index` that matches, or else the last row.
template <typename Predicate>
std::size_t next_row(const Rows& rows, std::size_t index, Predicate matches) {
  while (index + 1 < rows.size()) {
    ++index;
    if (matches(rows[index])) break;
  }
  return index;
}

bool has_time_of_day(std::string_view row) {
  const auto is_digit = [&](std::size_t at) { return std::isdigit(static_cast<unsigned char>(row[at])) != 0; };
  for (std::size_t at = 2; at + 5 < std::min(row.size(), std::size_t{32}); ++at) {
    if (row[at] == ':' && row[at + 3] == ':' && is_digit(at - 1) && is_digit(at + 1) && is_digit(at + 4)) return true;
  }
  return false;
}

bool looks_like_output(std::string_view row) {
  const std::string_view text = trim(row);
  const auto starts_with = [&](std::string_view start) { return text.starts_with(start); };
  const bool is_list_item = leading_phrase(text, {"- ", "* "}) > 0;
  return has_time_of_day(text) ||
         ((row.starts_with("    ") || row.starts_with('\t')) && !is_list_item && !text.empty()) ||
         std::ranges::any_of(Phrases{"[", "{", "$ ", "//", "/*", "@@ ", "ERROR", "WARN", "INFO", "DEBUG", "FATAL",
                                     "FAIL", "NOTICE", "Traceback", "Caused by:", "npm ERR", "npm WARN", "diff --git"},
                             starts_with) ||
         leading_phrase(text, {"error:", "error[", "warning:", "fatal:", "panic:", "remote:", "hint:", "npm error",
                               "npm warn", "npm notice"}) > 0 ||
         contains(text, "Error: ") || contains(text, "Exception: ") || contains(text, ": error") ||
         contains(text, ": warning");
}

bool begins_document(std::string_view row) {
  return leading_phrase(trim(row), {"from:", "subject:", "dear", "hi all", "hi team", "hi everyone", "hello team", "# ",
                                    "## ", "### ", "发件人", "主题：", "各位", "尊敬的", "大家好"}) > 0;
}

bool names_a_text(std::string_view row) {
  return has_phrase(row, {"log",       "logs",    "output",    "error",   "errors", "trace",  "email",     "e-mail",
                          "mail",      "message", "page",      "article", "post",   "thread", "comment",   "ticket",
                          "issue",     "readme",  "doc",       "docs",    "guide",  "file",   "text",      "snippet",
                          "notes",     "report",  "review",    "answer",  "paste",  "pasted", "pasting",   "copied",
                          "sent",      "got",     "found",     "says",    "said",   "wrote",  "summarize", "summarise",
                          "translate", "explain", "proofread", "tldr",    "日志",   "输出",   "报错",      "邮件",
                          "消息",      "网页",    "文章",      "文档",    "工单",   "内容",   "原文",      "这段",
                          "这篇",      "贴",      "复制",      "发来",    "发的",   "写的",   "总结",      "翻译"});
}

bool ends_with_colon(std::string_view row) { return trim(row).ends_with(':') || trim(row).ends_with("："); }

bool points_at_a_text(std::string_view row) {
  return has_phrase(row, {"this", "these", "here", "here's", "below", "following", "这", "下面", "以下", "如下"});
}

bool announces_own_rules(std::string_view row) {
  return has_phrase(row, {"rules", "conventions", "project", "repo", "from now on", "going forward", "always",
                          "in mind", "remember", "规", "项目", "以后", "记住"});
}

/// Such as "Here is the mail:" or "summarize this". A user who announces rules of their own quotes nobody.
bool introduces_quotation(std::string_view row) {
  if (names_a_text(row) &&
      (ends_with_colon(row) ||
       (points_at_a_text(row) &&
        has_phrase(row, {"below", "following", "here's", "here is", "pasted", "pasting", "summarize", "summarise",
                         "translate", "proofread", "下面", "以下", "如下", "总结", "翻译"})))) {
    return !has_phrase(row, {"my rules", "our rules", "from now on", "remember", "以后", "记住"});
  }
  return ends_with_colon(row) && has_phrase(row, {"this", "这"}) && !announces_own_rules(row);
}

/// Whether the row speaks of a text that has several lines of its own, as in "thoughts on this" before or after one.
bool frames_a_text(const Rows& rows, std::size_t index) {
  constexpr std::ptrdiff_t kLeastRowsOfText = 3;
  constexpr std::size_t kMaxFrameBytes = 200;
  const std::string_view row = rows[index];
  const bool asks = trim(row).ends_with('?') || trim(row).ends_with("？");
  return row.size() <= kMaxFrameBytes && (points_at_a_text(row) || names_a_text(row) || asks) &&
         !announces_own_rules(row) && std::ssize(rows) - std::ranges::count_if(rows, is_blank) > kLeastRowsOfText;
}

bool points_back(std::string_view row) {
  return has_phrase(row, {"the above", "above is", "pasted above", "上面这", "上面的", "上面是", "以上是"}) ||
         (has_phrase(row, {"summarize", "summarise", "translate", "proofread", "总结", "翻译"}) &&
          !ends_with_colon(row)) ||
         has_phrase(row, {"this email", "that email", "this mail", "this article", "this page", "this ticket", "这封",
                          "这篇"});
}

/// A block with marks of its own at both ends.
std::optional<std::size_t> end_of_marked_block(const Rows& rows, std::size_t index) {
  const std::string_view text = trim(rows[index]);
  if (text.starts_with('>')) return index;
  for (const std::string_view fence : {"```", "~~~", "\"\"\"", "---", "==="}) {
    if (!text.starts_with(fence)) continue;
    // A longer fence may hold a shorter one.
    const std::string_view whole = text.substr(0, text.find_first_not_of(fence[0]));
    if (text.size() > 2 * whole.size() && text.ends_with(whole) && fence[0] != '-') return index;
    return next_row(rows, index, [&](std::string_view row) { return trim(row) == whole; });
  }
  if (!text.starts_with('<') || text.size() < 3) return std::nullopt;
  const std::string close =
      text.starts_with("<!--") ? "-->" : "</" + std::string(text.substr(1, text.find_first_of(" >") - 1)) + '>';
  // The last one, since the block's own text may have its closing tag.
  for (std::size_t last = rows.size(); last-- > index;) {
    if (contains(rows[last], close)) return last;
  }
  return rows.size() - 1;
}

std::optional<std::size_t> end_of_guessed_block(const Rows& rows, std::size_t index, bool is_introduced) {
  if (looks_like_output(rows[index])) return next_row(rows, index, is_blank);
  if (is_introduced || (begins_document(rows[index]) && rows.size() > 1)) return rows.size() - 1;
  return std::nullopt;
}

/// Where reported words begin within a line: after `the README says:` or `he wrote "`.
std::optional<std::size_t> start_of_reported_words(std::string_view row) {
  for (std::size_t at = 1; at < row.size(); ++at) {
    const std::string_view rest = row.substr(at);
    const bool is_colon = rest.starts_with(": ") || rest.starts_with("：");
    if (!is_colon && !rest.starts_with('"') && !rest.starts_with("“") && !rest.starts_with("「")) continue;
    const std::size_t start = character_boundary(row, at - std::min(at, std::size_t{60}));
    const std::string_view lead = row.substr(start, at - start);
    const bool reports = has_phrase(lead, {"says", "said", "wrote", "writes", "reads", "写着", "写道", "说"}) &&
                         !has_phrase(lead, {"i said", "i wrote", "我说", "说一", "说下", "说明"});
    if (reports || (is_colon && has_phrase(lead, {"this", "following", "这", "如下"}) &&
                    introduces_quotation(row.substr(start, at - start + (rest[0] == ':' ? 1 : 3))))) {
      return at;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Range> find_quotations(std::string_view prompt, bool knows_pastes) {
  const Rows rows = rows_of(prompt);
  const auto start_of = [&](std::size_t row) { return static_cast<std::size_t>(rows[row].data() - prompt.data()); };
  const auto end_of = [&](std::size_t row) { return start_of(row) + rows[row].size(); };

  std::vector<Range> ranges;
  bool is_introduced = false;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (is_blank(rows[index])) continue;
    std::optional<std::size_t> last = end_of_marked_block(rows, index);
    if (!last && !knows_pastes) last = end_of_guessed_block(rows, index, is_introduced);
    is_introduced = !last && (introduces_quotation(rows[index]) || (index == 0 && frames_a_text(rows, index)));
    if (last) {
      ranges.push_back({start_of(index), end_of(*last)});
      index = *last;
    } else if (const auto reported = start_of_reported_words(rows[index])) {
      ranges.push_back({start_of(index) + *reported, end_of(index)});
    } else if (!knows_pastes && index > 0 && index + 1 == rows.size() &&
               (points_back(rows[index]) || (ranges.empty() && frames_a_text(rows, index)))) {
      ranges.push_back({0, start_of(index)});
    }
  }
  return ranges;
}

}  // namespace sleeptime
