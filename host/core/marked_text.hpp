// A prompt that knows which of its bytes the user did not type. It is carried from the editor or the command line to
// the stored message, so that whoever reads the session can tell the user's own words from what they only passed on.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.hpp"

namespace piso {

enum class Origin { Typed, Paste, File, Stdin, Skill, Template, Plugin };

inline constexpr auto kOriginNames = enum_names<Origin>({{Origin::Typed, "typed"},
                                                         {Origin::Paste, "paste"},
                                                         {Origin::File, "file"},
                                                         {Origin::Stdin, "stdin"},
                                                         {Origin::Skill, "skill"},
                                                         {Origin::Template, "template"},
                                                         {Origin::Plugin, "plugin"}});

/// The bytes from `start` up to `end` were not typed.
struct Insertion {
  Origin origin;
  std::size_t start = 0;
  std::size_t end = 0;

  bool operator==(const Insertion&) const = default;
};

class MarkedText {
 public:
  MarkedText() = default;
  explicit MarkedText(std::string_view text, Origin origin = Origin::Typed) { append(text, origin); }
  /// For ranges that were stored: they are put in order, and cut to fit the text and each other.
  MarkedText(std::string_view text, std::vector<Insertion> inserted);

  const std::string& str() const { return text_; }
  /// They are in order, and none is empty or overlaps another.
  const std::vector<Insertion>& inserted() const { return inserted_; }
  bool empty() const { return text_.empty(); }
  std::size_t size() const { return text_.size(); }

  MarkedText& append(std::string_view text, Origin origin = Origin::Typed);
  MarkedText& append(const MarkedText& other);
  /// Appends `other` after a separator, which is left out if either side is empty.
  MarkedText& join(std::string_view separator, const MarkedText& other);
  void replace(std::size_t start, std::size_t end, const MarkedText& other);

  MarkedText slice(std::size_t start, std::size_t end) const;
  /// `part` must be a view into str().
  MarkedText slice(std::string_view part) const;
  MarkedText trimmed() const;
  /// Applies `clean` to each stretch of one origin.
  MarkedText cleaned(std::string (*clean)(std::string_view)) const;
  /// What someone else made of this text. Passages that are still there, even in another place, keep their origin, and
  /// the rest has the origin `author`.
  MarkedText revised(std::string_view revision, Origin author) const;

  bool operator==(const MarkedText&) const = default;

 private:
  void mark(Insertion insertion);

  std::string text_;
  std::vector<Insertion> inserted_;
};

}  // namespace piso
