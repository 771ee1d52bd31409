#include "reflection/trailers.hpp"

#include <algorithm>
#include <charconv>

#include "memory/store.hpp"

namespace sleeptime {
namespace {

/// A session's id comes from its file and can be any text, so one that is not a single word is hashed.
std::string as_word(const std::string& id) {
  return !id.empty() && words_of(id) == Strings{one_line(id, 100)} ? id : digest_of(id);
}

template <typename Number>
Number number_in(const std::string& word) {
  Number number = 0;
  std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

}  // namespace

std::string watermark_trailers(const Watermarks& watermarks) {
  std::string text;
  for (const auto& [key, progress] : watermarks) {
    const Bookmark& mark = progress.watermark;
    text += fmt::format("Reflected-Through: {} {} {} {} {} {} {}\n", key, as_word(progress.session_id), progress.serial,
                        mark.position, offset_of(mark), mark.message_id, mark.time_ms);
    if (const Json exceptions = progress.exceptions(); !exceptions.is_null()) {
      text += fmt::format("Reflected-Except: {} {}\n", key, replace_all(exceptions.text(), " ", "\\u0020"));
    }
  }
  return text;
}

CommittedWatermarks::CommittedWatermarks(const Repository& repository) {
  Strings refs = repository.refs("refs/piso/");
  refs.emplace_back(kMainRef);
  std::vector<CommitId> tips;
  for (const std::string& ref : refs) {
    if (CommitId tip = repository.resolve(ref); !tip.empty()) tips.push_back(std::move(tip));
  }
  repository.walk(tips, [&](const Commit& commit) {
    add(commit);
    return true;
  });
  for (auto& [conversation, records] : all_) std::ranges::stable_sort(records, std::greater(), &Progress::serial);
}

void CommittedWatermarks::add(const Commit& commit) {
  std::map<std::string, Json> exceptions;
  for (const Strings& words : commit.trailers("Reflected-Except")) {
    if (words.size() == 2) exceptions[words[0]] = parse_record(words[1]);
  }
  for (const Strings& words : commit.trailers("Reflected-Through")) {
    if (words.size() < 6) continue;
    Progress& progress = all_[{words[0], words[1]}].emplace_back();
    progress.serial = number_in<std::int64_t>(words[2]);
    progress.watermark = {.message_id = words[5],
                          .position = number_in<std::uint64_t>(words[3]),
                          .time_ms = words.size() > 6 ? number_in<std::int64_t>(words[6]) : commit.time_ms,
                          .bytes_read = bytes_read_at(number_in<std::uint64_t>(words[4]))};
    progress.read_exceptions(exceptions[words[0]]);
  }
}

std::span<const Progress> CommittedWatermarks::of(const Conversation& conversation) const {
  const auto found = all_.find({conversation.key, as_word(conversation.session_id)});
  return found == all_.end() ? std::span<const Progress>() : found->second;
}

}  // namespace sleeptime
