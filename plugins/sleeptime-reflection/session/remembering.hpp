// Changes to memory during a session: those that the agent asks for, and those that the user's own words ask for.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "admission/admit.hpp"
#include "memory/store.hpp"

namespace sleeptime {

/// The arguments of the tool `remember`.
struct RememberCall {
  std::string file;
  std::string text;      ///< Empty if a line is only to be removed.
  std::string replaces;  ///< The text of a line of memory, or empty.
};

/// Whether a prompt has a sentence such as "Remember that ...", whoever wrote it.
bool asks_to_remember(std::string_view prompt);

class Remembering {
 public:
  /// `conversation` is the session's key. `on_commit` is called when memory has changed.
  Remembering(Host host, Agent agent, const Settings& settings, std::string conversation, Project project,
              std::function<void()> on_commit);

  /// Carries out the call if it is allowed. Returns what was done, or why nothing was, for the agent and the user.
  std::string remember(const RememberCall& call) const;
  /// Stores each "Remember that ..." that was said since then and is not in memory yet. It asks no model.
  std::string store_requests(std::int64_t since_ms) const;

 private:
  using Edit = std::function<Admitted(Tree&, const RecentHistory&)>;

  std::string remember_unchecked(const RememberCall& call) const;
  std::string add_on_users_word(const RememberCall& call, const std::vector<Statement>& statements) const;
  std::string remove_on_users_word(const RememberCall& call, const std::vector<Statement>& statements) const;
  std::string suggest(const RememberCall& call, bool is_wanted) const;
  std::string drop(const std::string& text, const std::string& reason) const;
  std::string commit(std::int64_t since_ms, const Edit& edit) const;

  std::vector<PayloadMessage> recent_messages() const;
  Tree current_tree() const;
  Questioner questioner() const;

  Host host_;
  Agent agent_;
  const Settings& settings_;
  std::string conversation_;
  Project project_;
  std::function<void()> on_commit_;
};

}  // namespace sleeptime
