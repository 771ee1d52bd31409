#include "mcp/session/results.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <unistd.h>

#include "mcp/support/bytes.hpp"

namespace mcp {
namespace {

constexpr std::size_t kMaxTextBytes = 20 << 10;
constexpr std::size_t kMaxImageBase64Bytes = 5'000'000;

/// Saves the bytes in a temporary file. Returns the end of a sentence that says where they are, or why they are not.
std::string save_to_file(std::string_view bytes) {
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / "piso-mcp-XXXXXX";
  const int fd = no_folder ? -1 : mkstemp(path.data());
  if (fd < 0) return "could not be saved, since no temporary file can be made";
  ::close(fd);
  std::ofstream file(path, std::ios::binary);
  file << bytes << std::flush;
  return file ? "is in " + path : "could not be saved, since a temporary file cannot be written";
}

bool is_textual(const std::string& type) {
  return type.starts_with("text/") || type.ends_with("json") || type.ends_with("xml") || type.ends_with("yaml") ||
         type.ends_with("javascript");
}

/// Tells the type from the first bytes, since a provider refuses the whole request if the stated type is wrong. The
/// result is empty unless it is a type that providers take.
std::string_view image_type_of(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return "image/png";
  if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (bytes.starts_with("GIF8")) return "image/gif";
  return bytes.starts_with("RIFF") && bytes.find("WEBP") == 8 ? "image/webp" : "";
}

Json block_of_bytes(const Json& base64, const Json& mime_type) {
  const std::string type = shown(mime_type.string("application/octet-stream"));
  const std::optional<std::string> bytes = from_base64(base64.string());
  if (!bytes) {
    return sdk::text_block(fmt::format("[Content of the type {} is left out: it is not valid base64.]", type));
  }
  const std::string_view image_type = image_type_of(*bytes);
  if (!image_type.empty() && base64.text().size() <= kMaxImageBase64Bytes) {
    return {{"type", "image"}, {"data", to_base64(*bytes)}, {"mimeType", image_type}};
  }
  if (is_textual(type.substr(0, type.find(';')))) return sdk::text_block(sdk::sanitize_utf8(*bytes));
  return sdk::text_block(
      fmt::format("[Content of the type {}, {} bytes, {}]", type, bytes->size(), save_to_file(*bytes)));
}

Json block_for_model(const std::string& server, const Json& block) {
  const std::string type = block["type"].string();
  const Json resource = block["resource"];
  if (type == "text") return sdk::text_block(block["text"].string());
  if (type == "image" || type == "audio") return block_of_bytes(block["data"], block["mimeType"]);
  if (type == "resource" && resource.contains("blob")) return block_of_bytes(resource["blob"], resource["mimeType"]);
  if (type == "resource") return sdk::text_block(resource["text"].string());
  if (type != "resource_link") return sdk::text_block(fmt::format("[Content of the unknown kind {}]", shown(type)));
  return sdk::text_block(fmt::format("[A link to {} ({}). read_mcp_resource reads it from the server {}.]",
                                     block["uri"].string(), shown(block["name"].string()), server));
}

std::string cut_in_the_middle(const std::string& text) {
  const std::string_view head = sdk::utf8_head(text, kMaxTextBytes / 2);
  const std::string_view tail = sdk::utf8_tail(text, kMaxTextBytes / 2);
  return fmt::format("{}\n\n[{} bytes are left out here. The whole text {}]\n\n{}", head,
                     text.size() - head.size() - tail.size(), save_to_file(text), tail);
}

}  // namespace

Json content_for_model(const std::string& server, const std::vector<Json>& blocks) {
  std::vector<Json> content;
  for (const Json& block : blocks) content.push_back(block_for_model(server, block));
  std::erase(content, sdk::text_block(""));
  if (const std::string text = sdk::text_of(content); text.size() > kMaxTextBytes) {
    std::erase_if(content, [](const Json& block) { return block["type"] == "text"; });
    content.insert(content.begin(), sdk::text_block(cut_in_the_middle(text)));
  }
  return content;
}

sdk::ToolOutput tool_output_of(const std::string& server, const Json& result) {
  std::vector<Json> blocks = result["content"].items();
  const Json data = result["structuredContent"];
  if (blocks.empty() && !data.is_null()) blocks.push_back(sdk::text_block(data.text()));
  sdk::ToolOutput output("(no output)");
  if (const Json content = content_for_model(server, blocks); content.size() > 0) output.content = content;
  output.is_error = result["isError"].boolean();
  return output;
}

}  // namespace mcp
