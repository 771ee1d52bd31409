// From a file's bytes to text. The byte order mark decides if there is one; otherwise the file is UTF-8, unless the
// caller names its encoding. Nothing is guessed. The conversion is iconv's, which is part of the C library.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <iconv.h>

#include "piso/text.hpp"

namespace piso::sdk {

/// The encoding that the byte order mark names; UTF-8 if there is none.
inline std::string encoding_of(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  return "UTF-8";
}

struct Converted {
  std::string bytes;
  std::string fault;  ///< Empty if all was converted. Otherwise it completes the sentence "FILE: ...".
};

/// Converts between two of the encodings that `iconv -l` lists. A byte order mark is converted like any character.
inline Converted convert_encoding(std::string bytes, const std::string& from, const std::string& to) {
  // After a slash, iconv takes options that would drop or replace characters in silence.
  const bool has_options = contains(from + to, "/");
  iconv_t converter = has_options ? nullptr : iconv_open(to.c_str(), from.c_str());
  if (has_options || reinterpret_cast<std::intptr_t>(converter) == -1) {
    return {{}, "there is no encoding called " + (to == "UTF-8" ? from : to)};
  }
  constexpr std::size_t kMaxGrowth = 4;
  Converted result{std::string(kMaxGrowth * (bytes.size() + 4), '\0'), {}};
  char* input = bytes.data();
  char* output = result.bytes.data();
  std::size_t unread = bytes.size();
  std::size_t room = result.bytes.size();
  iconv(converter, &input, &unread, &output, &room);
  iconv(converter, nullptr, nullptr, &output, &room);  // Ends an encoding that has a shift state.
  iconv_close(converter);
  result.bytes.resize(result.bytes.size() - room);

  const std::size_t place = bytes.size() - unread;
  if (unread > 0 && to == "UTF-8") {
    result.fault = "it is not valid " + from + " at byte " + std::to_string(place);
  } else if (unread > 0) {
    result.fault = to + " has no \"" + bytes.substr(place, utf8_sequence_length(bytes.substr(place, 4))) + '"';
  }
  return result;
}

struct Decoded {
  std::string text;     ///< Without the byte order mark, and with the line ends that it had.
  std::string fault;    ///< Empty if `text` is all of the file, as valid UTF-8. It completes "FILE: ...".
  bool is_text = true;  ///< With a fault: whether `text` is whole but for stray bytes, which sanitize_utf8 replaces.
};

inline Decoded decode_text(std::string_view bytes, std::string encoding = {}) {
  if (encoding.empty()) encoding = encoding_of(bytes);
  const Converted converted =
      encoding == "UTF-8" ? Converted{std::string(bytes), {}} : convert_encoding(std::string(bytes), encoding, "UTF-8");
  if (!converted.fault.empty()) return {{}, converted.fault, false};

  Decoded result{std::string(without_bom(converted.bytes)), {}, true};
  if (const std::size_t zero = result.text.find('\0'); zero != std::string::npos) {
    result.fault = std::string("it has zero bytes, so it is not ") + encoding +
                   " text; if it is UTF-16 without a byte order mark, convert it with: iconv -f " +
                   (zero % 2 == 0 ? "UTF-16BE" : "UTF-16LE") + " -t UTF-8";
    result.is_text = false;
  } else if (const std::size_t valid = valid_utf8_length(result.text); valid < result.text.size()) {
    const auto line = std::count(result.text.begin(), result.text.begin() + static_cast<std::ptrdiff_t>(valid), '\n');
    result.fault = "line " + std::to_string(line + 1) + " is not valid UTF-8";
  }
  return result;
}

}  // namespace piso::sdk
