#pragma once

#include <string>
#include <string_view>

namespace sleeptime {

/// A Markdown file, however it was saved.
struct Document {
  std::string front_matter;  ///< With its two `---` lines; empty if there is none.
  std::string name;
  std::string description;
  std::string body;

  static Document parse(std::string_view bytes);
  /// Its front matter with another name and description. Other keys stay.
  std::string front_matter_with(const std::string& new_name, const std::string& new_description) const;
};

std::string front_matter_for(std::string_view name, std::string_view description);

}  // namespace sleeptime
