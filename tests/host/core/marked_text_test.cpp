#include "core/marked_text.hpp"

#include "support/catch.hpp"

namespace piso {
namespace {

/// The text, with brackets around what was not typed.
std::string bracketed(const MarkedText& text) {
  std::string shown = text.str();
  for (auto range = text.inserted().rbegin(); range != text.inserted().rend(); ++range) {
    shown.insert(range->end, "]").insert(range->start, "[");
  }
  return shown;
}

std::string revised(std::string_view typed, std::string_view revision) {
  return bracketed(MarkedText(typed).revised(revision, Origin::Plugin));
}

TEST_CASE("typing inside a paste splits it") {
  MarkedText text("abcd", Origin::Paste);
  text.replace(1, 3, MarkedText("x"));
  CHECK(bracketed(text) == "[a]x[d]");
  text.replace(1, 2, {});
  CHECK(bracketed(text) == "[ad]");
}

TEST_CASE("a revision marks what is new, by whole words and characters") {
  CHECK(revised("hi", "hi") == "hi");
  CHECK(revised("hi", "Be brief: hi, please") == "[Be brief: ]hi[, please]");
  CHECK(revised("I always use tabs", "I almost use tabs") == "I [almost] use tabs");
  CHECK(revised("我喜欢茶", "我喜爱茶") == "我喜[爱]茶");
  CHECK(revised("the first part; a second half", "A: a second half B: the first part") ==
        "[A:] a second half[ B: ]the first part");
  CHECK(revised("", "new") == "[new]");
}

TEST_CASE("stored ranges are cut to fit") {
  const MarkedText text("abcdef", {{Origin::File, 4, 99}, {Origin::Paste, 1, 5}, {Origin::Stdin, 3, 2}});
  CHECK(bracketed(text) == "a[bcde][f]");
}

}  // namespace
}  // namespace piso
