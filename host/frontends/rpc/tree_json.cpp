#include "frontends/rpc/tree_json.hpp"

#include <span>
#include <string_view>
#include <unordered_map>

#include "base/json.hpp"

namespace piso::rpc {
namespace {

/// The fields that each labelled entry's node gets, with a comma after them.
std::unordered_map<std::string, std::string> label_fields(const std::vector<Entry>& entries) {
  std::unordered_map<std::string, std::string> fields;
  for (const Entry& entry : entries) {
    if (entry.type != "label") continue;
    const Json json = from_raw(entry.json);
    const std::string label = string_field(json, "label");
    fields[string_field(json, "targetId")] =
        label.empty()
            ? ""
            : fmt::format(R"("label":{},"labelTimestamp":{},)", dump_json(label), dump_json(field(json, "timestamp")));
  }
  return fields;
}

}  // namespace

std::string tree_json(const std::vector<Entry>& entries) {
  auto labels = label_fields(entries);
  std::unordered_map<std::string_view, std::vector<const Entry*>> children;
  for (const Entry& entry : entries) children[entry.parent_id].push_back(&entry);

  std::string json = "[";
  std::vector<std::span<const Entry* const>> unwritten{children[""]};  // Of each list that is open.
  while (!unwritten.empty()) {
    if (unwritten.back().empty()) {
      unwritten.pop_back();
      json += unwritten.empty() ? "]" : "]}";
      continue;
    }
    const Entry& entry = *unwritten.back().front();
    unwritten.back() = unwritten.back().subspan(1);
    if (json.back() != '[') json += ',';
    json += fmt::format(R"({{"entry":{},{}"children":[)", entry.json.text, labels[entry.id]);
    unwritten.emplace_back(children[entry.id]);
  }
  return json;
}

}  // namespace piso::rpc
