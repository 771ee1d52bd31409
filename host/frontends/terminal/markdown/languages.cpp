#include "frontends/terminal/markdown/languages.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"

namespace piso::terminal {
namespace {

constexpr auto kLanguages = std::to_array<Language>({
    {"c h cc cpp cxx hpp hh c++", "//", true, "\"'", "",
     "auto bool break case catch char class co_await co_return concept const constexpr continue default define delete "
     "do double else endif enum explicit extern false final float for friend goto if ifdef ifndef include inline int "
     "long mutable namespace new noexcept nullptr operator override pragma private protected public requires return "
     "short signed sizeof static struct switch template this throw true try typedef typename union unsigned using "
     "virtual void volatile while"},
    {"py python python3 pyi", "#", false, "\"'", "\"\"\"",
     "False None True and as assert async await break case class continue def del elif else except finally for from "
     "global if import in is lambda match nonlocal not or pass raise return try while with yield"},
    {"js jsx mjs cjs ts tsx javascript typescript", "//", true, "\"'", "`",
     "as async await break case catch class const continue default delete do else enum export extends false finally "
     "for from function if implements import in instanceof interface let new null of private public readonly return "
     "static super switch this throw true try type typeof undefined var void while yield"},
    {"rs rust", "//", true, "\"", "",
     "Self as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod "
     "move mut pub ref return self static struct super trait true type unsafe use where while"},
    {"go golang", "//", true, "\"'", "`",
     "break case chan const continue default defer else false for func go goto if import interface map nil package "
     "range return select struct switch true type var"},
    {"java kt kotlin cs csharp swift scala dart php zig", "//", true, "\"'", "\"\"\"",
     "abstract async await bool boolean break case catch class const continue def default do double else enum extends "
     "false final finally float fn for fun func function guard if implements import in int interface let long "
     "namespace new nil null object override package private protected pub public return static struct super switch "
     "this throw throws true try using val var void when while"},
    {"sh bash zsh shell console dockerfile makefile make", "#", false, "\"'", "",
     "case do done elif else esac exit export fi for function if in local return set source then until while CMD COPY "
     "ENV FROM RUN WORKDIR"},
    {"rb ruby ex exs elixir", "#", false, "\"'", "",
     "begin case class def defmodule do else elsif end ensure false fn if module nil require rescue return self then "
     "true unless when while yield"},
    {"lua", "--", false, "\"'", "",
     "and break do else elseif end false for function if in local nil not or repeat return then true until while"},
    {"sql", "--", true, "\"'", "",
     "ALTER AND AS BY CREATE DELETE DROP FROM GROUP HAVING IN INDEX INSERT INTO JOIN KEY LEFT LIMIT NOT NULL ON OR "
     "ORDER PRIMARY SELECT SET TABLE UPDATE VALUES WHERE WITH and as by create delete from group insert into join "
     "limit not null on or order select set table update values where with"},
    {"json jsonc jsonl json5", "//", true, "\"", "", "false null true"},
    {"yaml yml toml ini conf cmake", "#", false, "\"'", "", "false null true"},
    {"css scss html xml svg", "", true, "\"", "", ""},
});

bool lists(std::string_view list, std::string_view word) {
  for (std::size_t at = 0; !word.empty() && (at = list.find(word, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

}  // namespace

bool Language::is_keyword(std::string_view word) const { return lists(keywords, word); }

const Language* find_language(std::string_view name) {
  const std::string lower = to_lower(name);
  const auto* found =
      std::ranges::find_if(kLanguages, [&](const Language& known) { return lists(known.names, lower); });
  return found == kLanguages.end() ? nullptr : found;
}

}  // namespace piso::terminal
