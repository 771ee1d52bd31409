#include "tools/input_file.hpp"

#include <array>
#include <utility>

#include <fcntl.h>
#include <piso/encoding.hpp>
#include <sys/stat.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tools/output_limits.hpp"

namespace piso {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kSniffedBytes = 8192;

std::string_view special_file_kind(mode_t mode) {
  return S_ISDIR(mode) ? "a folder" : S_ISFIFO(mode) ? "a FIFO" : S_ISSOCK(mode) ? "a socket" : "a device";
}

/// Empty if the format is not a well-known binary one.
std::string_view binary_format(std::string_view head) {
  constexpr std::pair<std::string_view, std::string_view> kSignatures[] = {{"\177ELF", "ELF program or library"},
                                                                           {"%PDF-", "PDF document"},
                                                                           {"PK\3\4", "ZIP archive"},
                                                                           {"\x1F\x8B", "gzip data"},
                                                                           {"\3757zXZ", "xz data"},
                                                                           {"\x28\xB5\x2F\xFD", "zstd data"},
                                                                           {"!<arch>\n", "ar archive"},
                                                                           {"\0asm"sv, "WebAssembly"},
                                                                           {"SQLite format 3\0"sv, "SQLite database"}};
  for (const auto& [signature, name] : kSignatures) {
    if (head.starts_with(signature)) return name;
  }
  return {};
}

}  // namespace

InputFile::InputFile(const Path& path, std::string encoding) : path_(path), encoding_(std::move(encoding)) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw_errno("cannot read {}", path.native());
  if (!S_ISREG(status.st_mode)) {
    throw Error("cannot read {}: it is {}, not a regular file", path.native(), special_file_kind(status.st_mode));
  }
  size_ = static_cast<std::size_t>(status.st_size);
  file_ = open_file(path, O_RDONLY | O_NONBLOCK);
  fill();
  if (encoding_.empty()) encoding_ = sdk::encoding_of(buffer_);
  if (encoding_ == "UTF-8") return;
  if (size_ > kMaxTextBytes) {
    fault_ = fmt::format("it is too large to convert from {0}; use iconv -f {0} -t UTF-8", encoding_);
    return;
  }
  while (buffer_.size() <= size_ && fill()) continue;
  file_ = {};
  sdk::Converted converted = sdk::convert_encoding(buffer_, encoding_, "UTF-8");
  fault_ = std::move(converted.fault);
  if (fault_.empty()) buffer_ = std::move(converted.bytes);
}

bool InputFile::is_binary() const {
  return !fault_.empty() || contains(head().substr(0, kSniffedBytes), "\0"sv) || !binary_format(head()).empty();
}

void InputFile::require_text() const {
  if (!is_binary()) return;
  if (!fault_.empty()) throw Error("cannot read {}: {}", path_.native(), fault_);
  if (const std::string_view format = binary_format(head()); !format.empty()) {
    throw Error("{} is a binary file ({}, {}), not text", path_.native(), format, format_size(size_));
  }
  throw Error("{} is a binary file (unknown type, {}): {}", path_.native(), format_size(size_),
              sdk::decode_text(head().substr(0, kSniffedBytes)).fault);
}

std::string_view InputFile::next_line(std::size_t max_bytes) {
  std::size_t end = buffer_.find('\n', consumed_);
  while (end == std::string::npos) {
    buffer_.erase(0, std::exchange(consumed_, 0));
    if (buffer_.size() > max_bytes) buffer_.resize(max_bytes + 1);
    const std::size_t searched = buffer_.size();
    end = fill() ? buffer_.find('\n', searched) : buffer_.size() - 1;
    if (buffer_.empty()) return {};
  }
  const std::size_t start = std::exchange(consumed_, end + 1);
  return std::string_view(buffer_).substr(start, consumed_ - start);
}

std::string_view InputFile::next_lines(std::size_t max_bytes) {
  const std::size_t first_bytes = next_line(max_bytes).size();
  const std::size_t start = consumed_ - first_bytes;
  if (const std::size_t last = buffer_.rfind('\n'); last != std::string::npos) {
    consumed_ = std::max(consumed_, last + 1);
  }
  return std::string_view(buffer_).substr(start, consumed_ - start);
}

bool InputFile::fill() {
  std::array<char, 1 << 16> chunk;
  const std::string_view bytes = file_ ? read_some(file_.get(), chunk) : "";
  buffer_ += bytes;
  return !bytes.empty();
}

std::string readable_text(std::string_view lines) {
  return replace_all(sanitize_utf8(without_bom(lines)), "\0"sv, "␀");
}

}  // namespace piso
