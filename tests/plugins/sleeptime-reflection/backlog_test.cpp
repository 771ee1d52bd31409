#include "reflection/backlog.hpp"

#include "support/property.hpp"

namespace sleeptime {
namespace {

/// Session files in memory, in which a position is the number of an entry.
struct FakeSessions {
  std::map<std::string, std::vector<Utterance>> files;
  std::int64_t clock = 0;

  void add(const std::string& file, const std::string& role, const std::string& text,
           const std::string& provider = "p") {
    const std::uint64_t place = files[file].size();
    files[file].push_back({"m" + std::to_string(place), role, provider, ++clock, text, {}, place, place + 1});
  }

  Backlog open(const Watermarks& marks, const std::string& provider = {}) const {
    const auto read = [this](const Path& file, std::uint64_t position, std::uint64_t) {
      const std::vector<Utterance>& entries = files.at(file);
      return position < entries.size() ? Utterances{{entries[position]}, position + 1, false}
                                       : Utterances{{}, position};
    };
    Backlog backlog(read, provider);
    for (const auto& [name, entries] : files) {
      backlog.add({name, name, name}, marks.contains(name) ? marks.at(name).watermark : Watermark());
    }
    return backlog;
  }
};

std::int64_t bytes_of(const PayloadMessage& message) { return std::ssize(message.prompt_line()); }

Strings texts_of(const Payload& payload) {
  Strings texts;
  for (const PayloadMessage& message : payload.messages) texts.push_back(message.said.text);
  return texts;
}

TEST_CASE("whatever is added, cut or lost between runs, each byte is reflected once and in order") {
  check_property([] {
    FakeSessions sessions;
    Watermarks marks;
    std::string said;
    std::string reflected;
    const auto reflect = [&](bool commits) {
      const auto size = *rc::gen::inRange<std::int64_t>(150, 900);
      Payload payload = sessions.open(marks).take(size, bytes_of);
      std::int64_t used = 0;
      for (const PayloadMessage& message : payload.messages) {
        used += bytes_of(message);
        RC_ASSERT(is_text(message.said.text));
      }
      RC_ASSERT(used <= size);
      if (!commits) return;
      reflected += join(texts_of(payload), "");
      for (const auto& [key, progress] : payload.watermarks) marks[key] = progress;
    };
    for (int step = *rc::gen::inRange(1, 30); step > 0; --step) {
      const Strings pieces = *rc::gen::container<Strings>(
          rc::gen::element<std::string>("word ", "记忆", "\"\n", "x", std::string(90, 'y')));
      sessions.add(*rc::gen::element<std::string>("a", "b", "c"),
                   *rc::gen::element<std::string>("user", "assistant", "tool"), join(pieces, ""));
      said += join(pieces, "");
      if (*rc::gen::arbitrary<bool>()) reflect(*rc::gen::arbitrary<bool>());
    }
    while (!sessions.open(marks).empty()) reflect(true);
    RC_ASSERT(reflected == said);
  });
}

TEST_CASE("with a provider, a conversation is read only up to another provider's part") {
  FakeSessions sessions;
  for (const auto& [provider, prompt] : {std::pair{"cloud", "public"}, {"local", "private"}, {"cloud", "later"}}) {
    sessions.add("mixed", "user", prompt);
    sessions.add("mixed", "assistant", "reply", provider);
  }
  sessions.add("open", "user", "not answered yet");
  CHECK(texts_of(sessions.open({}, "cloud").take(9999, bytes_of)) == Strings{"public", "reply"});
  CHECK(sessions.open({}, "local").empty());
  CHECK(sessions.open({}).take(9999, bytes_of).messages.size() == 7);
}

TEST_CASE("a watermark finds its message again when the file was rewritten") {
  FakeSessions sessions;
  for (const char* text : {"one", "two", "three"}) sessions.add("a", "user", text);
  const Watermarks marks{{"a", {"a", {.serial = 2, .position = 40, .message_id = "m1"}}}};
  CHECK(texts_of(sessions.open(marks).take(9999, bytes_of)) == Strings{"three"});
}

}  // namespace
}  // namespace sleeptime
