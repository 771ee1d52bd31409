#include "session/session_reader.hpp"

#include <sys/stat.h>

#include "base/json.hpp"
#include "session/entry_json.hpp"
#include "session/line_reader.hpp"
#include "session/session_file.hpp"
#include "session/skimmer.hpp"

namespace piso {
namespace {

SessionSlice read_slice(const Path& file, const Fd& fd, std::uint64_t position, std::size_t max_bytes) {
  SessionSlice slice{.header = read_header(file, fd.get()), .next = position, .at_end = true};
  if (position >= size_of(fd.get())) return slice;

  Skimmer skimmer;
  LineReader lines(fd.get(), position);
  std::size_t bytes = 0;
  while (const auto line = lines.next()) {
    const auto outline = skimmer.check(line->text);
    if (!outline || (outline->type != "session" && outline->id.empty())) slice.damaged.push_back(slice.next);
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

std::string state_of(const Path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) throw_errno("cannot open {}", file.native());
  return fmt::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

}  // namespace

SessionHeader read_header(const Path& file, int fd) {
  LineReader lines(fd);
  const auto first = lines.next();
  const std::string_view text = first ? first->text : std::string_view();
  auto header = header_from_json(parse_entry(text));
  return header ? *std::move(header) : recover_header(file, text);
}

SessionSlice SessionReader::read(const Path& file, std::uint64_t position, std::size_t max_bytes) {
  const Lock lock(mutex_);
  if (const std::string state = state_of(file); state != converted_from_) {
    Fd fd = open_for_reading(file);
    if (is_same_file(file, fd.get())) return read_slice(file, fd, position, max_bytes);
    converted_ = std::move(fd);
    converted_from_ = state;
  }
  return read_slice(file, converted_, position, max_bytes);
}

}  // namespace piso
