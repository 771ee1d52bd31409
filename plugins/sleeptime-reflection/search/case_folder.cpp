#include "search/case_folder.hpp"

#include <cwchar>
#include <cwctype>

#include "support/error.hpp"

namespace sleeptime {

CaseFolder::CaseFolder() {
  const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (locale == nullptr) fail("search needs the locale C.UTF-8, which this system lacks");
  locale_.reset(locale, freelocale);
}

std::wstring CaseFolder::fold(std::string_view text) const {
  std::wstring folded(text.size(), L'\0');
  const char* rest = text.data();
  std::mbstate_t state{};
  const locale_t earlier = uselocale(locale_.get());
  const std::size_t count = mbsnrtowcs(folded.data(), &rest, text.size(), folded.size(), &state);
  uselocale(earlier);
  folded.resize(count <= folded.size() ? count : std::wcslen(folded.c_str()));
  // By way of the capital, so that letters with two small forms, such as the Greek sigma, get one.
  for (wchar_t& letter : folded) {
    letter = static_cast<wchar_t>(towlower_l(towupper_l(static_cast<wint_t>(letter), locale_.get()), locale_.get()));
  }
  return folded;
}

}  // namespace sleeptime
