#include "tools/line_pattern.hpp"

#include <array>
#include <cstdint>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/error.hpp"

namespace piso {
namespace {

template <typename Object>
using PcreHandle = std::unique_ptr<Object, void (*)(Object*)>;

PCRE2_SPTR pcre_bytes(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

}  // namespace

struct LinePattern::Compiled {
  PcreHandle<pcre2_code> code{nullptr, pcre2_code_free};
  PcreHandle<pcre2_match_data> match{pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
};

LinePattern::LinePattern(std::string_view pattern, Options options) : compiled_(std::make_unique<Compiled>()) {
  const std::uint32_t flags = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | (options.literal ? PCRE2_LITERAL : PCRE2_UCP) |
                              (options.ignore_case ? PCRE2_CASELESS : 0);
  int error = 0;
  PCRE2_SIZE offset = 0;
  compiled_->code.reset(pcre2_compile(pcre_bytes(pattern), pattern.size(), flags, &error, &offset, nullptr));
  if (!compiled_->code) {
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(error, message.data(), message.size());
    throw Error("the pattern is not a regular expression: {} at offset {}; set literal to search for it as it is",
                reinterpret_cast<const char*>(message.data()), offset);
  }
  pcre2_jit_compile(compiled_->code.get(), PCRE2_JIT_COMPLETE);  // Where this fails, the pattern is interpreted.
}

LinePattern::~LinePattern() = default;

LinePattern::Match LinePattern::search(std::string_view line) {
  const int outcome =
      pcre2_match(compiled_->code.get(), pcre_bytes(line), line.size(), 0, 0, compiled_->match.get(), nullptr);
  if (outcome < 0) return {outcome == PCRE2_ERROR_NOMATCH ? Match::Kind::None : Match::Kind::TooCostly};
  return {Match::Kind::Found, pcre2_get_ovector_pointer(compiled_->match.get())[0]};
}

}  // namespace piso
