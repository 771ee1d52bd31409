// What the agent found out by itself. Code words these lines from the commands alone, so nothing that a tool printed
// gets into them, and they only ever wait for review.
#pragma once

#include <vector>

#include "admission/proposal.hpp"

namespace sleeptime {

/// Commands that failed and then worked in another form, where the model thinks that this will be needed again.
std::vector<Suggestion> suggest_workarounds(const Questioner& questioner, const Agent& agent,
                                            const std::vector<PayloadMessage>& messages);

}  // namespace sleeptime
