#include "frontends/terminal/editor/composer.hpp"
#include "frontends/terminal/markdown/markdown_stream.hpp"
#include "frontends/terminal/pager.hpp"
#include "frontends/terminal/text/layout.hpp"
#include "frontends/terminal/transcript/items.hpp"
#include "frontends/terminal/transcript/partial_json.hpp"
#include "frontends/terminal/transcript/tool_card.hpp"
#include "frontends/terminal/tty/key_decoder.hpp"
#include "support/pieces.hpp"
#include "support/property.hpp"

namespace piso::terminal {
namespace {

using Texts = std::vector<std::string>;

Texts texts_of(const Lines& lines) {
  Texts texts;
  for (const Line& line : lines) texts.push_back(line.text());
  return texts;
}

struct Typist {
  Composer composer{{"/nonexistent", [] { return std::vector<CommandInfo>{{"reload"}, {"resume"}, {"new"}}; },
                     [](std::string_view, bool) {}}};

  /// Returns whether the last key was taken.
  bool type(std::string_view bytes) {
    bool taken = false;
    for (const KeyPress& key : KeyDecoder().feed(bytes)) taken = composer.handle_key(key);
    return taken;
  }
};

TEST_CASE("a plugin's line keeps its indentation when it is wrapped") {
  const auto rows_of = [](std::string text) { return texts_of(from_styled({{Span{std::move(text)}}}, 16)); };
  CHECK(rows_of("  + use tabs in every file") == Texts{"  + use tabs in", "    every file"});
  CHECK(rows_of("-use tabs in every file") == Texts{"-use tabs in", "every file"});
  CHECK(rows_of("Id   one two three") == Texts{"Id   one two", "     three"});
  CHECK(rows_of("   ") == Texts{"   "});
}

TEST_CASE("a long line of a diff stays clear of the line numbers") {
  ToolCard card(ToolCall{.name = "edit", .arguments = {R"({"path":"a"})"}}, nullptr);
  card.finish({.details = {R"({"diff":"+ 9 0123456789abcdef\n 10 short"})"}}, {}, nullptr);
  CHECK(texts_of(card.rows({16})) == Texts{"● edit a", "│ + 9 0123456789", "│     abcdef", "│  10 short"});
}

TEST_CASE("keys are the same however their bytes are split") {
  const std::vector<std::pair<std::string, std::string>> keys{{"a", "a"},
                                                              {"汉", "汉"},
                                                              {"\r", "enter"},
                                                              {"\x1b\r", "alt+enter"},
                                                              {"\x1b[A", "up"},
                                                              {"\x1bOH", "home"},
                                                              {"\x1b[1089::99;5u", "ctrl+c"},
                                                              {"\x1b[106::99;5u", "ctrl+j"},
                                                              {"\x1b[57403;129u", "4"},
                                                              {"\x1b[57417u", "left"},
                                                              {"\x1b[57414;3u", "alt+enter"},
                                                              {"\x1bOt", "4"},
                                                              {"\x1bOM", "enter"},
                                                              {"\x1b\x1b[D", "alt+left"},
                                                              {"\x1b\x1bOA", "alt+up"},
                                                              {"\x1bOd", "ctrl+left"},
                                                              {"\x1b[3$", "shift+delete"},
                                                              {"\x1b[[B", "f2"},
                                                              {"\x1b[3~", "delete"},
                                                              {"\x1b[1;5C", "ctrl+right"},
                                                              {"\x1b[27;2;13~", "shift+enter"},
                                                              {"\x1b[97;5u", "ctrl+a"},
                                                              {"\x1b[200~x\r\x1b[Ay\x1b[201~", "paste"}};
  check_property([&] {
    std::string bytes;
    Texts sent;
    for (int count = *rc::gen::inRange(0, 30); count > 0; --count) {
      const auto key = *rc::gen::elementOf(keys);
      bytes += key.first;
      sent.push_back(key.second);
    }
    KeyDecoder decoder;
    Texts received;
    for (const std::string& part : cut_anywhere(bytes)) {
      for (const KeyPress& key : decoder.feed(part)) received.push_back(key.name);
    }
    RC_ASSERT(received == sent);
  });
}

TEST_CASE("two presses of Escape stay two, also before a paste") {
  KeyDecoder decoder;
  CHECK(decoder.feed("\x1b\x1b").empty());
  CHECK(decoder.flush().size() == 2);
  const std::vector<KeyPress> keys = decoder.feed("\x1b\x1b[200~text\x1b[201~");
  REQUIRE(keys.size() == 2);
  CHECK(keys[1].text == "text");
}

TEST_CASE("code has no margin and no line break but its own, also in a list") {
  const std::string code(70, 'x');
  CHECK(texts_of(render_markdown("```sh\n" + code + "\n```\n", 30)) == Texts{"```sh", code, "```"});
  CHECK(texts_of(render_markdown("1. Run\n   ```\n   " + code + "\n\n\n     y\n   ```\n", 30)) ==
        Texts{"1. Run", "   ```", code, "", "", "  y", "   ```"});
}

TEST_CASE("the strings of unfinished arguments only grow") {
  const std::string whole = R"({"path": "a.txt", "edits": [{"newText": "x\n\"\\ \u00e9\ud83d\ude00 end"}]})";
  std::string latest;
  for (std::size_t length = whole.find("x\\n"); length <= whole.size(); ++length) {
    const auto strings = strings_so_far(whole.substr(0, length));
    REQUIRE(strings.size() == 2);
    CHECK(strings[1].second.starts_with(std::exchange(latest, strings[1].second)));
  }
  CHECK(latest == "x\n\"\\ é😀 end");
}

TEST_CASE("the pager finds a text in any case, also where a row breaks within it") {
  Items items{notice_item("the quick brown fox jumps over ÄRGER and more", Severity::Info)};
  for (int count = 0; count < 50; ++count) items.push_back(notice_item("filler", Severity::Info));
  const Size size{20, 10};
  Pager pager(items, size);
  const auto first_row = [&] { return pager.view(size, {}).lines.front().text(); };
  CHECK(first_row() == "· filler");
  for (const KeyPress& key : KeyDecoder().feed("/fox jumps over ärger\r")) pager.handle_key(key, {});
  CHECK(first_row() == "· the quick brown");
}

TEST_CASE("the pager fills the screen whatever is pressed") {
  check_property([] {
    Items items;
    Size size{30, 8};
    Pager pager(items, size);
    for (const KeyPress& key :
         KeyDecoder().feed(text_from({"j", "k", "b", " ", "g", "G", "[", "]", "/a\r", "/z\r", "n", "N"}))) {
      if (*rc::gen::arbitrary<bool>()) items.push_back(user_item({.content = {Text{text_from({"a ", "\n", "汉"})}}}));
      if (*rc::gen::arbitrary<bool>()) items.push_back(drawn_item([](Look) { return Lines(); }));
      pager.handle_key(key, {});
      size = {*rc::gen::inRange(20, 23), *rc::gen::inRange(3, 12)};
      RC_ASSERT(pager.view(size, {}).height() == size.rows);
    }
  });
}

TEST_CASE("of equal matches, the file nearer the top comes first") {
  CHECK(best_files("readme", {"a/b/README.md", "documentation/README.md", "README.md", "red/made.c"}) ==
        Texts{"README.md", "documentation/README.md", "a/b/README.md"});
}

TEST_CASE("Alt+Y goes through earlier cuts, and Ctrl+] jumps to a character") {
  Typist typist;
  typist.type("one\x15two\x15\x19\x1by");
  CHECK(typist.composer.text() == "one");
  typist.type(
      "\x01\x1d"
      "eX\x1b\x1dnY");
  CHECK(typist.composer.text() == "oYnXe");
}

TEST_CASE("code in a list keeps its indentation as it was written") {
  const Texts rows = texts_of(render_markdown("1. Do:\n   ```\n   \ta\n   \t  b\n   \t\tc\n     d\n   ```\n", 40));
  CHECK(Texts(rows.begin() + 2, rows.end() - 1) == Texts{"\ta", "\t  b", "\t\tc", "  d"});
}

TEST_CASE("streamed Markdown looks as it does whole, fits its width and holds no control code") {
  check_property([] {
    const std::string text = text_from({"word ", "汉字", "\n", "\n\n", "- ", "1. ", "# ", "> ", "**", "`", "```cpp\n",
                                        "```\n", "|a|b|\n|-|-|\n", "\x1b[2J", "\t"});
    const int width = *rc::gen::inRange(20, 60);
    MarkdownStream stream;
    Lines rows;
    for (const std::string& part : cut_anywhere(text)) {
      stream.add(part);
      append(rows, stream.take_settled(width));
    }
    append(rows, stream.preview(width));
    RC_ASSERT(texts_of(rows) == texts_of(render_markdown(text, width)));
    // The terminal wraps a line of code itself, so that it can be copied whole.
    const bool has_code = text.find("```") != std::string::npos || text.find('\t') != std::string::npos;
    for (const Line& row : rows) {
      RC_ASSERT(has_code || row.width() <= width);
      RC_ASSERT(row.text().find('\x1b') == std::string::npos);
    }
  });
}

TEST_CASE("the caret stays in view and inside the width, whatever is typed") {
  check_property([] {
    Typist typist;
    typist.type(text_from({"a", " ", "汉", "👨‍👩‍👧", "\n", "\x7f", "\x1b[A", "\x1b[B", "\x1b[D", "\x01",
                           "\x0b", "\x17", "\x19", "\x1f"}));
    const View view = typist.composer.editor_view(20, 3);
    RC_ASSERT(view.caret.has_value());
    RC_ASSERT(view.height() <= 3 && view.caret->row < view.height() && view.caret->column <= 20);
  });
}

TEST_CASE("Emacs keys cut, yank and undo") {
  Typist typist;
  typist.type("one two three\x17\x17\x01\x19 ");
  CHECK(typist.composer.text() == "two three one ");
  typist.type("\x1f\x1f");
  CHECK(typist.composer.text() == "one ");
}

TEST_CASE("a long paste is one marker, which one Backspace removes") {
  Typist typist;
  const std::string pasted(2000, 'x');
  typist.type("a\x1b[200~" + pasted + "\x1b[201~");
  CHECK(typist.composer.text() == 'a' + pasted);
  CHECK(typist.composer.editor_view(80, 5).height() == 1);
  typist.type("\x7f");
  CHECK(typist.composer.text() == "a");
}

TEST_CASE("a paste stays marked through editing, cutting, undo and the history") {
  const std::string pasted = GENERATE(std::string("copied words"), std::string(2000, 'x'));
  const MarkedText expected = MarkedText("see ").append(pasted, Origin::Paste).append(" ok");
  Typist typist;
  typist.type("\x1b[200~" + pasted + "\x1b[201~ ok\x01see \x05");
  SECTION("as it is") {}
  SECTION("cut and yanked") { typist.type("\x15\x19"); }
  SECTION("cut and undone") { typist.type("\x15\x1f"); }
  SECTION("recalled") {
    typist.composer.take();
    typist.type("\x1b[A");
  }
  SECTION("given back") { typist.composer.give_back(typist.composer.take()); }
  SECTION("edited outside") {
    typist.composer.revise("so " + pasted, Origin::Typed);
    typist.composer.revise(expected.str(), Origin::Typed);
  }
  CHECK(typist.composer.take() == expected);
}

TEST_CASE("the history keeps the draft") {
  Typist typist;
  typist.composer.remember(MarkedText("earlier"));
  typist.type("draft\x1b[A");
  CHECK(typist.composer.text() == "earlier");
  typist.type("\x1b[B");
  CHECK(typist.composer.text() == "draft");
}

TEST_CASE("Enter completes a command and sends it, but only completes a file") {
  Typist typist;
  CHECK_FALSE(typist.type("/rld\r"));
  CHECK(typist.composer.take().str() == "/reload");
  typist.composer.set_files({"src/main.cpp", "my notes.md"});
  CHECK(typist.type("see @notes\r"));
  CHECK(typist.composer.text() == "see @\"my notes.md\" ");
}

}  // namespace
}  // namespace piso::terminal
