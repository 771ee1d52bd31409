#pragma once

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <fmt/core.h>

namespace piso {

/// A failure whose message is fit to show to the user as it is: one line that names the cause.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Throws an Error that ends in the text for the current `errno`.
template <typename... Args>
[[noreturn]] void throw_errno(fmt::format_string<Args...> format, Args&&... args) {
  const int code = errno;
  throw Error("{}: {}", fmt::format(format, std::forward<Args>(args)...), std::generic_category().message(code));
}

}  // namespace piso
