#include "config/catalog.hpp"

#include <map>
#include <utility>

#include <simdjson.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "config/embedded.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxStoreBytes = 32 << 20;

/// scripts/update-catalog writes one model on a line, with its id first.
Json compiled_models(const std::string& provider, std::string_view only) {
  const std::string_view list = embedded_file(provider + ".json");
  if (only.empty()) return parse_json(list);
  const std::size_t start = list.find("\n{\"id\":" + dump_json(only) + ',');
  if (start == std::string_view::npos) return Json::array();
  const std::size_t end = list.rfind('}', list.find('\n', start + 1));
  return Json::array({parse_json(list.substr(start, end + 1 - start))});
}

bool is_chat_model(const Json& entry) {
  return string_field(entry, "type", "chat") == "chat" && integer_field(entry, "contextWindow") > 0 &&
         integer_field(entry, "maxTokens") > 0;
}

}  // namespace

struct Catalog::Store {
  simdjson::dom::parser parser;
  std::map<std::string, simdjson::dom::array> newer_lists;  ///< By provider. They point into the parser.
};

Catalog::Catalog(Path store_file) : store_file_(std::move(store_file)) {}
Catalog::~Catalog() = default;

Json Catalog::models(const std::string& provider, std::string_view only, bool one_endpoint) {
  if (!store_) read_store();
  Json entries = compiled_models(provider, only);
  const auto newer = store_->newer_lists.find(provider);
  if (newer == store_->newer_lists.end()) return entries;
  for (const simdjson::dom::element model : newer->second) {
    std::string_view id;
    if (model["id"].get(id) != simdjson::SUCCESS || (!only.empty() && id != only)) continue;
    Json entry = parse_json(simdjson::minify(model));
    if (one_endpoint) {
      entry.erase("api");
      entry.erase("baseUrl");
    }
    if (is_chat_model(entry)) entries.push_back(std::move(entry));
  }
  return entries;
}

void Catalog::read_store() {
  store_ = std::make_unique<Store>();
  try {
    const std::string text(without_bom(read_file_if_exists(store_file_, kMaxStoreBytes).value_or("")));
    if (trim(text).empty()) return;
    simdjson::dom::object providers;
    if (const auto error = store_->parser.parse(text).get(providers); error != simdjson::SUCCESS) {
      throw Error("{}: {}", store_file_.native(), simdjson::error_message(error));
    }
    const double compiled_at = number_field(parse_json(embedded_file("source.json")), "generatedAt");
    for (const simdjson::dom::key_value_pair provider : providers) {
      double modified_at = 0;
      simdjson::dom::array list;
      if (provider.value["lastModified"].get(modified_at) == simdjson::SUCCESS && modified_at > compiled_at &&
          provider.value["models"].get(list) == simdjson::SUCCESS) {
        store_->newer_lists.emplace(provider.key, list);
      }
    }
  } catch (const Error& error) {
    fault_ = fmt::format("the model lists that pi has fetched are not used: {}", error.what());
  }
}

}  // namespace piso
