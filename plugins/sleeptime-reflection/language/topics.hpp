// What a sentence speaks of, as far as its words show. English and Chinese.
#pragma once

#include <string>
#include <string_view>

namespace sleeptime {

bool names_this_project(std::string_view sentence);
bool names_all_projects(std::string_view sentence);
bool speaks_of_the_user(std::string_view sentence);
bool speaks_of_replies(std::string_view sentence);
bool speaks_of_conventions(std::string_view sentence);
/// Whether it speaks of how software is made.
bool names_a_practice(std::string_view sentence);
/// Whether it has a name such as a path, a host, a version or a quoted word.
bool names_a_value(std::string_view sentence);
bool is_number(const std::string& stem);

}  // namespace sleeptime
