#include "frontends/terminal/text/cells.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include <utf8proc.h>

#include "base/text.hpp"

namespace piso::terminal {
namespace {

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

int width_of(utf8proc_int32_t code_point) {
  const bool asks_for_emoji = code_point == 0xFE0F;
  const bool is_part_of_flag = code_point >= 0x1F1E6 && code_point <= 0x1F1FF;
  return asks_for_emoji || is_part_of_flag ? 2 : utf8proc_charwidth(code_point);
}

bool may_start_row(std::string_view cluster) { return !contains("，。、；：！？）」』】》”…", cluster); }

}  // namespace

Cluster first_cluster(std::string_view text) {
  if (text.empty()) return {};
  if (is_ascii(text[0]) && (text.size() == 1 || is_ascii(text[1]))) return {1, text[0] == '\t' ? kTabWidth : 1};

  Cluster cluster;
  utf8proc_int32_t state = 0;
  for (utf8proc_int32_t previous = 0, current = 0; cluster.bytes < text.size(); previous = current) {
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + cluster.bytes),
                                         static_cast<utf8proc_ssize_t>(text.size() - cluster.bytes), &current);
    if (length <= 0 || (cluster.bytes > 0 && utf8proc_grapheme_break_stateful(previous, current, &state))) break;
    cluster.bytes += length;
    cluster.width = std::max(cluster.width, current == '\t' ? kTabWidth : width_of(current));
  }
  return cluster.bytes > 0 ? cluster : Cluster{1, 1};
}

std::size_t last_cluster_bytes(std::string_view text) {
  constexpr std::size_t kLookBack = 256;  // Boundaries can only be found going forward.
  std::size_t last = 0;
  for (text = utf8_tail(text, kLookBack); !text.empty(); text.remove_prefix(last)) last = first_cluster(text).bytes;
  return last;
}

int display_width(std::string_view text) {
  int width = 0;
  while (!text.empty()) {
    const Cluster cluster = first_cluster(text);
    width += cluster.width;
    text.remove_prefix(cluster.bytes);
  }
  return width;
}

std::size_t bytes_that_fit(std::string_view text, int width) {
  std::size_t at = 0;
  while (at < text.size()) {
    const Cluster cluster = first_cluster(text.substr(at));
    width -= cluster.width;
    if (width < 0) break;
    at += cluster.bytes;
  }
  return at;
}

std::size_t row_bytes(std::string_view text, int width, Breaks breaks) {
  const std::size_t fitting = std::max(bytes_that_fit(text, width), first_cluster(text).bytes);
  if (fitting == text.size() || breaks == Breaks::Anywhere) return fitting;
  if (text[fitting] == ' ') return fitting + 1;

  // Chinese and Japanese have no spaces: a row may end on either side of a wide character.
  const std::size_t first_word = text.find_first_not_of(' ');
  std::size_t last_break = 0;
  bool after_gap = false;
  for (std::size_t at = 0; at <= fitting;) {
    const Cluster cluster = first_cluster(text.substr(at));
    const bool wide = cluster.width == 2;
    if (at > first_word && (after_gap || wide) && may_start_row(text.substr(at, cluster.bytes))) last_break = at;
    after_gap = wide || text[at] == ' ';
    at += cluster.bytes;
  }
  return last_break > 0 ? last_break : fitting;
}

std::string fold_case(std::string_view text) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> folded(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(std::string(text).c_str())), std::free);
  return folded ? reinterpret_cast<const char*>(folded.get()) : std::string(text);
}

std::string encode_utf8(char32_t code_point) {
  const auto code = static_cast<utf8proc_int32_t>(code_point);
  if (!utf8proc_codepoint_valid(code)) return std::string(kReplacementCharacter);
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data())};
}

}  // namespace piso::terminal
