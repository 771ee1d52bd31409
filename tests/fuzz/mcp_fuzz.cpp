// Any bytes as an MCP server's output: the same messages wherever the stream is cut, or a refusal.
#include "fuzz/fuzzing.hpp"
#include "mcp/oauth/discovery.hpp"
#include "mcp/protocol/framing.hpp"
#include "mcp/protocol/header_parameters.hpp"
#include "mcp/servers/schema.hpp"

namespace {

template <typename Reader>
void require_same_when_cut(std::string_view input) {
  Reader reader;
  std::vector<std::string> parts = reader.feed(input.substr(0, input.size() / 2));
  for (std::string& part : reader.feed(input.substr(input.size() / 2))) parts.push_back(std::move(part));
  require(parts == Reader().feed(input));
}

}  // namespace

FUZZ(input) {
  require_same_when_cut<mcp::LineSplitter>(input);
  require_same_when_cut<mcp::EventStream>(input);
  mcp::Challenge::parse(input);
  mcp::Json schema;
  try {
    mcp::parse_messages(input);
    schema = mcp::declarable_schema(mcp::Json::parse(input));
    mcp::header_parameters_of(schema);
  } catch (const mcp::sdk::Error&) {
    return;
  }
  require(mcp::Json::parse(schema.text())["properties"].is_object());
}
