#pragma once

#include <cstddef>
#include <memory>
#include <stop_token>
#include <string_view>

namespace piso {

/// A PCRE2 pattern, for one thread. The text that it searches need not be valid UTF-8.
class LinePattern {
 public:
  struct Options {
    bool literal = false;
    bool ignore_case = false;
  };

  struct Match {
    enum class Kind { None, Found, TooCostly };

    Kind kind = Kind::None;
    std::size_t offset = 0;
  };

  /// Throws an Error that says what is wrong with the pattern, and where.
  LinePattern(std::string_view pattern, Options options);
  ~LinePattern();

  /// A search that takes seconds, or that `stop` ends, is TooCostly.
  Match search(std::string_view line, const std::stop_token& stop);
  /// False if none of these lines can match. It is far quicker than a search of each.
  bool may_match(std::string_view lines);

 private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace piso
