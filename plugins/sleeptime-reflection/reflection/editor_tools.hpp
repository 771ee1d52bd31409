// The editor's tools work on the worktree. A write that would break a rule of memory is undone at once and comes back
// as an error, so that the model can mend it. A change by bash cannot be undone, so the model is only told. `finish` is
// refused once if a result of the same reply still asks for something.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "reflection/worktree.hpp"

namespace sleeptime {

/// What an editor that finished its work reports.
struct EditorReport {
  std::string summary;
  std::map<std::string, std::string> sources;  ///< Message ids, by the line that `remember` added.
};

/// The tools of one editor, and the evidence that they gather of its work.
class EditorTools {
 public:
  EditorTools(Host host, const Worktree& worktree) : host_(host), worktree_(worktree) {}

  /// Gives the sub-agent its tools. This object must outlive the sub-agent's run.
  void add_to(piso::sdk::SubAgent& editor, bool with_shell);
  /// Throws, with the cause, unless the editor has called `finish` and done what it claimed there.
  EditorReport report(std::string_view last_words) const;

 private:
  using ToolOutput = piso::sdk::ToolOutput;

  piso::sdk::Tool validated_builtin(std::string_view builtin, const piso::sdk::ToolScope& scope);
  ToolOutput remember(const Json& arguments);
  ToolOutput finish(const Json& arguments);
  /// Runs a tool that writes, and notes for `finish` how it went.
  ToolOutput record_write(const std::function<ToolOutput()>& write);

  Host host_;
  const Worktree& worktree_;
  EditorReport report_;
  std::optional<bool> claims_change_;  ///< No value until `finish` is called.
  std::string step_before_finish_;     ///< What the results of the reply under way ask for, if anything.
  bool has_written_ = false;
  bool has_refused_finish_ = false;
};

}  // namespace sleeptime
