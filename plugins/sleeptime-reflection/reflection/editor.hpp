#pragma once

#include <cstdint>
#include <string>

#include "reflection/backlog.hpp"
#include "reflection/editor_tools.hpp"
#include "reflection/meter.hpp"

namespace sleeptime {

/// The lines between these two in the editor's first message are the payload.
inline constexpr std::string_view kPayloadOpen = "<conversation>\n";
inline constexpr std::string_view kPayloadClose = "\n</conversation>\n";

/// The sub-agent that reads conversation and edits the worktree with tools.
class Editor {
 public:
  struct Task {
    const std::vector<PayloadMessage>& messages;
    Path payload_file;
    Path log_folder;
    bool consolidates = false;
    Strings withdrawn{};  ///< Sentences of the messages that the user has since taken out of memory.
  };

  explicit Editor(const ReflectionContext& context) : context_(context) {}

  /// What every request costs before any payload.
  std::int64_t overhead_tokens() const;
  /// How large a payload leaves the model room to work. Throws if memory alone fills its window.
  std::int64_t payload_tokens() const;

  /// Throws, with the cause, unless there is evidence that the work was done.
  EditorReport run(const Task& task, Meter& meter) const;

 private:
  std::string system_prompt(const Strings& project_folders, bool consolidates) const;
  std::string fitting_system_prompt(const Task& task) const;
  std::string first_message(const Task& task) const;
  std::int64_t reply_tokens() const;

  const ReflectionContext& context_;
};

}  // namespace sleeptime
