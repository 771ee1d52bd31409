// Changes that wait for the user's review. Each is a commit that main does not have, under a ref of its own.
#pragma once

#include <string>
#include <vector>

#include "memory/bullets.hpp"
#include "memory/store.hpp"

namespace sleeptime {

struct HeldChange {
  std::string ref;
  Commit commit;
};

/// Oldest first.
std::vector<HeldChange> held_changes(const Repository& repository);

/// The line of a held commit's message that says why it waits. `reason` completes "It waits because ...".
inline std::string held_trailer(std::string_view reason) { return fmt::format("Held-Because: {}\n", reason); }

/// Merges it into main. Throws a Conflict, and then it stays held.
void accept(MemoryWriter& memory, const HeldChange& held);
/// Drops it, and records on main that earlier words shall not bring its lines back.
void reject(MemoryWriter& memory, const HeldChange& held);

/// Whether a change that removes lines is waiting, or was rejected in the last week. A second one would collide with
/// the first, or ask the user again what they have just answered.
bool is_consolidation_pending(const Repository& repository);

/// Whether a line like `text` waits for review.
bool is_held(const Repository& repository, std::string_view text);
/// Why no line like `text` should be held now, if there is a reason: one waits already, or too many others do.
std::optional<std::string> find_reason_not_to_hold(const Repository& repository, std::string_view text);

}  // namespace sleeptime
