#include "frontends/terminal/editor/file_finder.hpp"

#include <limits>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frontends/terminal/editor/completion.hpp"
#include "tools/file_walk.hpp"

namespace piso::terminal {
namespace {

/// No repository has so many, but piso may be started at the top of a disk.
constexpr std::size_t kMaxListedFiles = 3'000'000;
constexpr std::size_t kDepthListedFirst = 2;

}  // namespace

void FileFinder::find(std::string query, bool starts_mention) {
  if (!rankings_) {
    rankings_.emplace();
    listings_.emplace();
  }
  query_.exchange(std::move(query));
  request_ranking();
  if (starts_mention && !is_listing_.exchange(true)) listings_->post([this] { list_anew(); });
}

FileFinder::Files FileFinder::list(std::size_t depth) {
  Files files;
  const auto add = [&](const WalkEntry& entry) {
    const std::string path = join(entry.parts, "/");
    if (strip_controls(path) == path) files.push_back(entry.type == fs::file_type::directory ? path + '/' : path);
    return files.size() < kMaxListedFiles && !closing_.stop_requested();
  };
  walk_files(cwd_, add, {.depth = depth});
  if (files.size() == kMaxListedFiles && !std::exchange(has_warned_, true)) {
    warn_(fmt::format("@ offers only the first {} files of this folder", kMaxListedFiles));
  }
  return files;
}

void FileFinder::list_anew() {
  const auto publish = [this](Files files) {
    files_.exchange(std::make_shared<const Files>(std::move(files)));
    request_ranking();
  };
  try {
    if (!files_.get()) publish(list(kDepthListedFirst));
    publish(list(std::numeric_limits<std::size_t>::max()));
  } catch (const std::exception& error) {
    warn_(error.what());
  }
  is_listing_ = false;
}

void FileFinder::request_ranking() {
  if (!rankings_ || is_ranking_due_.exchange(true)) return;
  rankings_->post([this] {
    is_ranking_due_ = false;
    if (const auto files = files_.get(); files && !closing_.stop_requested()) found_(best_files(query_.get(), *files));
  });
}

}  // namespace piso::terminal
