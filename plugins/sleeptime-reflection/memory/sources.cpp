#include "memory/sources.hpp"

namespace sleeptime {

std::string source_trailers(std::string_view line, const Source& source) {
  const std::string digest = digest_of(line);
  const std::string place = fmt::format("Source: {} {} {}", digest, source.conversation, source.message_id);
  if (source.is_guess()) return place + " guess\n";
  return fmt::format("{}\nSaid: {} {} {}\n", place, digest, source.sentence, source.said_ms);
}

std::map<std::string, Source> sources_in(const Commit& commit) {
  std::map<std::string, Source> sources;
  for (const Strings& words : commit.trailers("Source")) {
    if (words.size() >= 3) sources[words[0]] = {words[1], words[2]};
  }
  for (const Strings& words : commit.trailers("Said")) {
    if (words.size() < 3 || !sources.contains(words[0])) continue;
    sources[words[0]].sentence = words[1];
    sources[words[0]].said_ms = std::atoll(words[2].c_str());
  }
  return sources;
}

}  // namespace sleeptime
