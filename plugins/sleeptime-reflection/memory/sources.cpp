#include "memory/sources.hpp"

namespace sleeptime {

std::string source_trailer(std::string_view line, const Source& source) {
  return fmt::format("Source: {} {} {}{}\n", digest_of(line), source.conversation, source.message_id,
                     source.is_guess ? " guess" : "");
}

std::optional<Source> find_source(const Commit& commit, std::string_view line) {
  for (const Strings& words : commit.trailers("Source")) {
    if (words.size() >= 3 && words[0] == digest_of(line)) return Source{words[1], words[2], words.size() > 3};
  }
  return std::nullopt;
}

}  // namespace sleeptime
