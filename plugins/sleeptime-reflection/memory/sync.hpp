// Sharing a memory through a git remote. This runs `git`, which knows the user's credential helpers and ssh config.
#pragma once

#include <string>

#include "agent/agent.hpp"

namespace sleeptime {

/// Returns an empty text if memory has no remote.
std::string remote_url(const Agent& agent);
/// An empty URL removes the remote.
void set_remote(const Agent& agent, const std::string& url);

/// Fetches, merges and pushes, never by force. Returns what happened. A failure is also kept in the agent's status.
std::string sync_memory(const Host& host, const Agent& agent);

}  // namespace sleeptime
