#include "agent/dropped.hpp"

#include <functional>

#include "support/secrets.hpp"
#include "support/text.hpp"

namespace sleeptime {
namespace {

constexpr std::size_t kMostDroppedKept = 300;

void update_dropped(const Agent& agent, const std::function<void(std::vector<Dropped>&)>& change) {
  const FileLock lock = FileLock::acquire(agent / "dropped.lock");
  std::vector<Dropped> all = read_dropped(agent);
  change(all);
  std::vector<Json> records;
  for (std::size_t index = all.size() - std::min(all.size(), kMostDroppedKept); index < all.size(); ++index) {
    records.push_back({{"text", all[index].text}, {"reason", all[index].reason}, {"saidAt", all[index].said_ms}});
  }
  write_record(agent / "dropped.json", records, Durability::Crash);
}

}  // namespace

std::vector<Dropped> read_dropped(const Agent& agent) {
  std::vector<Dropped> all;
  for (const Json& record : read_record(agent / "dropped.json").items()) {
    all.push_back({record["text"].string(), record["reason"].string(), record["saidAt"].integer()});
  }
  return all;
}

void record_dropped(const Agent& agent, const std::vector<Dropped>& dropped) {
  if (dropped.empty()) return;
  update_dropped(agent, [&](std::vector<Dropped>& all) {
    for (const auto& [text, reason, said_ms] : dropped) {
      all.push_back({one_line(redact_secrets(text), 300), one_line(redact_secrets(reason), 300), said_ms});
    }
  });
}

void forget_dropped(const Agent& agent, std::string_view text) {
  update_dropped(agent, [&](std::vector<Dropped>& all) {
    std::erase_if(all,
                  [&](const Dropped& it) { return contains(to_lower(it.text + '\n' + it.reason), to_lower(text)); });
  });
}

}  // namespace sleeptime
