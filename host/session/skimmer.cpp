#include "session/skimmer.hpp"

#include <algorithm>
#include <new>
#include <string>

#include <simdjson.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "session/session_stats.hpp"

namespace piso {
namespace {

/// A value that may be absent; looking inside an absent one gives another.
using Skimmed = simdjson::simdjson_result<simdjson::dom::element>;

std::string_view text_at(const Skimmed& object, const char* key) {
  std::string_view text;
  return object[key].get(text) == simdjson::SUCCESS ? text : std::string_view();
}

double number_at(const Skimmed& object, const char* key) {
  constexpr double kLargest = 1e11;  // Keeps the sums of any file in range.
  double number = 0;
  return object[key].get(number) == simdjson::SUCCESS ? std::clamp(number, 0.0, kLargest) : 0;
}

void add_usage(SessionStats& stats, const Skimmed& holder) {
  const Skimmed counts = holder["usage"];
  const Skimmed cost = counts["cost"];
  const auto count = [&](const char* key) { return static_cast<std::int64_t>(number_at(counts, key)); };
  const Usage usage{count("input"), count("output"), count("cacheRead"), count("cacheWrite"),
                    Cost{number_at(cost, "input"), number_at(cost, "output"), number_at(cost, "cacheRead"),
                         number_at(cost, "cacheWrite")}};
  if (usage.total() == 0 && usage.cost.total() == 0) return;
  const std::string_view model = text_at(holder, "model");
  stats.usage += usage;
  stats.usage_by_model[model.empty() ? "tools and summaries"
                                     : fmt::format("{}/{}", text_at(holder, "provider"), model)] += usage;
}

void add_message(SessionStats& stats, const Skimmed& message) {
  const std::string_view role = text_at(message, "role");
  ++stats.total_messages;
  if (role == "user") ++stats.user_messages;
  if (role == "toolResult") ++stats.tool_results;
  if (role == "assistant") ++stats.assistant_messages;
  add_usage(stats, message);
  simdjson::dom::array content;
  if (message["content"].get(content) != simdjson::SUCCESS) return;
  for (simdjson::dom::element block : content) {
    std::string_view type;
    if (block["type"].get(type) == simdjson::SUCCESS && type == "toolCall") ++stats.tool_calls;
  }
}

/// Takes `lead`, a string without escapes and its closing quote from the start of `rest`.
std::optional<std::string_view> take_string(std::string_view& rest, std::string_view lead) {
  if (!rest.starts_with(lead)) return std::nullopt;
  std::size_t end = lead.size();
  while (end < rest.size() && rest[end] >= ' ' && rest[end] <= '~' && rest[end] != '"' && rest[end] != '\\') ++end;
  if (end == rest.size() || rest[end] != '"') return std::nullopt;
  const std::string_view value = rest.substr(lead.size(), end - lead.size());
  rest.remove_prefix(end + 1);
  return value;
}

}  // namespace

Outline outline_from_prefix(std::string_view line) {
  constexpr std::string_view kNoParent = R"(,"parentId":null)";
  Outline outline{.json = line};
  outline.type = take_string(line, R"({"type":")").value_or("");
  outline.id = take_string(line, R"(,"id":")").value_or("");
  if (line.starts_with(kNoParent)) {
    line.remove_prefix(kNoParent.size());
    outline.parent_id = "";
  } else {
    outline.parent_id = take_string(line, R"(,"parentId":")");
  }
  take_string(line, R"(,"timestamp":")");
  outline.subtype = take_string(line, R"(,"message":{"role":")").value_or("");
  return outline;
}

class Skimmer::Parser {
 public:
  /// `line` becomes the mended text where it has bytes that are no UTF-8, or half a surrogate pair.
  Skimmed parse(std::string_view& line) {
    if (parser_.capacity() == 0 && parser_.allocate(1 << 12, kMaxOwnJsonDepth) != simdjson::SUCCESS) {
      throw std::bad_alloc();
    }
    if (!line.starts_with('{') || !line.ends_with('}')) return simdjson::TAPE_ERROR;
    Skimmed root = parser_.parse(line.data(), line.size());
    if (root.error() == simdjson::SUCCESS) return root;
    try {
      mended_ = dump_json(parse_json(sanitize_utf8(line), kMaxOwnJsonDepth));
    } catch (const Error&) {
      return root;
    }
    line = mended_;
    return parser_.parse(mended_);
  }

 private:
  simdjson::dom::parser parser_;
  std::string mended_;
};

Skimmer::Skimmer() : parser_(std::make_unique<Parser>()) {}
Skimmer::~Skimmer() = default;

std::optional<Outline> Skimmer::check(std::string_view line) {
  const Skimmed entry = parser_->parse(line);
  Outline outline{.json = line, .type = text_at(entry, "type"), .id = text_at(entry, "id")};
  if (outline.type.empty()) return std::nullopt;
  if (entry["parentId"].error() == simdjson::SUCCESS) outline.parent_id = text_at(entry, "parentId");
  outline.subtype = outline.type == "message" ? text_at(entry["message"], "role") : text_at(entry, "customType");
  return outline;
}

std::optional<Outline> Skimmer::skim(std::string_view line) {
  const Outline outline = outline_from_prefix(line);
  const bool usual = outline.type == "message" && !outline.id.empty() && outline.parent_id &&
                     !outline.subtype.empty() && line.ends_with("}}");
  return usual ? outline : check(line);
}

void Skimmer::add_to(SessionStats& stats, std::string_view line) {
  const Skimmed entry = parser_->parse(line);
  const std::string_view type = text_at(entry, "type");
  if (type == "message") add_message(stats, entry["message"]);
  if (type == "usage" || type == "compaction" || type == "branch_summary") add_usage(stats, entry);
}

}  // namespace piso
