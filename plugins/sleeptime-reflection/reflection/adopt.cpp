#include "reflection/adopt.hpp"

#include "agent/conversations.hpp"
#include "agent/project.hpp"

namespace sleeptime {

std::string adopt_past(const Host& host, const Agent& agent, const Path& file) {
  const piso::sdk::SessionSlice first = host.session().read(file.native(), 0, 1);
  if (first.items.empty()) fail("{} is no session, or an empty one", file.string());
  const Conversations conversations(agent);
  Conversation past = conversations.for_session(first.header["id"].string(), file);
  if (past.start > 0U && conversations.has_record(past.key)) {
    past.key += "-past";
    past.end = *past.start;
  }
  past.start = 0;
  if (!conversations.has_record(past.key)) {
    past.projects = {{0, find_project(agent, first.header["cwd"].string()).key}};
    conversations.save(past);
  }
  return past.key;
}

}  // namespace sleeptime
