#pragma once

#include <string>

#include "agent/conversations.hpp"

namespace sleeptime {

/// The newest messages of the user and the agent that have all the words, as text; empty if there are none.
/// It first brings the index up to date. That is only a cache: if it is missing or damaged, it is built again.
std::string search_conversations(const Host& host, const Agent& agent, const Strings& words,
                                 const std::string& except_conversation = {});

}  // namespace sleeptime
