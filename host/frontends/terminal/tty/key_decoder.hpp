#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "core/ui.hpp"

namespace piso::terminal {

/// The name of pasted text, and of the terminal's answer about its background, whose text is `light` or `dark`.
inline constexpr std::string_view kPasteKey = "paste";
inline constexpr std::string_view kBackgroundKey = "background";

/// A key's name as the decoder spells it: `Shift+Ctrl+Return` is `ctrl+shift+enter`.
std::string normalize_key(std::string_view name);

inline bool is_one_of(std::string_view key, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, key) != names.end();
}

/// Turns what a terminal sends into keys, however the bytes are split. It knows xterm's sequences, modifyOtherKeys,
/// the kitty protocol and bracketed paste, and drops what it does not know.
class KeyDecoder {
 public:
  /// A lone ESC is the Escape key if nothing follows it within `escape_timeout`.
  explicit KeyDecoder(Millis escape_timeout = Millis(0)) : escape_timeout_(escape_timeout) {}

  std::vector<KeyPress> feed(std::string_view bytes);

  /// Set while a sequence is unfinished: how long a silence must last before flush() is called.
  std::optional<Millis> flush_timeout() const;
  /// Takes the unfinished sequence for all there is: a lone ESC is the Escape key.
  std::vector<KeyPress> flush();

 private:
  std::vector<KeyPress> decode(bool is_final);

  Millis escape_timeout_;
  std::string pending_;
  std::optional<std::string> paste_;
};

}  // namespace piso::terminal
