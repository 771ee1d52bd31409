// Whether the wording of a sentence suggests that it will hold beyond the task at hand. English and Chinese.
#pragma once

#include <string_view>

namespace sleeptime {

/// Whether it says "from now on" or the like.
bool reaches_into_the_future(std::string_view sentence);
/// Whether it has a word such as "always" or "from now on". That proves nothing, as in "it always crashes".
bool sounds_lasting(std::string_view sentence);
/// Whether it limits itself to the task at hand, as "for now" and "on line 40" do.
bool is_for_now(std::string_view sentence);
/// Whether it has a word that is seldom used of one task, such as "never" or "stop doing".
bool states_a_habit(std::string_view sentence);
/// Whether it is about one thing and nothing in general, as "add a flag" and "no, 12" are.
bool names_one_piece_of_work(std::string_view sentence);
/// Whether it begins as a comment, a promise or a courtesy does, and names no habit or value.
bool is_worded_as_remark(std::string_view sentence);
/// Whether anything in it hints at a rule or a lasting fact: its reach, its form, a name, or a subject such as commits.
bool hints_at_lasting(std::string_view sentence);
/// Whether it names the team, the project or the user's taste, as "we never do that" and "I prefer tabs" do.
bool says_whose_rule_it_is(std::string_view sentence);
/// Whether it speaks of a practice and of every case of it, as "sign all commits" does.
bool is_worded_as_coding_rule(std::string_view sentence);

}  // namespace sleeptime
