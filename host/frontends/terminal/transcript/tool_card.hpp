#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "core/message.hpp"
#include "frontends/terminal/transcript/item.hpp"

namespace piso::terminal {

/// A tool call, or a command of the user's, with its output.
class ToolCard final : public Item {
 public:
  ToolCard(const ToolCall& call, RenditionPtr rendition);
  /// For `!command`.
  static std::shared_ptr<ToolCard> of_user(const std::string& command, bool is_private);
  /// For a call of which only the start of the arguments has come. It shows the end of the text for a file.
  static ToolCard of_draft(const std::string& tool, std::string_view partial_arguments);

  void show_progress(const ToolResult& partial);
  void add_output(std::string_view text);
  void finish(const ToolResult& result, std::optional<Millis> duration, RenditionPtr rendition);
  void finish(const BashExecution& run);

  Lines rows(Look look) const override;
  bool is_finished() const override;

 private:
  enum class State { Running, Succeeded, Failed };

  /// What is shown under the head.
  struct Body {
    enum class Kind { Output, Code, Diff };

    std::string text;
    Kind kind = Kind::Output;
    std::size_t folded_lines = 8;
    bool keeps_tail = false;
  };

  Lines head_rows(Look look) const;
  Lines body_rows(Look look) const;

  std::string name_;
  std::string subject_;
  std::string language_;
  Body body_;
  State state_ = State::Running;
  std::optional<Millis> duration_;
  RenditionPtr call_rendition_;
  RenditionPtr result_rendition_;
};

/// A `write` or an `edit` while the model is still sending it. It vanishes when the reply ends, and the card follows.
class DraftItem final : public Item {
 public:
  explicit DraftItem(std::string tool) : tool_(std::move(tool)) {}

  void add(std::string_view arguments) { arguments_ += arguments; }
  void finish() {
    is_finished_ = true;
    arguments_ = std::string();
  }

  Lines rows(Look look) const override {
    return is_finished_ ? Lines() : ToolCard::of_draft(tool_, arguments_).rows(look);
  }
  bool is_finished() const override { return is_finished_; }

 private:
  std::string tool_;
  std::string arguments_;
  bool is_finished_ = false;
};

}  // namespace piso::terminal
