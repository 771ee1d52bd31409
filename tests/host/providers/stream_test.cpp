#include "providers/failure.hpp"
#include "providers/formats/think_tags.hpp"
#include "providers/http/sse.hpp"
#include "providers/sign_in/authorization.hpp"
#include "support/pieces.hpp"
#include "support/property.hpp"

namespace piso {
namespace {

TEST_CASE("events come out as they went in, whatever the line ends, comments and reads") {
  check_property([] {
    std::vector<std::string> sent;
    std::string stream;
    const std::string end = *rc::gen::element<std::string>("\n", "\r\n", "\r");
    for (int count = *rc::gen::inRange(0, 8); count > 0; --count) {
      const std::string first = 'x' + text_from({"a", ":", " ", "汉", "data:"});
      const bool has_two_lines = *rc::gen::arbitrary<bool>();
      stream += *rc::gen::element<std::string>("", ": ping" + end, end, "id: 1" + end);
      stream += *rc::gen::element<std::string>("data:", "data: ") + first + end +
                (has_two_lines ? "data: y" + end : "") + end;
      sent.push_back(has_two_lines ? first + "\ny" : first);
    }
    std::vector<std::string> received;
    SseSplitter splitter([&](const SseEvent& event) { received.emplace_back(event.data); });
    for (const std::string& part : cut_anywhere(stream)) splitter.feed(part);
    splitter.finish();
    RC_ASSERT(received == sent);
  });
}

TEST_CASE("an endless event is refused") {
  SseSplitter splitter([](const SseEvent&) {});
  CHECK_THROWS_AS(splitter.feed("data: " + std::string(kMaxEventBytes + 1, 'x')), ProviderFailure);
}

TEST_CASE("think tags are found however they are cut, and only at the start") {
  check_property([] {
    std::string thinking;
    std::string text;
    ThinkTags tags([&](std::string_view piece) { thinking += piece; }, [&](std::string_view piece) { text += piece; });
    for (const std::string& part : cut_anywhere("<think>a < b</think>use <think> tags")) tags.feed(part);
    tags.flush();
    RC_ASSERT(thinking == "a < b");
    RC_ASSERT(text == "use <think> tags");
  });
}

TEST_CASE("each server's wording of an overflow leads to a compaction") {
  const auto [status, body] = GENERATE(table<int, std::string>({
      {400,
       R"({"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 210000 tokens > 200000 maximum"}})"},
      {400, R"({"error":{"code":"context_length_exceeded","message":"No."}})"},
      {400, R"({"error":{"message":"Your input exceeds the context window of this model"}})"},
      {400, R"({"object":"error","message":"This model's Maximum Context Length is 4096 tokens","code":"400"})"},
      {400,
       R"json([{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)"}}])json"},
      {400, R"({"error":"This model's maximum prompt length is 131072"})"},
      {400, R"({"error":{"message":"Please reduce the length of the messages or completion."}})"},
      {400, R"({"error":{"type":"exceed_context_size_error","message":"request too big","n_ctx":4096}})"},
      {500, R"({"error":{"message":"Context size has been exceeded."}})"},
      {400,
       R"({"error":"Trying to keep the first 9000 tokens when context the overflows. The model is loaded with context length of only 4096"})"},
      {400,
       R"({"error":{"message":"Provider returned error","metadata":{"raw":"{\"message\":\"prompt is too long\"}"}}})"},
      {413, ""},
  }));
  INFO(body);
  CHECK(failure_from_response(status, {}, body).remedy == Remedy::Compact);
}

TEST_CASE("each known error is recognised in the wording that stands beside it") {
  for (const KnownError& known : known_errors()) {
    INFO(known.wording);
    const ProviderFailure failure = failure_from_event(known.wording);
    CHECK(failure.has(known.cause));
    CHECK((failure.remedy == Remedy::Compact) == (known.cause == Cause::Overflow));
  }
}

TEST_CASE("the PKCE challenge is that of RFC 7636, appendix B") {
  CHECK(pkce_challenge("dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk") == "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM");
}

TEST_CASE("a rate limit that speaks of tokens is no overflow") {
  const auto [status, body] = GENERATE(table<int, std::string>({
      {429, R"({"message":"ThrottlingException: Too many tokens, please wait before trying again."})"},
      {429, R"({"message":"Tokens per minute limit exceeded - too many tokens processed."})"},
      {413,
       R"({"error":{"code":"rate_limit_exceeded","message":"Request too large on tokens per minute, please reduce your message size"}})"},
  }));
  CHECK(failure_from_response(status, {}, body).remedy != Remedy::Compact);
}

TEST_CASE("a failure says what the server said, and whether to try again") {
  const ProviderFailure page =
      failure_from_response(502, {{"retry-after", "7"}}, "<html><title>Bad Gateway</title></html>");
  CHECK_THAT(page.what(), has_text("502") && has_text("Bad Gateway"));
  CHECK(page.remedy == Remedy::Retry);
  CHECK(page.retry_after == Millis(7000));
  CHECK(failure_from_response(401, {}, "{}").remedy == Remedy::None);
  CHECK(failure_from_event(R"({"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}})").remedy ==
        Remedy::Retry);
}

}  // namespace
}  // namespace piso
