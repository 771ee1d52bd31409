// What the wording of a sentence shows for certain, so that no model needs to be asked. English and Chinese.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sleeptime {

/// What follows "Remember that", if the sentence is such a request.
std::optional<std::string> what_to_remember(std::string_view sentence);
/// Whether it asks in any way for something to be remembered, as "please keep that in mind" does.
bool mentions_remembering(std::string_view sentence);
/// Whether it takes something back, as "forget the rule on tabs" does.
bool takes_back(std::string_view sentence);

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
/// Whether it says "from now on" or the like.
bool reaches_into_the_future(std::string_view sentence);
/// Whether it names the team, the project or the user's taste, as "we never do that" and "I prefer tabs" do.
bool says_whose_rule_it_is(std::string_view sentence);
/// Whether it speaks of a practice and of every case of it, as "sign all commits" does.
bool is_worded_as_coding_rule(std::string_view sentence);
bool speaks_of_conventions(std::string_view sentence);
/// Whether it only approves or thanks, as "lgtm" does.
bool is_acknowledgement(std::string_view sentence);
/// Whether it sets itself against something earlier, as "instead" and "we have moved" do.
bool corrects_something(std::string_view sentence);

/// Whether it does so, or at least says that something holds as of now.
bool announces_a_change(std::string_view sentence);
/// Whether it asks, with or without a question mark, and is no polite order.
bool is_question(std::string_view sentence);
/// Whether it leans on what was said before it, as "always do that" does.
bool refers_back(std::string_view sentence);
/// The same, but not on the strength of an "it" or "that" alone, which often stands for a word of the sentence itself.
bool clearly_refers_back(std::string_view sentence);

bool names_this_project(std::string_view sentence);
bool names_all_projects(std::string_view sentence);
bool speaks_of_the_user(std::string_view sentence);
bool speaks_of_replies(std::string_view sentence);

/// Without the "also", "btw" and the like at its start.
std::string_view without_openers(std::string_view sentence);

/// Also without a "from now on" or "I want you to" at its start, which every line of memory implies.
std::string_view without_framing(std::string_view sentence);

/// The halves of a sentence that joins two rules with "and", so that each can be replaced alone. Otherwise the
/// sentence.
std::vector<std::string> separate_rules(std::string_view sentence);

/// "Add a flag, and we use pnpm here, redo it" without its first and last part.
std::string without_orders(std::string_view sentence);

/// With the local date of `said_ms` in the place of "today".
std::string with_date(std::string_view line, std::int64_t said_ms);

}  // namespace sleeptime
