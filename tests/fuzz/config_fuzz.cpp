// Any bytes as a config file, a schema, front matter, a plugin's file or a plugin's JSON: a value or an Error.
#include <piso/json.hpp>

#include "base/json.hpp"
#include "base/json_schema.hpp"
#include "config/front_matter.hpp"
#include "config/json_file.hpp"
#include "fuzz/fuzzing.hpp"
#include "plugins/boundary/elf_check.hpp"
#include "plugins/boundary/endpoint.hpp"

namespace {

template <typename Refusal, typename Attempt>
void accepts_or_refuses(Attempt attempt) try {
  attempt();
} catch (const Refusal&) {
  return;
}

}  // namespace

FUZZ(input) {
  using namespace piso;
  accepts_or_refuses<Error>([&] {
    Json value = parse_lenient_json(input);
    require(parse_json(dump_json(value)) == value);
    const Json schema = value;
    coerce_to_schema(schema, value);
    check_schema(schema, value);
  });
  accepts_or_refuses<Error>([&] { parse_markdown_document(input); });
  accepts_or_refuses<plugins::NotAPlugin>([&] { plugins::check_plugin_image(input); });
  accepts_or_refuses<sdk::Error>([&] { sdk::Json::parse(sdk::Json::parse(input).with("key", 1).pretty()).members(); });
  require(sdk::Json(input).string() == input);
}
