#include "config/json_file.hpp"

#include <chrono>
#include <thread>

#include <sys/stat.h>

#include "base/json.hpp"
#include "config/text_file.hpp"
#include "scratch_home.hpp"
#include "support/catch.hpp"

namespace piso {
namespace {

std::string utf16_bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

}  // namespace

TEST_CASE_METHOD(ScratchHome, "a JSON file reads the same however it was saved") {
  const std::string saved = GENERATE(
      as<std::string>(), "\xEF\xBB\xBF{\r\n\"a\": [\"汉🙂//,]\"]\r\n}\r\n", "// note\r{\"a\": [\"汉🙂//,]\"]}",
      "/* \" */ {\"a\": [\"汉🙂//,]\", /* b */ ], // c\n}", utf16_bytes(u"\uFEFF{\"a\": [\"汉🙂//,]\"]}", false),
      utf16_bytes(u"\uFEFF{\"a\": [\"汉🙂//,]\"]}", true));
  CHECK(dump_json(*read_json_file(user_file("a.json", saved))) == R"({"a":["汉🙂//,]"]})");
}

TEST_CASE_METHOD(ScratchHome, "a JSON file that cannot be read is refused with the cause") {
  const auto read = [&](const std::string& text) { return read_json_file(user_file("a.json", text)); };
  CHECK_THROWS_WITH(read("/* one\ntwo */ {\n\"a\" 1}"), has_text("a.json: invalid JSON at line 3, column 5"));
  CHECK_THROWS_WITH(read("{\"a\": \"caf\xE9\"}"), has_text("save the file as UTF-8"));
  CHECK_THROWS_WITH(read("{\"key\": \"sk-hidden"), !has_text("sk-hidden"));
  CHECK_THROWS_WITH(read(std::string(100'000, '[')), has_text("nested more than 256"));
  CHECK_THROWS_WITH(read(std::string(kMaxConfigFileBytes + 1, ' ')), has_text("larger than"));
  for (const char* text : {"[,]", "[1,,]", "{} /* open", "{}{}"}) CHECK_THROWS(read(text));
  CHECK_THROWS(read(std::string(64, '\0')));

  mkfifo((dir / "pipe").c_str(), 0600);
  CHECK_THROWS_WITH(read_json_file(dir / "pipe"), has_text("not a regular file"));
  CHECK_FALSE(read_json_file(dir / "missing.json"));
}

TEST_CASE_METHOD(ScratchHome, "an update keeps unknown keys, writes strict JSON and saves the comments") {
  const std::string original = "{\"z\": 1, // mine\n\"a\": 2,}";
  update_json_file(user_file("a.json", original), [](Json& file) { file["new"] = true; });
  CHECK(dump_json(parse_json(dir.read("agent/a.json"))) == R"({"z":1,"a":2,"new":true})");
  CHECK(dir.read("agent/a.json.bak") == original);
  CHECK_FALSE(fs::exists(dir / "agent/a.json.lock"));
}

TEST_CASE_METHOD(ScratchHome, "an update leaves a broken file alone") {
  CHECK_THROWS(update_json_file(user_file("a.json", "{oops"), [](Json& file) { file["new"] = true; }));
  CHECK(dir.read("agent/a.json") == "{oops");
  CHECK_FALSE(fs::exists(dir / "agent/a.json.lock"));
}

TEST_CASE_METHOD(ScratchHome, "updates at the same time lose nothing") {
  const auto count = [](Json& file) { file["n"] = integer_field(file, "n") + 1; };
  std::vector<std::jthread> writers;
  for (int writer = 0; writer < 4; ++writer) {
    writers.emplace_back([&] {
      for (int round = 0; round < 5; ++round) update_json_file(dir / "a.json", count);
    });
  }
  writers.clear();
  CHECK(integer_field(*read_json_file(dir / "a.json"), "n") == 20);
}

TEST_CASE_METHOD(ScratchHome, "an update takes over the lock of a dead process") {
  fs::create_directory(dir / "a.json.lock");
  fs::last_write_time(dir / "a.json.lock", fs::file_time_type::clock::now() - std::chrono::hours(1));
  update_json_file(dir / "a.json", [](Json& file) { file["n"] = 1; });
  CHECK(dir.read("a.json") == "{\n  \"n\": 1\n}\n");
}

TEST_CASE_METHOD(ScratchHome, "a plugin's config") {
  const Json defaults = parse_json(R"({"interval":10,"text":"hi"})");
  const auto load = [&] { return load_plugin_config(agent_dir / "p.json", defaults, Json(), warn); };

  SECTION("is written when it is missing") {
    CHECK(load().value == to_raw(defaults));
    CHECK(parse_json(dir.read("agent/p.json")) == defaults);
    CHECK(warned().empty());
  }
  SECTION("lies over the defaults") {
    user_file("p.json", R"({"interval": 3, "txet": "x"})");
    CHECK(load().value.text == R"({"interval":3,"text":"hi","txet":"x"})");
    CHECK_THAT(warned(), has_text("did you mean text?"));
  }
  SECTION("gives way to the defaults when it is wrong") {
    const std::string text = R"({"interval": "3", "text": "mine"})";
    user_file("p.json", text);
    const PluginConfig config = load();
    CHECK(config.broken);
    CHECK(config.value == to_raw(defaults));
    CHECK_THAT(warned(), has_text("p.json: interval must be an integer, not a string"));
    CHECK(dir.read("agent/p.json") == text);
  }
}

}  // namespace piso
