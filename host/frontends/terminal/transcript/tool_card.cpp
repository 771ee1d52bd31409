#include "frontends/terminal/transcript/tool_card.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "frontends/terminal/markdown/highlighter.hpp"
#include "frontends/terminal/text/layout.hpp"
#include "frontends/terminal/text/quantities.hpp"
#include "frontends/terminal/transcript/partial_json.hpp"

namespace piso::terminal {
namespace {

constexpr int kFoldedHeadRows = 3;
constexpr std::size_t kMaxLiveOutputBytes = 64 << 10;

/// The arguments in a few words.
std::string subject_of(const std::string& tool, const Json& arguments) {
  std::string path = string_field(arguments, "path");
  if (tool == "bash") return string_field(arguments, "command");
  if (tool == "edit" || tool == "write" || tool == "ls") return path;
  if (tool == "grep" || tool == "find") return string_field(arguments, "pattern") + (path.empty() ? "" : " in " + path);
  if (tool == "read") {
    const std::int64_t offset = integer_field(arguments, "offset");
    return offset > 1 ? fmt::format("{}:{}", path, offset) : path;
  }
  std::vector<std::string> parts;
  for (const auto& argument : arguments.items()) parts.push_back(argument.key() + '=' + dump_json(argument.value()));
  return join(parts, " ");
}

std::vector<std::string_view> lines_of(std::string_view text) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  return text.empty() ? std::vector<std::string_view>() : split(text, '\n');
}

/// The bytes of the sign and the line number that a line of a diff begins with. A draft's lines have only the sign.
std::size_t diff_margin(std::string_view line) {
  const std::size_t digits = line.find_first_not_of(' ', 1);
  const std::size_t end = line.find_first_not_of("0123456789", digits);
  const bool has_number = end != std::string_view::npos && end > digits && line[end] == ' ';
  return has_number ? end + 1 : std::min<std::size_t>(line.size(), 1);
}

const StyledLines* lines_of(const RenditionPtr& rendition, Look look) {
  if (!rendition) return nullptr;
  const auto& lines = rendition->lines(look);
  return lines ? &*lines : nullptr;
}

}  // namespace

ToolCard::ToolCard(const ToolCall& call, RenditionPtr rendition)
    : name_(call.name), call_rendition_(std::move(rendition)) {
  const Json arguments = from_raw(call.arguments);
  const std::string path = string_field(arguments, "path");
  subject_ = subject_of(name_, arguments);
  language_ = path.substr(path.rfind('.') + 1);
  if (name_ == "bash") body_ = {.folded_lines = 5, .keeps_tail = true};
  if (name_ == "write") body_ = {string_field(arguments, "content"), Body::Kind::Code};
}

std::shared_ptr<ToolCard> ToolCard::of_user(const std::string& command, bool is_private) {
  auto card = std::make_shared<ToolCard>(ToolCall{.name = is_private ? "!!" : "!"}, nullptr);
  card->subject_ = command;
  card->body_ = {.folded_lines = 20, .keeps_tail = true};
  return card;
}

ToolCard ToolCard::of_draft(const std::string& tool, std::string_view partial_arguments) {
  ToolCard card(ToolCall{.name = tool}, nullptr);
  card.body_ = {.kind = tool == "edit" ? Body::Kind::Diff : Body::Kind::Code, .keeps_tail = true};
  for (auto& [key, text] : strings_so_far(partial_arguments)) {
    if (key == "path") {
      card.language_ = text.substr(text.rfind('.') + 1);
      card.subject_ = std::move(text);
    } else if (key == "content") {
      card.body_.text = std::move(text);
    } else if (key == "oldText" || key == "newText") {
      for (const std::string_view line : lines_of(text)) {
        card.body_.text.append(key == "oldText" ? "-" : "+").append(line).append("\n");
      }
    }
  }
  return card;
}

void ToolCard::show_progress(const ToolResult& partial) { body_.text = text_of(partial.content); }

void ToolCard::add_output(std::string_view text) {
  body_.text += text;
  body_.text = std::string(utf8_tail(body_.text, kMaxLiveOutputBytes));
}

void ToolCard::finish(const ToolResult& result, std::optional<Millis> duration, RenditionPtr rendition) {
  state_ = result.is_error ? State::Failed : State::Succeeded;
  duration_ = duration;
  result_rendition_ = std::move(rendition);
  std::string diff = string_field(from_raw(result.details), "diff");
  if (!result.is_error && !diff.empty()) {
    body_ = {std::move(diff), Body::Kind::Diff, 40};
  } else if (!result.is_error && name_ == "read") {
    body_ = {text_of(result.content), Body::Kind::Code, 0};
  } else if (result.is_error || name_ != "write") {
    body_.text = text_of(result.content);
    body_.kind = Body::Kind::Output;
  }
}

void ToolCard::finish(const BashExecution& run) {
  const int code = run.exit_code.value_or(0);
  state_ = run.cancelled || code != 0 ? State::Failed : State::Succeeded;
  body_.text = run.output.empty() || run.output.ends_with('\n') ? run.output : run.output + '\n';
  if (run.truncated) body_.text += fmt::format("(all of it is in {})\n", run.full_output_path);
  if (state_ == State::Failed) body_.text += run.cancelled ? "(stopped)" : fmt::format("(exit code {})", code);
}

bool ToolCard::is_finished() const {
  const auto is_awaited = [](const RenditionPtr& rendition) { return rendition && rendition->is_awaited; };
  return state_ != State::Running && !is_awaited(call_rendition_) && !is_awaited(result_rendition_);
}

Lines ToolCard::rows(Look look) const {
  const Line marker = state_ == State::Running  ? Line("○ ", kMuted)
                      : state_ == State::Failed ? Line("✗ ", {Ink::Error})
                                                : Line("● ", {Ink::Success});
  const Look inside{look.width - 2, look.expanded};
  Lines rows = hang(head_rows(inside), marker, Line("  "));
  append(rows, hang(body_rows(inside), Line("│ ", kBorder), Line("│ ", kBorder)));
  return rows;
}

Lines ToolCard::head_rows(Look look) const {
  if (const StyledLines* lines = lines_of(call_rendition_, look)) return from_styled(*lines, look.width);
  Lines lines{Line(name_, kBold)};
  for (const std::string_view line : lines_of(subject_)) {
    const bool is_first = line.data() == subject_.data();
    if (is_first) {
      lines.back().add(" ").add(line);
    } else {
      lines.emplace_back(line);
    }
  }
  if (duration_ && *duration_ >= std::chrono::seconds(1))
    lines.back().add(" (" + short_duration(*duration_) + ')', kMuted);

  Lines rows;
  for (const Line& line : lines) append(rows, wrap(line, look.width));
  if (!look.expanded && std::ssize(rows) > kFoldedHeadRows) {
    rows.resize(kFoldedHeadRows);
    rows.back() = clip(rows.back().add(" …", kMuted), look.width);
  }
  return rows;
}

Lines ToolCard::body_rows(Look look) const {
  if (const StyledLines* lines = lines_of(result_rendition_, look)) return from_styled(*lines, look.width);
  const std::vector<std::string_view> lines = lines_of(body_.text);
  const std::size_t shown = look.expanded ? lines.size() : std::min(lines.size(), body_.folded_lines);
  const std::size_t first = body_.keeps_tail ? lines.size() - shown : 0;

  Lines rows;
  Highlighter highlighter(language_);
  for (std::size_t index = first; index < first + shown; ++index) {
    const Line line = body_.kind == Body::Kind::Diff   ? diff_line(lines[index])
                      : body_.kind == Body::Kind::Code ? highlighter.next_line(Line(lines[index]).text())
                                                       : Line(lines[index], kMuted);
    constexpr int kFoldedRowsPerLine = 4;
    const Line part = look.expanded ? line : clip(line, look.width * kFoldedRowsPerLine);
    const std::size_t margin = body_.kind == Body::Kind::Diff ? diff_margin(part.text()) : 0;
    append(rows, wrap_behind(part, margin, look.width,
                             body_.kind == Body::Kind::Output ? Breaks::BetweenWords : Breaks::Anywhere));
  }
  if (shown > 0 && shown < lines.size()) {
    const Line note("… " + plural(lines.size() - shown, body_.keeps_tail ? "earlier line" : "more line") + " (Ctrl+O)",
                    kBorder);
    rows.insert(body_.keeps_tail ? rows.begin() : rows.end(), clip(note, look.width));
  }
  return rows;
}

}  // namespace piso::terminal
