// Looking at the lines of a session without building their messages, which is some twenty times quicker.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

namespace piso {

struct SessionStats;

/// What places an entry in the tree. The views last as long as the line, and until the skimmer's next call.
struct Outline {
  std::string_view json;  ///< The entry as valid JSON.
  std::string_view type;
  std::string_view id;
  std::optional<std::string_view> parent_id;  ///< Empty for a root; no value if the line does not say.
  std::string_view subtype;                   ///< A message's role, or a custom entry's type.
};

/// Reads the start of a line that is laid out as pi and piso write it, and trusts the rest. It may well be damaged.
Outline outline_from_prefix(std::string_view line);

class Skimmer {
 public:
  Skimmer();
  ~Skimmer();

  /// Checks all of the line. Returns no value unless it is a JSON object with a type.
  std::optional<Outline> check(std::string_view line);
  /// Like check(), but of a message that starts and ends as usual it reads only the start.
  std::optional<Outline> skim(std::string_view line);

  void add_to(SessionStats& stats, std::string_view line);

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace piso
