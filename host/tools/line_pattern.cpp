#include "tools/line_pattern.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "tools/required_texts.hpp"

namespace piso {
namespace {

template <typename Object>
using PcreHandle = std::unique_ptr<Object, void (*)(Object*)>;

PCRE2_SPTR pcre_bytes(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

/// In a longer line, a search can take minutes without reaching any of PCRE2's own limits.
constexpr std::size_t kMaxUnwatchedLineBytes = 1000;
constexpr std::chrono::seconds kMaxTimePerLine(2);

PcreHandle<pcre2_code> compile_pattern(std::string_view pattern, std::uint32_t flags) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  PcreHandle<pcre2_code> code(pcre2_compile(pcre_bytes(pattern), pattern.size(), flags, &error, &offset, nullptr),
                              pcre2_code_free);
  if (!code) {
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(error, message.data(), message.size());
    throw Error("the pattern is not a regular expression: {} at offset {}; set literal to search for it as it is",
                reinterpret_cast<const char*>(message.data()), offset);
  }
  pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);  // Where this fails, the pattern is interpreted.
  return code;
}

/// PCRE2 calls `check` before each item of a pattern that was compiled for it.
struct SearchWatch {
  const std::stop_token& stop;
  SteadyClock::time_point deadline = SteadyClock::now() + kMaxTimePerLine;
  unsigned calls = 0;

  static int check(pcre2_callout_block*, void* data) {
    auto& watch = *static_cast<SearchWatch*>(data);
    const bool must_end =
        ++watch.calls % 64 == 0 && (watch.stop.stop_requested() || SteadyClock::now() > watch.deadline);
    return must_end ? PCRE2_ERROR_CALLOUT : 0;
  }
};

}  // namespace

struct LinePattern::Compiled {
  std::string pattern;
  std::uint32_t flags;
  PcreHandle<pcre2_code> code = compile_pattern(pattern, flags);
  PcreHandle<pcre2_code> watched_code{nullptr, pcre2_code_free};  ///< It is compiled at the first long line.
  PcreHandle<pcre2_match_data> match{pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
  std::vector<PcreHandle<pcre2_code>> required{};  ///< Every match holds one of these texts, unless there are none.

  int search(std::string_view line) const {
    return pcre2_match(code.get(), pcre_bytes(line), line.size(), 0, 0, match.get(), nullptr);
  }

  int search_watched(std::string_view line, const std::stop_token& stop) {
    if (!watched_code) watched_code = compile_pattern(pattern, flags | PCRE2_AUTO_CALLOUT);
    const PcreHandle<pcre2_match_context> context(pcre2_match_context_create(nullptr), pcre2_match_context_free);
    SearchWatch watch{stop};
    pcre2_set_callout(context.get(), SearchWatch::check, &watch);
    return pcre2_match(watched_code.get(), pcre_bytes(line), line.size(), 0, 0, match.get(), context.get());
  }
};

LinePattern::LinePattern(std::string_view pattern, Options options) {
  const std::uint32_t flags = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | (options.ignore_case ? PCRE2_CASELESS : 0);
  compiled_ =
      std::make_unique<Compiled>(Compiled{std::string(pattern), flags | (options.literal ? PCRE2_LITERAL : PCRE2_UCP)});
  for (const std::string& text : options.literal ? std::vector{std::string(pattern)} : required_texts(pattern)) {
    compiled_->required.push_back(compile_pattern(text, flags | PCRE2_LITERAL));
  }
}

LinePattern::~LinePattern() = default;

LinePattern::Match LinePattern::search(std::string_view line, const std::stop_token& stop) {
  const int outcome =
      line.size() > kMaxUnwatchedLineBytes ? compiled_->search_watched(line, stop) : compiled_->search(line);
  if (outcome < 0) return {outcome == PCRE2_ERROR_NOMATCH ? Match::Kind::None : Match::Kind::TooCostly};
  return {Match::Kind::Found, pcre2_get_ovector_pointer(compiled_->match.get())[0]};
}

bool LinePattern::may_match(std::string_view lines) {
  const auto occurs = [&](const PcreHandle<pcre2_code>& text) {
    return pcre2_match(text.get(), pcre_bytes(lines), lines.size(), 0, 0, compiled_->match.get(), nullptr) !=
           PCRE2_ERROR_NOMATCH;
  };
  return compiled_->required.empty() || std::ranges::any_of(compiled_->required, occurs);
}

}  // namespace piso
