#include "prompts.hpp"

#include <algorithm>

namespace rewinding {
namespace {

constexpr std::string_view kRecordEntry = "rewind-record";

}  // namespace

bool is_prompt(const piso::sdk::Json& message) { return message["role"] == "user" && !message.contains("plugin"); }

void note_record(const piso::sdk::Session& session, const ObjectId& record) {
  session.append_entry(kRecordEntry, {{"files", to_hex(record)}});
}

std::vector<Prompt> prompts_of(const piso::sdk::Session& session) {
  std::vector<Prompt> prompts;
  for (const piso::sdk::Json& entry : session.branch()) {
    if (is_prompt(entry["message"])) {
      prompts.push_back({entry["id"].string(), piso::sdk::text_of(entry["message"]["content"])});
    } else if (entry["customType"].string() == kRecordEntry && !prompts.empty()) {
      prompts.back().files = id_from_hex(entry["data"]["files"].string());
    }
  }
  std::ranges::reverse(prompts);
  return prompts;
}

}  // namespace rewinding
