#include "reflection/trailers.hpp"

#include <charconv>

#include "memory/store.hpp"

namespace sleeptime {
namespace {

/// A session's id is whatever its file says.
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
    const Watermark& mark = progress.watermark;
    text += fmt::format("Reflected-Through: {} {} {} {} {} {}\n", key, as_word(progress.session_id), mark.serial,
                        mark.position, mark.offset, mark.message_id);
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
    for (const Strings& words : commit.trailers("Reflected-Through")) {
      if (words.size() < 6) continue;
      const Watermark mark{number_in<std::int64_t>(words[2]), number_in<std::uint64_t>(words[3]),
                           number_in<std::uint64_t>(words[4]), words[5]};
      Watermark& latest = latest_[{words[0], words[1]}];
      if (mark.serial > latest.serial) latest = mark;
    }
    return true;
  });
}

Watermark CommittedWatermarks::of(const Conversation& conversation) const {
  const auto found = latest_.find({conversation.key, as_word(conversation.session_id)});
  return found == latest_.end() ? Watermark() : found->second;
}

}  // namespace sleeptime
