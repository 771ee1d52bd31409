#include "reflection/backlog.hpp"

#include <set>

#include "reflection/narrowing.hpp"
#include "support/property.hpp"

namespace sleeptime {
namespace {

/// Session files in memory, in which a position is the number of an entry.
struct FakeSessions {
  std::map<std::string, std::vector<Utterance>> files;
  Watermarks marks;
  std::int64_t clock = 0;

  void add(const std::string& file, const std::string& role, const std::string& text,
           const std::string& provider = "p") {
    ++clock;
    files[file].push_back({"m" + std::to_string(clock), role, role == "assistant" ? provider : "", clock, text});
  }

  void chat(const std::string& file, const std::string& prompt, const std::string& provider = "p") {
    add(file, "user", prompt);
    add(file, "assistant", "re " + prompt.substr(0, 3), provider);
  }

  Backlog open(const Reach& reach = {}) const {
    const auto read = [this](const Path& file, std::uint64_t position, std::uint64_t) {
      const std::vector<Utterance>& entries = files.at(file);
      if (position >= entries.size()) return Utterances{{}, position};
      Utterance said = entries[position];
      said.position = position;
      said.end = position + 1;
      return Utterances{{said}, position + 1, false};
    };
    Backlog backlog;
    for (const auto& [name, entries] : files) {
      backlog.add(Cursor(read, {name, name, name, 0}, marks.contains(name) ? marks.at(name) : Progress(), reach));
    }
    return backlog;
  }

  /// Keeps only what a commit's trailers would.
  void commit(const Payload& payload) {
    for (const auto& [key, progress] : payload.watermarks) {
      Progress& stored = marks[key] = {.serial = progress.serial, .watermark = progress.watermark};
      stored.watermark.end = 0;
      stored.watermark.provider.clear();
      stored.read_exceptions(progress.exceptions());
    }
  }
};

std::int64_t bytes_of(const PayloadMessage& message) { return std::ssize(message.prompt_line()); }

Strings texts_of(const Payload& payload) {
  Strings texts;
  for (const PayloadMessage& message : payload.messages) texts.push_back(message.said.text);
  return texts;
}

Strings reflect_on_all(FakeSessions& sessions, const Reach& reach = {}) {
  const Payload payload = sessions.open(reach).take(1 << 20, bytes_of);
  sessions.commit(payload);
  return texts_of(payload);
}

std::string any_text() {
  return join(
      *rc::gen::container<Strings>(rc::gen::element<std::string>("word ", "记忆", "\"\n", "x", std::string(90, 'y'))),
      "");
}

TEST_CASE("whatever is added, cut or lost between runs, each byte is reflected once and in order") {
  check_property([] {
    FakeSessions sessions;
    std::string said;
    std::string reflected;
    const auto reflect = [&](bool commits) {
      const auto size = *rc::gen::inRange<std::int64_t>(150, 900);
      const Payload payload = sessions.open().take(size, bytes_of);
      std::int64_t used = 0;
      for (const PayloadMessage& message : payload.messages) {
        used += bytes_of(message);
        RC_ASSERT(is_text(message.said.text));
      }
      RC_ASSERT(used <= size);
      if (!commits) return;
      reflected += join(texts_of(payload), "");
      sessions.commit(payload);
    };
    for (int step = *rc::gen::inRange(1, 30); step > 0; --step) {
      const std::string text = any_text();
      sessions.add(*rc::gen::element<std::string>("a", "b", "c"),
                   *rc::gen::element<std::string>("user", "assistant", "tool"), text);
      said += text;
      if (*rc::gen::arbitrary<bool>()) reflect(*rc::gen::arbitrary<bool>());
    }
    while (!sessions.open().empty()) reflect(true);
    RC_ASSERT(reflected == said);
  });
}

TEST_CASE("whichever provider reads, and whatever is put aside or moves in its file, each byte is reflected once") {
  check_property(
      [] {
        FakeSessions sessions;
        std::map<std::string, std::string> unread;  // By the message's id.
        std::map<std::string, std::string> providers;
        const auto any_provider = [] { return *rc::gen::element<std::string>("p", "q", "r"); };
        const auto reflect = [&](const Reach& reach, const Portion& portion) {
          const Payload payload =
              sessions.open(reach).take(*rc::gen::inRange<std::int64_t>(150, 900), bytes_of, portion);
          for (const PayloadMessage& message : payload.messages) {
            RC_ASSERT(reach.covers(providers.at(message.said.id)));
            RC_ASSERT(unread.at(message.said.id).starts_with(message.said.text));
            if (unread[message.said.id].erase(0, message.said.text.size()).empty()) unread.erase(message.said.id);
          }
          sessions.commit(payload);
        };

        for (int step = *rc::gen::inRange(1, 25); step > 0; --step) {
          const std::string file = *rc::gen::element<std::string>("a", "b");
          const std::string provider = any_provider();
          for (const std::string& role :
               *rc::gen::element<Strings>(Strings{"user", "assistant"}, Strings{"user", "assistant", "tool", "tool"})) {
            sessions.add(file, role, std::string(*rc::gen::inRange<std::size_t>(1, 300), 'x'), provider);
            const Utterance& said = sessions.files[file].back();
            unread[said.id] = said.text;
            providers[said.id] = provider;
          }
          const Reach reach{*rc::gen::arbitrary<bool>() ? any_provider() : ""};
          switch (*rc::gen::inRange(0, 6)) {
            case 0: sessions.commit(sessions.open(reach).refuse_next()); break;
            case 1: reflect(reach, {.passed_over = *rc::gen::inRange<std::size_t>(1, 5), .max_exchanges = 1}); break;
            case 2:  // A line at the top, which moves all the others.
              if (sessions.marks.contains(file))
                sessions.files[file].insert(sessions.files[file].begin(), {"top", "user"});
              break;
            default: reflect(reach, {});
          }
        }
        for (const char* provider : {"p", "q", "r"}) {
          while (!sessions.open({provider, true}).empty()) reflect({provider, true}, {});
        }
        RC_ASSERT(unread.empty());
      },
      300);
}

TEST_CASE("another provider's messages wait, and block nothing") {
  FakeSessions sessions;
  sessions.chat("mixed", "public", "cloud");
  sessions.chat("mixed", "private", "local");
  sessions.add("mixed", "tool", "a private file");
  sessions.chat("mixed", "later", "cloud");
  sessions.add("mixed", "user", "not answered yet");
  CHECK(reflect_on_all(sessions, {"cloud"}) == Strings{"public", "re pub", "later", "re lat"});
  CHECK(sessions.open({"cloud"}).empty());
  CHECK(reflect_on_all(sessions, {"local"}) == Strings{"private", "re pri", "a private file"});
  CHECK(sessions.marks["mixed"].exceptions().is_null());
  CHECK(reflect_on_all(sessions) == Strings{"not answered yet"});
}

TEST_CASE("reading goes on at the right place in a file that was edited") {
  FakeSessions sessions;
  for (const char* text : {"one", "two", "three"}) sessions.add("a", "user", text);
  reflect_on_all(sessions);
  for (const char* text : {"four", "five"}) sessions.add("a", "user", text);
  std::vector<Utterance>& file = sessions.files["a"];
  // The first line, the watermark's own, or all that was read.
  const auto [first, last] = GENERATE(std::pair{0, 1}, std::pair{2, 3}, std::pair{0, 3});
  file.erase(file.begin() + first, file.begin() + last);
  CHECK(reflect_on_all(sessions) == Strings{"four", "five"});
}

/// Runs as reflection/run.cpp makes them, against a model that fails on the payloads for which `fails` says so.
struct FakeRuns {
  FakeSessions sessions;
  Narrowing narrowing;
  Strings reflected;
  Strings refused;

  void run(const std::function<bool(const std::string&)>& fails) {
    narrowing = Narrowing::from(narrowing.json());
    for (bool is_model_up = false; !sessions.open().empty();) {
      Backlog backlog = sessions.open();
      const std::string head = backlog.head();
      const Portion portion = narrowing.next_portion(backlog, is_model_up);
      const Payload payload = backlog.take(1 << 20, bytes_of, portion);
      const Strings texts = texts_of(payload);
      if (texts.empty()) {
        narrowing.note_no_others();
      } else if (std::ranges::any_of(texts, fails)) {
        if (portion.passed_over > 0) return narrowing.note_failure_of_others(payload);
        if (!narrowing.note_failure(head, payload, is_model_up)) return;
        refused.push_back(texts.front());
        return sessions.commit(sessions.open().refuse_next());
      } else {
        is_model_up = true;
        reflected.insert(reflected.end(), texts.begin(), texts.end());
        sessions.commit(payload);
        if (portion.passed_over == 0) narrowing.note_success(head, backlog.head(), payload);
      }
    }
  }
};

TEST_CASE("one refused message among many is found in a few runs, and it alone is set aside") {
  const int place = GENERATE(range(0, 30));
  FakeRuns runs;
  for (int number = 0; number < 30; ++number) runs.sessions.chat("a", number == place ? "a bad one" : "fine");
  for (int run = 0; run < 10; ++run) runs.run([](const std::string& text) { return text == "a bad one"; });
  CHECK(runs.refused == Strings{"a bad one"});
  CHECK(runs.reflected.size() == 59);
}

TEST_CASE("an outage of any length sets nothing aside") {
  const int length = GENERATE(range(1, 25));
  FakeRuns runs;
  for (int number = 0; number < 6; ++number) runs.sessions.chat(number % 2 == 0 ? "a" : "b", std::to_string(number));
  for (int run = 0; run < length; ++run) runs.run([](const std::string&) { return true; });
  runs.run([](const std::string&) { return false; });
  CHECK(runs.refused.empty());
  CHECK(runs.reflected.size() == 12);
  CHECK(std::set(runs.reflected.begin(), runs.reflected.end()).size() == 12);
}

}  // namespace
}  // namespace sleeptime
