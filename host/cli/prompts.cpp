#include "cli/prompts.hpp"

#include <array>

#include <piso/encoding.hpp>
#include <poll.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frontends/console.hpp"
#include "tools/attachment.hpp"
#include "tools/similar_names.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxPipedBytes = 32 << 20;
constexpr int kSilenceNoticeMs = 2000;

bool names_attachment(const std::string& word, const Path& cwd) {
  if (word.size() < 2 || !word.starts_with('@')) return false;
  // "@types/node is out of date" is a prompt, though a file's name may have blanks too.
  std::error_code unreadable;
  return word.find_first_of(" \n") == word.npos ||
         fs::exists(with_similar_names(resolve_path(word.substr(1), cwd)), unreadable);
}

}  // namespace

std::string read_piped_input(const std::stop_token& stop) {
  const Wakeup stopped;
  const std::stop_callback on_stop(stop, [&] { stopped.signal(); });
  std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {stopped.fd(), POLLIN, 0}}};
  std::array<char, 1 << 16> buffer;
  std::string text;
  for (int timeout_ms = kSilenceNoticeMs; !stop.stop_requested();) {
    if (::poll(sources.data(), sources.size(), timeout_ms) == 0) {
      print_notice("waiting for stdin to end; add < /dev/null if there is no input");
      timeout_ms = -1;
    }
    if (sources[0].revents == 0) continue;
    const std::string_view piece = read_some(STDIN_FILENO, buffer);
    if (piece.empty()) break;
    text += piece;
    if (text.size() > kMaxPipedBytes) throw Error("stdin holds more than {} MiB", kMaxPipedBytes >> 20);
  }
  sdk::Decoded decoded = sdk::decode_text(text);
  if (!decoded.is_text) throw Error("cannot use stdin: {}", decoded.fault);
  if (!decoded.fault.empty()) print_notice("stdin: " + decoded.fault);
  return std::move(decoded.text);
}

std::vector<Prompt> compose_prompts(const std::vector<std::string>& words, std::string_view piped, const Path& cwd) {
  MarkedText opening;
  if (!trim(piped).empty()) {
    opening.append(piped.substr(0, piped.find_last_not_of("\r\n") + 1), Origin::Stdin);
  }

  std::vector<Image> images;
  std::vector<Prompt> prompts;
  for (const std::string& word : words) {
    if (!names_attachment(word, cwd)) {
      if (!trim(word).empty()) prompts.push_back({.text = MarkedText(word)});
      continue;
    }
    const Path file = with_similar_names(resolve_path(word.substr(1), cwd));
    auto content = load_attachment(file, print_notice);
    const auto* text = std::get_if<std::string>(&content);
    const std::string block =
        fmt::format("<file name=\"{}\">\n{}\n</file>", file.string(), text != nullptr ? *text : "(attached image)");
    opening.join("\n\n", MarkedText(block, Origin::File));
    if (text == nullptr) images.push_back(std::get<Image>(std::move(content)));
  }
  if (opening.empty()) return prompts;

  if (prompts.empty()) prompts.emplace_back();
  prompts.front() = {.text = opening.join("\n\n", prompts.front().text), .images = std::move(images)};
  return prompts;
}

std::string text_or_file(const std::string& value, const Path& cwd) {
  std::error_code not_a_path;
  const Path file = resolve_path(value, cwd);
  if (!fs::is_regular_file(file, not_a_path)) return value;
  auto content = load_attachment(file, print_notice);
  if (auto* text = std::get_if<std::string>(&content)) return std::move(*text);
  throw Error("{} is an image, not a prompt", file.string());
}

}  // namespace piso
