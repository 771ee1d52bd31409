#pragma once

#include <string>
#include <vector>

#include "agent/dropped.hpp"
#include "agent/project.hpp"
#include "memory/sources.hpp"
#include "reflection/payload_message.hpp"

namespace sleeptime {

/// A sentence that the user typed. Every line that enters memory unasked rests on one.
struct Statement {
  std::string text;
  std::string earlier;  ///< The sentence that the user typed before it, which may say what an "it" stands for.
  std::string reply;    ///< How the assistant's reply before it ended. That is context, and never a source.
  Source source;
  Project project;

  /// For a question to the model: with its context, if it cannot be understood alone.
  std::string with_context() const;
  Dropped dropped(std::string reason) const { return {text, std::move(reason), source.said_ms}; }
};

/// In the order in which they were said. Quoted sentences that sound like a rule are added to `dropped`.
std::vector<Statement> statements_in(const Agent& agent, const std::vector<PayloadMessage>& messages,
                                     std::vector<Dropped>& dropped);

}  // namespace sleeptime
