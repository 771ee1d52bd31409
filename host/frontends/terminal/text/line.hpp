// Styled text. Everything on the screen is a Line, and a Line can hold no control character but a tab: that is why no
// text from a model, a tool or a plugin can drive the terminal.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace piso::terminal {

/// A colour by its purpose; the palette decides how it looks.
enum class Ink : std::uint8_t {
  Plain,
  Muted,
  Border,
  Accent,
  Success,
  Warning,
  Error,
  Code,
  Keyword,
  String,
  Number,
  Basic,  ///< One of the terminal's 16.
  Rgb,
};

struct Style {
  Ink ink = Ink::Plain;
  bool bold = false;
  bool italic = false;
  bool underline = false;
  bool inverse = false;
  bool struck = false;
  bool dim = false;
  Ink background = Ink::Plain;
  std::uint32_t color = 0;  ///< For Basic and Rgb.
  std::uint32_t background_color = 0;

  bool operator==(const Style&) const = default;
};

inline constexpr Style kBold{.bold = true};
inline constexpr Style kMuted{Ink::Muted};
inline constexpr Style kBorder{Ink::Border};
inline constexpr Style kAccent{Ink::Accent};

class Line {
 public:
  struct Run {
    std::size_t end;  ///< In text(); it starts where the run before it ends.
    Style style;

    bool operator==(const Run&) const = default;
  };

  Line() = default;
  explicit Line(std::string_view text, const Style& style = {}) { add(text, style); }

  /// Drops control sequences; tabs and line breaks become spaces.
  Line& add(std::string_view text, const Style& style = {});
  /// Keeps the tabs, so that code which is copied from the screen has them too.
  Line& add_code(std::string_view code, const Style& style = {});
  Line& add(const Line& other);
  Line& pad_to(int width);

  const std::string& text() const { return text_; }
  const std::vector<Run>& runs() const { return runs_; }
  bool empty() const { return text_.empty(); }
  int width() const;
  Line slice(std::size_t from, std::size_t to) const;

  bool operator==(const Line&) const = default;

 private:
  void add_clean(std::string_view text, const Style& style);

  std::string text_;
  std::vector<Run> runs_;
};

using Lines = std::vector<Line>;

struct Caret {
  int row = 0;
  int column = 0;

  bool operator==(const Caret&) const = default;
};

/// Rows, and where among them the user types.
struct View {
  Lines lines;
  std::optional<Caret> caret;

  int height() const { return static_cast<int>(lines.size()); }
  void add(Line line) { lines.push_back(std::move(line)); }
  void add(Lines more);
  void add(View below);
};

void append(Lines& lines, Lines more);

}  // namespace piso::terminal
