#include "session/html_export.hpp"

#include "session_fixture.hpp"
#include "support/catch.hpp"

using namespace piso;

TEST_CASE_METHOD(SessionFixture, "no field of a session becomes markup") {
  const std::string text = R"("'><x-evil onx=1></title></pre>)";
  const RawJson object = to_raw({{text, text}, {"diff", text}});
  const Content content{Text{text}, Image{text, "image/png"}, Image{"AA==", text}};
  const auto session = Session::in_memory({.id = text, .cwd = text});
  session->append_name(text);
  session->append_message(make_message(UserMessage{content, text}));
  session->append_message(make_message(AssistantMessage{
      .content = {Text{"```" + text + "\n" + text + "\n```\n\n" + text + "\n\n<x-evil>\n"}, Thinking{text},
                  Text{"[a](javascript:alert(1)) ![b](http://localhost/\"onx=1) &lt;x-evil&gt;"},
                  ToolCall{"c", text, object}},
      .model = text,
      .stop_reason = StopReason::Error,
      .error_message = text}));
  session->append_message(make_message(ToolResultMessage{"c", text, {content, object}}));
  session->append_message(make_message(ToolResultMessage{"unasked", text, {content}}));
  session->append_message(make_message(BashExecution{text, text}));
  session->append_message(make_message(CustomMessage{text, content}));
  session->append_branch_summary({text, text}, {});
  session->append_compaction({.summary = text}, false);

  const std::string page = dir.read(export_html(*session, {}, dir.path()));
  CHECK_THAT(page, has_text("&quot;&#39;&gt;&lt;x-evil onx=1&gt;"));
  for (const char* markup : {"<x-evil", "\"'>", "\"onx", "href=", "src=\"http", "<script"}) {
    CHECK_THAT(page, !has_text(markup));
  }
}

TEST_CASE_METHOD(SessionFixture, "the page has the whole branch, compacted history included, and no other") {
  const auto session = create();
  const std::string root = session->append_message(make_user_message("the *start*"));
  session->append_message(reply_of("abandoned"));
  session->move_leaf(root);
  session->append_compaction({.summary = "so far"}, false);
  session->append_message(reply_of("**bold** and `code`"));

  const std::string page = dir.read(export_html(*session, "out.html", dir.path()));
  CHECK_THAT(page, has_text("the *start*") && has_text("so far") && !has_text("abandoned"));
  CHECK_THAT(page, has_text("<strong>bold</strong> and <code>code</code>"));
  CHECK_THROWS_WITH(export_html(*session, file, dir.path()), has_text("the session itself"));
}
