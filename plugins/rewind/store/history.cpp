#include "store/history.hpp"

#include <fmt/core.h>
#include <piso/json.hpp>

namespace rewinding {
namespace {

using piso::sdk::Json;

Json point_json(const Point& point) {
  return {{"files", point.files ? Json(to_hex(*point.files)) : Json()},
          {"session", point.session_id},
          {"entry", point.entry_id}};
}

Point point_from(const Json& json) {
  const auto files = json["files"].optional_string();
  return {files ? std::optional(id_from_hex(*files)) : std::nullopt, json["session"].string(), json["entry"].string()};
}

Json points_json(const std::vector<Point>& points) {
  std::vector<Json> items;
  std::ranges::transform(points, std::back_inserter(items), point_json);
  return items;
}

}  // namespace

History read_history(const Path& file) try {
  const Json json = Json::parse(read_file(file).value_or("{}"));
  History history{.estimated_bytes = static_cast<std::uint64_t>(json["estimatedBytes"].integer())};
  for (const auto& [id, time] : json["records"].members()) history.records[id_from_hex(id)] = time.integer();
  std::ranges::transform(json["beforeRewinds"].items(), std::back_inserter(history.before_rewinds), point_from);
  std::ranges::transform(json["beforeUndos"].items(), std::back_inserter(history.before_undos), point_from);
  if (json["unfinished"].is_object()) history.unfinished = point_from(json["unfinished"]);
  history.is_undo_unfinished = json["isUndoUnfinished"].boolean();
  return history;
} catch (const piso::sdk::Error& error) {
  throw piso::sdk::Error(
      fmt::format("{} is damaged ({}); delete it to start recording afresh", file.native(), error.what()));
}

void write_history(const Path& file, const Path& project, const History& history) {
  std::vector<Json::Member> records;
  for (const auto& [id, time] : history.records) records.push_back({to_hex(id), time});
  const Json json{{"project", project.native()},
                  {"records", Json::object(records)},
                  {"estimatedBytes", history.estimated_bytes},
                  {"beforeRewinds", points_json(history.before_rewinds)},
                  {"beforeUndos", points_json(history.before_undos)},
                  {"isUndoUnfinished", history.is_undo_unfinished},
                  {"unfinished", history.unfinished ? point_json(*history.unfinished) : Json()}};
  replace_file(file, json.dump() + '\n', 0600);
}

}  // namespace rewinding
