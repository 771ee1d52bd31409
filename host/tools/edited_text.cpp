#include "tools/edited_text.hpp"

#include <algorithm>

#include <piso/encoding.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

std::string converted_or_throw(const std::string& bytes, const std::string& from, const std::string& to) {
  if (from == to) return bytes;
  sdk::Converted result = sdk::convert_encoding(bytes, from, to);
  if (!result.fault.empty()) throw Error("{}", result.fault);
  return std::move(result.bytes);
}

bool is_all_ascii(const Replacement& replacement) {
  return std::ranges::all_of(replacement.old_text + replacement.new_text, [](unsigned char c) { return c < 0x80; });
}

}  // namespace

EditedText edit_text(const std::string& bytes, const std::string& encoding,
                     const std::vector<Replacement>& replacements) {
  const std::string stored = encoding.empty() ? sdk::encoding_of(bytes) : encoding;
  EditedText edited{.before = converted_or_throw(bytes, stored, "UTF-8")};
  if (stored != "UTF-8" && converted_or_throw(edited.before, "UTF-8", stored) != bytes) {
    throw Error("writing it back as {} would change other bytes too", stored);
  }
  // ASCII is the same in UTF-8 and in the older encodings. Anything else could mix two of them in one file.
  if (encoding.empty() && !is_valid_utf8(edited.before) && !std::ranges::all_of(replacements, is_all_ascii)) {
    throw Error("{}; give its encoding, such as WINDOWS-1252, GBK or UTF-8", sdk::decode_text(bytes).fault);
  }
  try {
    edited.after = apply_replacements(edited.before, replacements);
  } catch (const Error& error) {
    const std::string fault = sdk::decode_text(edited.before).fault;
    throw Error("{}{}", error.what(), fault.empty() ? "" : " (" + fault + ')');
  }
  if (edited.after == edited.before) throw Error("the new text is the same as the old");
  edited.bytes = converted_or_throw(edited.after, "UTF-8", stored);
  return edited;
}

}  // namespace piso
