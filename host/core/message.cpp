#include "core/message.hpp"

#include <fmt/core.h>

#include "base/clock.hpp"
#include "base/utility.hpp"

namespace piso {
namespace {

std::string describe_execution(const BashExecution& run) {
  std::string text = fmt::format("I ran this command myself:\n$ {}\n{}", run.command,
                                 run.output.empty() ? "(it printed nothing)" : run.output);
  if (run.cancelled) text += "\n(I stopped it before it ended.)";
  if (!run.cancelled && run.exit_code.value_or(0) != 0) text += fmt::format("\n(Exit code {}.)", *run.exit_code);
  if (!run.full_output_path.empty()) text += fmt::format("\n(Shortened; all of it is in {}.)", run.full_output_path);
  return text;
}

Content framed_summary(std::string_view introduction, std::string_view summary) {
  return {Text{fmt::format("{}\n\n<summary>\n{}\n</summary>", introduction, summary)}};
}

}  // namespace

Usage& Usage::operator+=(const Usage& other) {
  input += other.input;
  output += other.output;
  cache_read += other.cache_read;
  cache_write += other.cache_write;
  cost.input += other.cost.input;
  cost.output += other.cost.output;
  cost.cache_read += other.cost.cache_read;
  cost.cache_write += other.cost.cache_write;
  return *this;
}

ToolResult ToolResult::text(std::string text) { return {.content = {Text{std::move(text)}}}; }

ToolResult ToolResult::error(std::string text) { return {.content = {Text{std::move(text)}}, .is_error = true}; }

MessagePtr make_message(Message::Body body) {
  return std::make_shared<const Message>(Message{std::move(body), now_ms()});
}

MessagePtr make_user_message(std::string text, const std::vector<Image>& images) {
  UserMessage message{.content = {Text{std::move(text)}}};
  message.content.insert(message.content.end(), images.begin(), images.end());
  return make_message(std::move(message));
}

std::string text_of(const Content& content) {
  std::string joined;
  for (const Block& block : content) {
    const auto* text = std::get_if<Text>(&block);
    if (text == nullptr || text->text.empty()) continue;
    if (!joined.empty()) joined += '\n';
    joined += text->text;
  }
  return joined;
}

std::string text_of(const Message& message) {
  if (const auto* reply = message.as<AssistantMessage>()) return text_of(reply->content);
  if (const auto* answer = message.as<ToolResultMessage>()) return text_of(answer->result.content);
  return text_of(user_content_of(message));
}

MarkedText marked_text_of(const UserMessage& message) {
  const std::string text = text_of(message.content);
  return message.plugin.empty() ? MarkedText(text, message.inserted) : MarkedText(text, Origin::Plugin);
}

std::vector<const ToolCall*> tool_calls_of(const AssistantMessage& message) {
  std::vector<const ToolCall*> calls;
  for (const Block& block : message.content) {
    if (const auto* call = std::get_if<ToolCall>(&block)) calls.push_back(call);
  }
  return calls;
}

Content user_content_of(const Message& message) {
  return std::visit(
      Overloaded{
          [](const UserMessage& user) { return user.content; },
          [](const CustomMessage& custom) { return custom.content; },
          [](const BashExecution& run) {
            return run.exclude_from_context ? Content{} : Content{Text{describe_execution(run)}};
          },
          [](const BranchSummary& branch) {
            return framed_summary("We tried another path from this point and came back. In short:", branch.summary);
          },
          [](const CompactionSummary& compaction) {
            return framed_summary("The earlier part of our conversation has been replaced by this summary.",
                                  compaction.summary);
          },
          [](const auto&) { return Content{}; },
      },
      message.body);
}

}  // namespace piso
