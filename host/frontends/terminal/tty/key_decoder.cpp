// decode_key() reads one sequence from the front of the bytes, or says that it needs more. The *_stroke functions turn
// the numbers of each protocol into a key and its modifiers. KeyDecoder keeps the unfinished bytes between reads, and
// collects a bracketed paste into one key.
#include "frontends/terminal/tty/key_decoder.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/text.hpp"
#include "frontends/terminal/text/cells.hpp"

namespace piso::terminal {
namespace {

constexpr char kEscape = '\x1b';
constexpr std::string_view kPasteStart = "\x1b[200~";
constexpr std::string_view kPasteEnd = "\x1b[201~";

// Modifiers, as the bits that terminals report.
constexpr unsigned kShift = 1, kAlt = 2, kCtrl = 4, kSuper = 8;
constexpr std::array<std::pair<std::string_view, unsigned>, 4> kModifiers{
    {{"ctrl+", kCtrl}, {"shift+", kShift}, {"alt+", kAlt}, {"super+", kSuper}}};

struct Stroke {
  std::string key;  ///< Empty for a sequence that means nothing to us.
  unsigned modifiers = 0;
  std::string text;
};

struct Decoded {
  std::size_t length = 0;  ///< 0: more bytes are needed.
  Stroke stroke;
};

std::string key_name(std::string_view key, unsigned modifiers) {
  std::string name;
  for (const auto& [prefix, bit] : kModifiers) name += (modifiers & bit) != 0 ? prefix : "";
  return name.append(key);
}

unsigned leading_number(std::string_view text, int base = 10) {
  unsigned number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

Stroke character_stroke(const std::string& character, unsigned modifiers = 0) {
  if (strip_controls(character) != character) return {};
  const bool is_capital = character[0] >= 'A' && character[0] <= 'Z';
  if (!is_capital && character != " " && (character[0] < 'a' || character[0] > 'z')) modifiers &= ~kShift;
  std::string text = character;
  if ((modifiers & kShift) != 0 && !is_capital && text != " ") text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return {character == " " ? "space" : to_lower(character), modifiers | (is_capital ? kShift : 0), text};
}

/// kitty numbers the keypad's keys in this order. Its middle key, with Num Lock off, means nothing.
Stroke keypad_stroke(unsigned code, unsigned modifiers) {
  constexpr unsigned kFirstCode = 57399;
  constexpr std::string_view kCharacters = "0123456789./*-+\r=,";
  constexpr std::array kNames{"left", "right", "up", "down", "pageUp", "pageDown", "home", "end", "insert", "delete"};
  if (code < kFirstCode || code >= kFirstCode + kCharacters.size() + kNames.size()) return {};
  const std::size_t index = code - kFirstCode;
  if (index >= kCharacters.size()) return {kNames[index - kCharacters.size()], modifiers};
  if (kCharacters[index] == '\r') return {"enter", modifiers};
  return character_stroke(std::string(1, kCharacters[index]), modifiers);
}

Stroke code_stroke(unsigned code, unsigned modifiers = 0) {
  if (code == '\r') return {"enter", modifiers};
  if (code == '\t') return {"tab", modifiers};
  if (code == 0x1B) return {"escape", modifiers};
  if (code == 0x7F || code == '\b') return {"backspace", modifiers};
  if (code == 0) return {"space", modifiers | kCtrl};
  if (code == 0x1F) return {"-", modifiers | kCtrl};
  if (code < ' ') return {to_lower(std::string(1, static_cast<char>(code + '@'))), modifiers | kCtrl};
  const bool is_function_key = code >= 0xE000 && code <= 0xF8FF;  // kitty puts these in the private use area.
  return is_function_key ? keypad_stroke(code, modifiers) : character_stroke(encode_utf8(code), modifiers);
}

/// `codes` is kitty's `key:shifted:base`, where base is the key in the same place of the standard layout.
Stroke kitty_stroke(std::string_view codes, unsigned modifiers) {
  const auto parts = split(codes, ':');
  const auto code_at = [&](std::size_t index) { return index < parts.size() ? leading_number(parts[index]) : 0; };
  if (code_at(0) == 0) return {};
  // A Latin layout such as Dvorak names its own shortcuts.
  const bool is_shortcut = (modifiers & ~kShift) != 0;
  if (is_shortcut && code_at(0) > 0x7F && code_at(2) != 0) return code_stroke(code_at(2), modifiers);
  return code_stroke(modifiers == kShift && code_at(1) != 0 ? code_at(1) : code_at(0), modifiers);
}

std::string key_of_letter(char letter) {
  constexpr std::array kNames{"up", "down", "right", "left", "home", "end", "f1", "f2", "f3", "f4"};
  const std::size_t index = std::string_view("ABCDHFPQRS").find(letter);
  return index < kNames.size() ? kNames[index] : "";
}

std::string key_of_number(unsigned number) {
  constexpr std::array kNames{"",   "home", "insert", "delete", "end", "pageUp", "pageDown", "home", "end",
                              "",   "",     "f1",     "f2",     "f3",  "f4",     "f5",       "",     "f6",
                              "f7", "f8",   "f9",     "f10",    "",    "f11",    "f12"};
  return number < kNames.size() ? kNames[number] : "";
}

/// rxvt sends a lower-case letter for an arrow with a modifier.
bool is_rxvt_arrow(char letter) { return letter >= 'a' && letter <= 'd'; }
std::string rxvt_arrow(char letter) { return key_of_letter(static_cast<char>(letter - 'a' + 'A')); }

/// The key of `ESC O letter`, which includes the keypad in its application mode.
Stroke single_shift_stroke(char letter) {
  if (is_rxvt_arrow(letter)) return {rxvt_arrow(letter), kCtrl};
  const bool is_keypad = letter == 'M' || (letter >= 'j' && letter <= 'y');
  return is_keypad ? code_stroke(letter - '@') : Stroke{key_of_letter(letter)};
}

Stroke control_sequence_stroke(std::string_view parameters, char last) {
  std::array<unsigned, 3> numbers{};
  const auto fields = split(parameters, ';');
  for (std::size_t i = 0; i < std::min(fields.size(), numbers.size()); ++i) numbers[i] = leading_number(fields[i]);
  const unsigned modifiers = (std::max(numbers[1], 1U) - 1) & (kShift | kAlt | kCtrl | kSuper);
  if (parameters.empty() && is_rxvt_arrow(last)) return {rxvt_arrow(last), kShift};
  switch (last) {
    case 'Z': return {"tab", kShift};
    case 'u': return kitty_stroke(parameters.substr(0, parameters.find(';')), modifiers);
    case '~':
      return numbers[0] == 27 ? code_stroke(numbers[2], modifiers) : Stroke{key_of_number(numbers[0]), modifiers};
    case '$': return {key_of_number(numbers[0]), kShift};  // These two are rxvt's.
    case '^': return {key_of_number(numbers[0]), kCtrl};
    default: return {key_of_letter(last), modifiers};
  }
}

Decoded decode_control_sequence(std::string_view bytes) {
  if (bytes[2] == '[') {  // F1 to F5 of the Linux console.
    if (bytes.size() == 3) return {};
    return {4, {bytes[3] >= 'A' && bytes[3] <= 'E' ? key_of_number(11 + bytes[3] - 'A') : ""}};
  }
  std::size_t end = 2;
  while (end < bytes.size() && bytes[end] >= ' ' && bytes[end] < '@' && bytes[end] != '$') ++end;
  if (end == bytes.size()) return {};
  if (bytes[end] < ' ' || bytes[end] > '~') return {end};
  return {end + 1, control_sequence_stroke(bytes.substr(2, end - 2), bytes[end])};
}

/// The only report that piso asks for is `11;rgb:RRRR/GGGG/BBBB`.
Decoded decode_report(std::string_view bytes) {
  const std::size_t end = bytes.find_first_of("\a\x1b", 2);
  if (end == std::string_view::npos || bytes.substr(end) == "\x1b") return {};
  const std::size_t length = end + (bytes[end] == '\a' ? 1 : bytes[end + 1] == '\\' ? 2 : 0);
  constexpr std::string_view kBackground = "\x1b]11;rgb:";
  if (!bytes.starts_with(kBackground)) return {length};
  const auto parts = split(bytes.substr(kBackground.size(), end - kBackground.size()), '/');
  if (parts.size() != 3) return {length};
  const auto channel = [&](std::size_t index) { return leading_number(parts[index].substr(0, 2), 16); };
  const bool is_light = 3 * channel(0) + 6 * channel(1) + channel(2) > 10 * 128;
  return {length, {std::string(kBackgroundKey), 0, is_light ? "light" : "dark"}};
}

Decoded decode_character(std::string_view bytes, bool is_final) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80) return {1, code_stroke(lead)};
  if (const auto length = utf8_sequence_length(bytes)) {
    return {length, character_stroke(std::string(bytes.substr(0, length)))};
  }
  const bool may_go_on = !is_final && lead >= 0xC2 && bytes.size() < 4 &&
                         std::ranges::all_of(bytes.substr(1), [](char byte) { return (byte & 0xC0) == 0x80; });
  return {may_go_on ? 0U : 1U};
}

Decoded decode_key(std::string_view bytes, bool is_final);

/// An ESC in front of a key's sequence stands for Alt. In front of anything else it is the Escape key.
Decoded decode_after_escape(std::string_view rest, bool is_final) {
  Decoded escape{1, {"escape"}};
  if (rest.size() == 1) return is_final ? escape : Decoded{};
  if ((rest[1] != '[' && rest[1] != 'O') || rest.starts_with(kPasteStart)) return escape;
  Decoded with_alt = decode_key(rest, is_final);
  with_alt.length += with_alt.length > 0 ? 1 : 0;
  with_alt.stroke.modifiers |= kAlt;
  return with_alt;
}

Decoded decode_key(std::string_view bytes, bool is_final) {
  if (bytes[0] != kEscape) return decode_character(bytes, is_final);
  if (bytes.size() == 1) return {is_final ? 1U : 0U, {"escape"}};
  if (bytes[1] == kEscape) return decode_after_escape(bytes.substr(1), is_final);

  if (contains("[O]", bytes.substr(1, 1)) && bytes.size() == 2 && !is_final) return {};
  if (bytes.size() > 2) {
    if (bytes[1] == 'O' && bytes[2] >= '@' && bytes[2] <= '~') return {3, single_shift_stroke(bytes[2])};
    const bool is_report = bytes[1] == ']' && bytes[2] >= '0' && bytes[2] <= '9';
    if (is_report || bytes[1] == '[') {
      const Decoded decoded = is_report ? decode_report(bytes) : decode_control_sequence(bytes);
      return decoded.length == 0 && is_final ? Decoded{bytes.size()} : decoded;
    }
  }
  Decoded with_alt = decode_character(bytes.substr(1), is_final);
  with_alt.length += with_alt.length > 0 ? 1 : 0;
  with_alt.stroke.modifiers |= kAlt;
  return with_alt;
}

KeyPress paste_of(std::string_view bytes) { return {std::string(kPasteKey), strip_controls(with_line_feeds(bytes))}; }

}  // namespace

std::string normalize_key(std::string_view name) {
  const std::string lower = to_lower(trim(name));
  std::string_view key = lower;
  unsigned modifiers = 0;
  for (std::size_t round = 0; round < kModifiers.size(); ++round) {
    for (const auto& [prefix, bit] : kModifiers) {
      if (!key.starts_with(prefix)) continue;
      key.remove_prefix(prefix.size());
      modifiers |= bit;
    }
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kSpellings{
      {{"esc", "escape"}, {"return", "enter"}, {"pageup", "pageUp"}, {"pagedown", "pageDown"}}};
  for (const auto& [other, ours] : kSpellings) key = key == other ? ours : key;
  return key_name(key, modifiers);
}

std::vector<KeyPress> KeyDecoder::feed(std::string_view bytes) {
  pending_ += bytes;
  return decode(false);
}

std::optional<Millis> KeyDecoder::flush_timeout() const {
  if (paste_) return Millis(2000);
  if (pending_.empty()) return std::nullopt;
  const bool may_be_escape_key = pending_.find_first_not_of(kEscape) == std::string::npos;
  return may_be_escape_key ? escape_timeout_ : std::max(escape_timeout_, Millis(500));
}

std::vector<KeyPress> KeyDecoder::flush() { return decode(true); }

std::vector<KeyPress> KeyDecoder::decode(bool is_final) {
  std::vector<KeyPress> keys;
  std::string_view rest = pending_;
  while (!rest.empty() || paste_) {
    if (paste_) {
      const std::size_t end = rest.find(kPasteEnd);
      const bool is_over = end != std::string_view::npos || is_final;
      // The last bytes may be the start of the end marker.
      const std::size_t taken =
          is_over ? std::min(end, rest.size()) : rest.size() - std::min(rest.size(), kPasteEnd.size());
      paste_->append(rest.substr(0, taken));
      rest.remove_prefix(std::min(taken + (is_over ? kPasteEnd.size() : 0), rest.size()));
      if (!is_over) break;
      keys.push_back(paste_of(*paste_));
      paste_.reset();
    } else if (rest.starts_with(kPasteStart)) {
      rest.remove_prefix(kPasteStart.size());
      paste_.emplace();
    } else {
      const auto [length, stroke] = decode_key(rest, is_final);
      if (length == 0) break;
      rest.remove_prefix(length);
      const bool types = (stroke.modifiers & ~kShift) == 0;
      if (!stroke.key.empty()) keys.push_back({key_name(stroke.key, stroke.modifiers), types ? stroke.text : ""});
    }
  }
  pending_.erase(0, pending_.size() - rest.size());
  return keys;
}

}  // namespace piso::terminal
