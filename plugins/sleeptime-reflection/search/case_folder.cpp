#include "search/case_folder.hpp"

#include <cstring>
#include <cwchar>
#include <cwctype>

#include "support/error.hpp"

namespace sleeptime {

CaseFolder::CaseFolder() {
  const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (locale == nullptr) fail("search needs the locale C.UTF-8, which this system lacks");
  locale_.reset(locale, freelocale);
}

std::string CaseFolder::fold(std::string_view text) const {
  std::wstring letters(text.size(), L'\0');
  std::string folded(text.size() * 3 / 2, '\0');  // A few letters of two bytes have a small form of three.
  const char* next_byte = text.data();
  const wchar_t* next_letter = letters.data();
  std::mbstate_t state{};

  const locale_t earlier = uselocale(locale_.get());
  mbsnrtowcs(letters.data(), &next_byte, text.size(), letters.size(), &state);
  // By way of the capital, so that letters with two small forms, such as the Greek sigma, get one.
  for (wchar_t& letter : letters)
    letter = static_cast<wchar_t>(std::towlower(std::towupper(static_cast<wint_t>(letter))));
  state = {};
  wcsnrtombs(folded.data(), &next_letter, letters.size(), folded.size(), &state);
  uselocale(earlier);
  folded.resize(std::strlen(folded.c_str()));
  return folded;
}

}  // namespace sleeptime
