// From the user's sentences to lines that may enter memory. The model says which sentences last and words them as
// lines. Code then checks each line against its sentence, and takes the user's own words where the line departs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "admission/questions.hpp"
#include "admission/statement.hpp"

namespace sleeptime {

/// A line that rests on a statement and will hold in another task.
struct Proposal {
  Statement statement;
  std::string text;  ///< Empty if the statement only takes something back.
  Scope scope = Scope::Project;
  Strings repeats{};   ///< The texts of the lines that say it already.
  Strings replaces{};  ///< The texts of the lines that it outdates.

  /// The text that is compared with the lines of memory.
  const std::string& claim() const { return text.empty() ? statement.text : text; }
};

/// A line that looks useful but has no source in the user's words. It can only wait for review.
struct Suggestion {
  std::string text;
  Project project;
  std::string reason;  ///< It completes "It waits because ...".
  std::int64_t said_ms = 0;
};

struct Proposals {
  std::vector<Proposal> sourced;
  std::vector<Suggestion> unsourced;
  std::vector<Dropped> dropped;
};

/// Returns the line that a statement such as "Remember that ..." asks for, or no value for any other statement. It asks
/// no model.
std::optional<Proposal> requested_line(const Statement& statement);

/// Sorts the statements and words the lasting ones as lines. The model is not asked if none of them can be lasting.
Proposals propose(const Questioner& questioner, const std::vector<Statement>& statements, std::string_view instruction);

/// `line` if it rests on the statement, and otherwise the part of the statement that it is about, as the user typed it.
std::string wording_for(std::string_view line, const Statement& statement);

/// The scope that the statement's own words give, or else `proposed`.
Scope scope_of(const Statement& statement, Scope proposed);

}  // namespace sleeptime
