// Decides which statements will still hold in another task. A large model is asked about them all. A small one is slow
// and takes most orders for rules, so it is asked only where the wording leaves the answer open. Where its answer
// then goes against the wording, a second question decides.
#pragma once

#include <string_view>
#include <vector>

#include "admission/questions.hpp"
#include "admission/statement.hpp"

namespace sleeptime {

/// One kind for each statement. `instruction` is that of `piso reflect --instruction`, or empty.
std::vector<SentenceKind> sort_statements(const Questioner& questioner, const std::vector<Statement>& statements,
                                          std::string_view instruction);

}  // namespace sleeptime
