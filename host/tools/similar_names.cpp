#include "tools/similar_names.hpp"

#include <cstdlib>
#include <memory>
#include <vector>

#include <utf8proc.h>

#include "base/text.hpp"

namespace piso {
namespace {

std::string name_as_seen(const std::string& name) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_NULLTERM | UTF8PROC_COMPOSE | UTF8PROC_LUMP);
  if (utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str()), 0, &mapped, options) < 0) return name;
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  return replace_all(replace_all(reinterpret_cast<const char*>(mapped), "“", "\""), "”", "\"");
}

}  // namespace

Path with_similar_names(const Path& path) {
  std::error_code error;
  if (!path.has_relative_path() || fs::exists(fs::symlink_status(path, error))) return path;
  const Path folder = with_similar_names(path.parent_path());
  const std::string wanted = name_as_seen(path.filename());
  std::vector<Path> similar;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (name_as_seen(entry->path().filename()) == wanted) similar.push_back(entry->path());
  }
  return similar.size() == 1 ? similar.front() : folder / path.filename();
}

}  // namespace piso
