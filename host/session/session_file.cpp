#include "session/session_file.hpp"

#include <optional>
#include <string>
#include <vector>

#include <fcntl.h>
#include <piso/encoding.hpp>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/ids.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "session/entry_json.hpp"
#include "session/line_reader.hpp"

namespace piso {
namespace {

Fd open_regular(const Path& file, int flags) {
  Fd fd = open_file(file, flags | O_NONBLOCK);
  struct stat status{};
  if (fstat(fd.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
    throw Error("cannot open {}: it is not a regular file", file.native());
  }
  return fd;
}

/// 1 for a header that states none, as in pi.
std::int64_t version_in(std::string_view first_line) {
  const Json entry = parse_entry(first_line);
  return header_from_json(entry) ? integer_field(entry, "version", 1) : kSessionVersion;
}

/// Version 1 was a list without ids; version 2 called custom messages `hookMessage`. Damaged lines stay as they are.
std::string upgraded(std::string_view text) {
  std::string result;
  std::vector<Json> ids;  // The header's, which is null, counts too.
  for (const std::string_view line : split(text, '\n')) {
    Json entry = parse_entry(line);
    if (!entry.is_object()) {
      if (!trim(line).empty()) result.append(line).push_back('\n');
      continue;
    }
    if (string_field(entry, "type") == "session") {
      entry["version"] = kSessionVersion;
    } else if (!entry.contains("id")) {
      entry["id"] = fmt::format("{:08x}", ids.size());
      entry["parentId"] = ids.empty() ? Json() : ids.back();
    }
    ids.push_back(entry.contains("parentId") ? field(entry, "id") : Json());
    if (const auto kept = static_cast<std::size_t>(integer_field(entry, "firstKeptEntryIndex", -1));
        kept < ids.size()) {
      entry["firstKeptEntryId"] = ids[kept];
      entry.erase("firstKeptEntryIndex");
    }
    if (string_field(field(entry, "message"), "role") == "hookMessage") entry["message"]["role"] = "custom";
    result.append(dump_json(entry)).push_back('\n');
  }
  return result;
}

/// No value if the file can be used as it is.
std::optional<std::string> converted(const Path& file, int fd) {
  using namespace std::string_view_literals;
  const std::string start = read_at(fd, 0, 4);
  // Zero bytes are mostly left by a crash, and loading passes over them. Beside the first brace they are not damage,
  // and nothing may be appended to such a file.
  if (start.starts_with("{\0\"\0"sv) || start.starts_with("\0{"sv)) {
    throw Error("{}: {}", file.native(), sdk::decode_text(start).fault);
  }
  const std::string encoding = sdk::encoding_of(start);
  if (encoding == "UTF-8") {
    LineReader lines(fd);
    const auto first = lines.next();
    if (!first || version_in(first->text) >= kSessionVersion) return std::nullopt;
  }
  sdk::Converted content{read_file(file, kMaxConvertedBytes)};
  if (encoding != "UTF-8") content = sdk::convert_encoding(std::move(content.bytes), encoding, "UTF-8");
  if (!content.fault.empty()) throw Error("{}: {}", file.native(), content.fault);
  std::string text = with_line_feeds(without_bom(content.bytes));
  const std::string_view first_line = trim(text).substr(0, trim(text).find('\n'));
  if (!header_from_json(parse_entry(first_line))) throw Error("{} is not a session", file.native());
  return version_in(first_line) < kSessionVersion ? upgraded(text) : std::move(text);
}

}  // namespace

Fd open_for_reading(const Path& file) {
  Fd fd = open_regular(file, O_RDONLY);
  const auto text = converted(file, fd.get());
  if (!text) return fd;
  Fd copy(memfd_create("piso-session", MFD_CLOEXEC));
  if (!copy || !write_all(copy.get(), *text)) throw_errno("cannot convert {}", file.native());
  return copy;
}

Fd open_for_writing(const Path& file, const Warn& warn) {
  Fd fd = open_locked(file, 0);
  const auto text = converted(file, fd.get());
  if (!text) return fd;
  const Path backup = backup_name_for(file);
  write_file_atomically(backup, read_file(file, kMaxConvertedBytes), 0600);
  write_file_atomically(file, *text);
  if (warn) warn(fmt::format("converted the session to version 3 in UTF-8; the original is {}", backup.native()));
  return open_locked(file, 0);
}

Fd open_locked(const Path& file, int extra_flags) {
  Fd fd = open_regular(file, O_RDWR | O_APPEND | extra_flags);
  // A file system that has no locks is no reason to refuse.
  const bool taken = flock(fd.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (taken || !is_same_file(file, fd.get())) {
    throw SessionBusy("the session {} is in use by another piso; close that one, or use --fork", file.native());
  }
  return fd;
}

bool is_same_file(const Path& file, int fd) {
  struct stat named{};
  struct stat held{};
  return stat(file.c_str(), &named) == 0 && fstat(fd, &held) == 0 && named.st_dev == held.st_dev &&
         named.st_ino == held.st_ino;
}

Path backup_name_for(const Path& file) { return fmt::format("{}.{}.bak", file.native(), random_hex(6)); }

}  // namespace piso
