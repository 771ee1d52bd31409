// What the user does with a sentence, as far as its words show: ask, approve, correct or point back. English and
// Chinese.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sleeptime {

/// What follows "Remember that", if the sentence is such a request.
std::optional<std::string> what_to_remember(std::string_view sentence);
/// Whether it asks in any way for something to be remembered, as "please keep that in mind" does.
bool mentions_remembering(std::string_view sentence);
/// Whether it takes something back, as "forget the rule on tabs" does.
bool takes_back(std::string_view sentence);
/// Whether it only approves or thanks, as "lgtm" does.
bool is_acknowledgement(std::string_view sentence);
/// Whether it sets itself against something earlier, as "instead" and "we have moved" do.
bool corrects_something(std::string_view sentence);
/// Whether it corrects something, or at least says that something holds as of now.
bool announces_a_change(std::string_view sentence);
/// Whether it asks, with or without a question mark, and is no polite order.
bool is_question(std::string_view sentence);
/// As refers_back(), but not on the strength of an "it" or "that" alone, which often stands for a word of the sentence
/// itself.
bool clearly_refers_back(std::string_view sentence);
/// Whether it leans on what was said before it, as "always do that" does.
bool refers_back(std::string_view sentence);

}  // namespace sleeptime
