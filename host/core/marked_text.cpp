#include "core/marked_text.hpp"

#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "base/text.hpp"

namespace piso {
namespace {

/// A shorter passage that turns up in another place of a revision may well be there by chance.
constexpr std::size_t kLeastPassageBytes = 12;

/// Whether cutting here splits neither a character nor a word.
bool is_word_boundary(std::string_view text, std::size_t place) {
  if (place == 0 || place >= text.size()) return true;
  const auto before = static_cast<unsigned char>(text[place - 1]);
  const auto after = static_cast<unsigned char>(text[place]);
  return (after & 0xC0) != 0x80 && (std::isalnum(before) == 0 || std::isalnum(after) == 0);
}

std::size_t shared_head(std::string_view a, std::string_view b) {
  auto bytes = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  while (!is_word_boundary(a, bytes) || !is_word_boundary(b, bytes)) --bytes;
  return bytes;
}

std::size_t shared_tail(std::string_view a, std::string_view b) {
  auto bytes = static_cast<std::size_t>(std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
  while (!is_word_boundary(a, a.size() - bytes) || !is_word_boundary(b, b.size() - bytes)) --bytes;
  return bytes;
}

/// Where each passage of `length` bytes first starts a word.
std::unordered_map<std::string_view, std::size_t> index_passages(std::string_view text, std::size_t length) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t place = 0; length > 0 && place + length <= text.size(); ++place) {
    if (is_word_boundary(text, place)) places.emplace(text.substr(place, length), place);
  }
  return places;
}

}  // namespace

MarkedText::MarkedText(std::string_view text, std::vector<Insertion> inserted) : text_(text) {
  std::ranges::sort(inserted, {}, &Insertion::start);
  for (const auto& [origin, start, end] : inserted) {
    mark({origin, std::max(start, inserted_.empty() ? 0 : inserted_.back().end), std::min(end, size())});
  }
}

void MarkedText::mark(Insertion insertion) {
  if (insertion.origin == Origin::Typed || insertion.start >= insertion.end) return;
  if (!inserted_.empty() && inserted_.back().origin == insertion.origin && inserted_.back().end == insertion.start) {
    inserted_.back().end = insertion.end;
  } else {
    inserted_.push_back(insertion);
  }
}

MarkedText& MarkedText::append(std::string_view text, Origin origin) {
  mark({origin, size(), size() + text.size()});
  text_ += text;
  return *this;
}

MarkedText& MarkedText::append(const MarkedText& other) {
  for (const auto& [origin, start, end] : other.inserted_) mark({origin, size() + start, size() + end});
  text_ += other.text_;
  return *this;
}

MarkedText& MarkedText::join(std::string_view separator, const MarkedText& other) {
  if (!empty() && !other.empty()) append(separator);
  return append(other);
}

void MarkedText::replace(std::size_t start, std::size_t end, const MarkedText& other) {
  *this = slice(0, start).append(other).append(slice(end, size()));
}

MarkedText MarkedText::slice(std::size_t start, std::size_t end) const {
  MarkedText part(std::string_view(text_).substr(start, end - start));
  for (const Insertion& range : inserted_) {
    part.mark({range.origin, std::clamp(range.start, start, end) - start, std::clamp(range.end, start, end) - start});
  }
  return part;
}

MarkedText MarkedText::slice(std::string_view part) const {
  if (part.empty()) return {};
  const auto start = static_cast<std::size_t>(part.data() - text_.data());
  return slice(start, start + part.size());
}

MarkedText MarkedText::trimmed() const { return slice(trim(text_)); }

MarkedText MarkedText::cleaned(std::string (*clean)(std::string_view)) const {
  const std::string_view text = text_;
  MarkedText result;
  std::size_t place = 0;
  for (const auto& [origin, start, end] : inserted_) {
    result.append(clean(text.substr(place, start - place))).append(clean(text.substr(start, end - start)), origin);
    place = end;
  }
  result.append(clean(text.substr(place)));
  return result;
}

/// The common head and tail keep their origins. Between them, each word of the revision is looked up in an index of the
/// old text's passages, and a match is followed as far as it goes.
MarkedText MarkedText::revised(std::string_view revision, Origin author) const {
  const std::size_t head = shared_head(text_, revision);
  std::string_view before = std::string_view(text_).substr(head);
  std::string_view after = revision.substr(head);
  const std::size_t tail = shared_tail(before, after);
  before.remove_suffix(tail);
  after.remove_suffix(tail);

  const std::size_t least = std::min(kLeastPassageBytes, before.size());
  const auto passages = index_passages(before, least);
  MarkedText result = slice(0, head);
  for (std::size_t place = 0; place < after.size();) {
    const auto found = is_word_boundary(after, place) ? passages.find(after.substr(place, least)) : passages.end();
    const std::size_t kept =
        found == passages.end() ? 0 : shared_head(before.substr(found->second), after.substr(place));
    if (kept > 0) {
      result.append(slice(before.substr(found->second, kept)));
    } else {
      result.append(after.substr(place, 1), author);
    }
    place += std::max<std::size_t>(kept, 1);
  }
  result.append(slice(size() - tail, size()));
  return result;
}

}  // namespace piso
