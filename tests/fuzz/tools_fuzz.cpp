// Any bytes as a file, an edit and a glob.
#include <piso/encoding.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "fuzz/fuzzing.hpp"
#include "tools/glob.hpp"
#include "tools/line_diff.hpp"
#include "tools/replacement.hpp"

FUZZ(input) {
  using namespace piso;
  const auto [text, fault, is_text] = sdk::decode_text(input);
  require(!fault.empty() || (is_text && is_valid_utf8(text)));
  require(is_valid_utf8(strip_controls(input)));

  const std::string head(input.substr(0, input.find('|')));
  try {
    PathFilter(head).accepts({"src", std::string(input.substr(head.size()))});
    diff_lines(text,
               apply_replacements(std::string_view(text).substr(text.size() / 4), {{sanitize_utf8(head), "new\n"}}));
  } catch (const Error&) {
    return;
  }
}
