#pragma once

#include <clocale>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace sleeptime {

/// Takes the letter case out of text, in any script and whatever the user's locale is.
class CaseFolder {
 public:
  CaseFolder();

  /// An element for each character of the UTF-8.
  std::wstring fold(std::string_view text) const;

 private:
  std::shared_ptr<std::remove_pointer_t<locale_t>> locale_;
};

}  // namespace sleeptime
