// The encodings of text files. Decoding and encoding again gives back the very same bytes, whatever they were: that
// is what lets edit work on text and still change nothing but its match.
#pragma once

#include <string>
#include <string_view>

namespace piso {

/// Windows-1252 stands in for every other 8-bit or legacy encoding: it gives each byte a character.
enum class Encoding { Utf8, Utf16Le, Utf16Be, Windows1252 };

Encoding detect_encoding(std::string_view bytes);
std::string_view name_of(Encoding encoding);

/// Whether a file that starts with `head` is in UTF-16.
bool has_utf16_bom(std::string_view head);

/// UTF-8, with any BOM. Stray bytes of a UTF-8 file and unpaired surrogates stay in it, so it may be invalid.
std::string decode_text(std::string_view bytes, Encoding encoding);

/// Throws an Error that names a character which the encoding lacks.
std::string encode_text(std::string_view text, Encoding encoding);

}  // namespace piso
