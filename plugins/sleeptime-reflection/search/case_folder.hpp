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

  /// From UTF-8 to UTF-8, with as many characters. It ends at a byte that is NUL or not UTF-8.
  std::string fold(std::string_view text) const;

 private:
  std::shared_ptr<std::remove_pointer_t<locale_t>> locale_;
};

}  // namespace sleeptime
