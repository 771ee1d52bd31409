#pragma once

#include <string>
#include <vector>

#include "admission/questioner.hpp"

namespace sleeptime {

/// The questions of one reflection and their answers, as a session file that piso can open or export.
class QuestionLog {
 public:
  QuestionLog(const Agent& agent, Path folder);

  /// Writes the files anew.
  void add(const AnsweredRequest& answered);

 private:
  void add_message(const Json& message);

  std::string name_;
  Path folder_;
  Strings system_prompts_;
  Strings lines_;
};

}  // namespace sleeptime
