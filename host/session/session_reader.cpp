#include "session/session_reader.hpp"

#include "base/json.hpp"
#include "session/entry_json.hpp"
#include "session/line_reader.hpp"
#include "session/session_file.hpp"
#include "session/skimmer.hpp"

namespace piso {

SessionHeader read_header(const Path& file, int fd) {
  LineReader lines(fd);
  const auto first = lines.next();
  const std::string_view text = first ? first->text : std::string_view();
  auto header = header_from_json(parse_entry(text));
  return header ? *std::move(header) : recover_header(file, text);
}

SessionSlice read_session(const Path& file, std::uint64_t position, std::size_t max_bytes) {
  const Fd fd = open_for_reading(file);
  SessionSlice slice{.header = read_header(file, fd.get()), .next = position, .at_end = true};
  if (position >= size_of(fd.get())) return slice;

  Skimmer skimmer;
  LineReader lines(fd.get(), position);
  std::size_t bytes = 0;
  while (const auto line = lines.next()) {
    const auto outline = skimmer.check(line->text);
    if (!outline && !line->terminated) break;
    if (outline && outline->type != "session" && !outline->id.empty()) {
      bytes += outline->json.size();
      if (bytes > max_bytes && !slice.items.empty()) {
        slice.at_end = false;
        break;
      }
      slice.items.push_back({{std::string(outline->json)}, line->end});
    }
    slice.next = line->end;
  }
  return slice;
}

}  // namespace piso
