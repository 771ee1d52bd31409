// The prompts of the conversation, and the record that was taken before each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <piso/session.hpp>

#include "store/objects.hpp"

namespace rewinding {

struct Prompt {
  std::string entry_id;
  std::string text;
  std::optional<ObjectId> files{};
};

/// Whether a message is one that the user sent, and not a plugin.
bool is_prompt(const piso::sdk::Json& message);

/// Notes in the session that this record belongs to the last prompt.
void note_record(const piso::sdk::Session& session, const ObjectId& record);

/// Those of the current branch, the latest first.
std::vector<Prompt> prompts_of(const piso::sdk::Session& session);

}  // namespace rewinding
