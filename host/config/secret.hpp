#pragma once

#include <stop_token>
#include <string>

#include "base/process.hpp"

namespace piso {

/// A key or header value as a config file gives it: text with `$NAME` and `${NAME}` in it, or `!command`.
struct Secret {
  std::string expression;
  std::string origin;     ///< For messages, which never show the expression or its value.
  Environment variables;  ///< Looked at before the real environment.

  static Secret literal(const std::string& text, std::string origin);

  bool is_command() const { return expression.starts_with('!'); }
  /// Whether its variables are set. Runs nothing.
  bool is_available() const;
  /// One line of text. Throws an Error if a variable is unset, or the command fails or is stopped.
  std::string reveal(const std::stop_token& stop = {}) const;
};

}  // namespace piso
