#include "support/pattern.hpp"

#include <array>
#include <string>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "support/lazy_library.hpp"

#define PCRE(name) LAZY_FUNCTION(pcre_library, pcre2_##name##_8)

namespace sleeptime {
namespace {

void* pcre_library() {
  static void* const library = open_library("libpcre2-8.so.0");
  return library;
}

PCRE2_SPTR pcre_bytes(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

std::string pcre_message(int code) {
  std::array<PCRE2_UCHAR, 256> message{};
  PCRE(get_error_message)(code, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

}  // namespace

struct Pattern::Compiled {
  std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> code;
};

Pattern::Pattern(std::string_view expression) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = PCRE(compile)(pcre_bytes(expression), expression.size(), PCRE2_EXTENDED | PCRE2_USE_OFFSET_LIMIT,
                                   &error, &offset, nullptr);
  if (code == nullptr)
    fail("a pattern is malformed after \"{}\": {}", expression.substr(0, offset), pcre_message(error));
  compiled_ = std::make_shared<Compiled>(Compiled{{code, PCRE(code_free)}});
  PCRE(jit_compile)(code, PCRE2_JIT_COMPLETE);  // Where that is not allowed, PCRE2 interprets the pattern.
}

std::optional<Pattern::Range> Pattern::find(std::string_view text, Range starts) const {
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(PCRE(match_data_create)(2, nullptr),
                                                                             PCRE(match_data_free));
  const std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> context(
      PCRE(match_context_create)(nullptr), PCRE(match_context_free));
  PCRE(set_offset_limit)(context.get(), starts.end);
  const auto search = [&](std::uint32_t options) {
    return PCRE(match)(compiled_->code.get(), pcre_bytes(text), text.size(), starts.start, options, match.get(),
                       context.get());
  };
  int result = search(0);
  if (result == PCRE2_ERROR_JIT_STACKLIMIT) result = search(PCRE2_NO_JIT);
  if (result == PCRE2_ERROR_NOMATCH) return std::nullopt;
  if (result < 0) fail("a text could not be searched: {}", pcre_message(result));
  const PCRE2_SIZE* offsets = PCRE(get_ovector_pointer)(match.get()) + (result == 1 ? 0 : 2);
  return Range{offsets[0], offsets[1]};
}

}  // namespace sleeptime
