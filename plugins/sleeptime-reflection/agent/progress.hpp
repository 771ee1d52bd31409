// What has become of each message of a conversation. Every message is reflected, waiting or refused, and `Progress` is
// the one place that says which, and the one place where that changes.
//
// The watermark divides the file: what lies after it waits, and what lies before it was reflected. A run may have to
// read past a message without reflecting on it, so two kinds of exception are kept beside the watermark:
//
//   - An automatic run reads only what was said to its provider. Each provider that it leaves behind gets a watermark
//     of its own, until a run that may read those messages has caught up. A list of the gaps would do as well, but it
//     would grow with each change of model.
//   - Single messages are put aside when the provider does not take them (reflection/narrowing.hpp).
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/utterance.hpp"

namespace sleeptime {

/// A message of a session file, and how much of it was read.
struct Bookmark {
  static constexpr std::size_t kWhole = std::numeric_limits<std::int32_t>::max();

  std::string message_id{};
  std::uint64_t position = 0;  ///< Reading from here gives the message, unless the file was rewritten.
  std::uint64_t end = 0;       ///< Orders the bookmarks. It is not stored, but found anew by `locate_bookmarks`.
  std::int64_t time_ms = 0;    ///< Tells what came later, should the message be gone from the file.
  std::string provider{};
  std::size_t bytes_read = 0;

  static Bookmark of(const Utterance& said, std::size_t bytes_read);
};

struct Progress {
  struct Aside {
    Bookmark bookmark;
    bool is_refused = false;  ///< If not, it only made way for others, and waits.
  };

  std::string session_id{};
  std::int64_t serial = 0;  ///< Grows with each change, so the later of two records is known.
  Bookmark watermark{};     ///< Without a message until the first has been read.
  std::map<std::string, Bookmark> provider_watermarks{};
  std::vector<Aside> aside{};
  std::int64_t damaged_lines = 0;
  std::uint64_t damage_counted_to = 0;

  /// The byte of its text from which a message is still unread, be it waiting or refused. No value if it is reflected.
  std::optional<std::size_t> unread_from(const Utterance& said) const;
  bool is_refused(const Utterance& said) const;

  // The unread messages of a conversation must be given to these in the file's order, with none left out.
  void note_read(const Bookmark& bookmark);
  void put_aside(const Bookmark& bookmark, bool is_refused);
  /// Before the watermark moves past a message that waits for its provider.
  void leave_behind(const Bookmark& bookmark);
  void note_damage(std::uint64_t position);

  /// All but the watermark and the serial. Null if there is nothing.
  Json exceptions() const;
  void read_exceptions(const Json& json);
};

/// By the key of the conversation.
using Watermarks = std::map<std::string, Progress>;

/// A watermark's offset as it is stored: the bytes that were read, or 0 for all.
inline std::size_t offset_of(const Bookmark& bookmark) {
  return bookmark.bytes_read == Bookmark::kWhole ? 0 : bookmark.bytes_read;
}
inline std::size_t bytes_read_at(std::uint64_t offset) { return offset == 0 ? Bookmark::kWhole : offset; }

/// Anything but a positive number gives 0.
std::uint64_t position_in(const Json& json);

}  // namespace sleeptime
