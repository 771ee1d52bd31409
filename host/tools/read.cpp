#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "tools/factories.hpp"
#include "tools/function_tool.hpp"
#include "tools/image.hpp"
#include "tools/input_file.hpp"
#include "tools/output_limits.hpp"
#include "tools/scope.hpp"

namespace piso {
namespace {

ToolSpec read_spec() {
  return {.name = "read",
          .description =
              "Read a text file, or look at an image (PNG, JPEG, GIF, WebP, BMP). One call gives at most 2000 lines or "
              "50 KiB, and says at which offset to go on.",
          .parameters = {R"({"type":"object","properties":{)"
                         R"("path":{"type":"string","description":"The file, absolute or from the working folder"},)"
                         R"("offset":{"type":"number","description":"The first line to read, counting from 1"},)"
                         R"("limit":{"type":"number","description":"How many lines to read at most"},)"
                         R"("encoding":{"type":"string","description":"Only if it is not UTF-8, such as GBK"}},)"
                         R"("required":["path"]})"},
          .prompt_snippet = "Read a text file or look at an image",
          .prompt_guidelines = {"Look at files with read, not with cat or sed."}};
}

struct Excerpt {
  std::string bytes;
  std::size_t lines = 0;
  std::size_t total_lines = 0;
};

/// As many whole lines from line `first` on as the limits allow. The rest of the file is only counted.
Excerpt take_excerpt(InputFile& file, std::size_t first, std::size_t max_lines, const std::stop_token& stop) {
  Excerpt excerpt;
  for (std::string_view line; !(line = file.next_line(kMaxOutputBytes)).empty();) {
    throw_if_aborted(stop);
    const bool is_next = ++excerpt.total_lines == first + excerpt.lines;
    if (is_next && excerpt.lines < max_lines && excerpt.bytes.size() + line.size() <= kMaxOutputBytes) {
      excerpt.bytes += line;
      ++excerpt.lines;
    }
  }
  return excerpt;
}

std::string continuation_notice(const Excerpt& excerpt, std::size_t first, const Path& path) {
  if (excerpt.lines == 0) {
    const std::string quoted = replace_all(path.native(), "'", R"('\'')");
    return fmt::format("Line {0} is longer than {1}. See its start with bash: sed -n '{0}p' '{2}' | head -c {3}", first,
                       format_size(kMaxOutputBytes), quoted, kMaxOutputBytes);
  }
  const std::size_t next = first + excerpt.lines;
  return fmt::format("Showing lines {}-{} of {}. Use offset={} to continue.", first, next - 1, excerpt.total_lines,
                     next);
}

ToolResult read_text(InputFile& file, const Path& path, const ToolInvocation& call) {
  const std::size_t first = count_argument(call.arguments, "offset", 1);
  const std::size_t wanted = count_argument(call.arguments, "limit", SIZE_MAX);
  const Excerpt excerpt = take_excerpt(file, first, std::min(wanted, kMaxOutputLines), call.stop);
  if (excerpt.total_lines == 0) return ToolResult::text("(empty file)");
  if (first > excerpt.total_lines) {
    throw Error("offset {} is past the end: the file has {} lines", first, excerpt.total_lines);
  }

  std::string text = readable_text(excerpt.bytes);
  if (file.encoding() != "UTF-8") {
    text = with_notice(std::move(text), fmt::format("The file was read as {}.", file.encoding()));
  } else if (!is_valid_utf8(excerpt.bytes)) {
    text = with_notice(std::move(text),
                       "The file is not valid UTF-8, so some bytes show as \uFFFD. If you know its encoding, such as "
                       "WINDOWS-1252 or GBK, read it again with that as encoding.");
  }
  if (first + excerpt.lines > excerpt.total_lines) return ToolResult::text(std::move(text));

  ToolResult result = ToolResult::text(with_notice(std::move(text), continuation_notice(excerpt, first, path)));
  if (excerpt.lines < wanted) {
    const Truncation truncation{excerpt.total_lines, file.size(), excerpt.lines, excerpt.bytes.size()};
    result.details = to_raw({{"truncation", truncation.to_json()}});
  }
  return result;
}

ToolResult run_read(const ToolScope& scope, const ToolInvocation& call) {
  const Path path = locate(scope, required_string(call.arguments, "path"));
  InputFile file(path, string_field(call.arguments, "encoding"));
  if (!image_type(file.head()).empty()) {
    Image image = load_image(path);
    return {.content = {Text{fmt::format("An image ({})", image.mime_type)}, std::move(image)}};
  }
  file.require_text();
  return read_text(file, path, call);
}

}  // namespace

ToolPtr make_read_tool(const ToolScope& scope) {
  return make_function_tool(read_spec(), std::bind_front(run_read, scope));
}

}  // namespace piso
