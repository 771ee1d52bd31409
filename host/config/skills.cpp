#include "config/skills.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/folders.hpp"
#include "config/front_matter.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxSkillNameBytes = 64;
constexpr std::size_t kMaxSkillDescriptionBytes = 4096;  // The standard's 1024 characters, in any script.

class SkillFinder {
 public:
  SkillFinder(const PathRules& rules, const Warn& warn) : rules_(rules), warn_(warn) {}

  void search(const Path& place) {
    if (is_folder(place)) {
      search_folder(place, true);
    } else if (is_present(place)) {
      add(place, true);
    }
  }

  std::vector<Skill> take() { return std::move(skills_); }

 private:
  /// Below a skill there are only its own files. A loose Markdown file counts at the top alone.
  void search_folder(const Path& folder, bool is_top) {
    if (!seen_.insert(real_path(folder)).second) return;
    if (is_present(folder / "SKILL.md")) return add(folder / "SKILL.md", true);
    for (const Path& entry : visible_entries(folder)) {
      if (is_folder(entry)) {
        if (entry.filename() != "node_modules") search_folder(entry, false);
      } else if (is_top && entry.extension() == ".md") {
        add(entry, false);
      }
    }
  }

  void add(const Path& file, bool must_be_skill) {
    if (!rules_.allows(file) || !seen_.insert(real_path(file)).second) return;
    const auto document = read_markdown_document(file, warn_);
    if (!document) return;
    Skill skill{.name = document->field("name"),
                .description = std::string(utf8_head(document->field("description"), kMaxSkillDescriptionBytes)),
                .file = file,
                .hidden_from_model = to_lower(document->field("disable-model-invocation")) == "true"};
    if (skill.name.empty()) skill.name = file.filename() == "SKILL.md" ? file.parent_path().filename() : file.stem();
    if (skill.description.empty() && !must_be_skill) return;
    if (const std::string fault = fault_of(skill); !fault.empty()) {
      warn_(fmt::format("{}: the skill is not loaded: {}", file.native(), fault));
    } else {
      skills_.push_back(std::move(skill));
    }
  }

  std::string fault_of(const Skill& skill) const {
    if (skill.description.empty()) return "its front matter has no description";
    if (skill.name.size() > kMaxSkillNameBytes || skill.name.find_first_of("\"<>\n") != std::string::npos) {
      return fmt::format("its name must be at most {} bytes, without quotes or angle brackets", kMaxSkillNameBytes);
    }
    const auto twin = std::ranges::find(skills_, skill.name, &Skill::name);
    return twin == skills_.end() ? "" : fmt::format("{} has the same name", twin->file.native());
  }

  const PathRules& rules_;
  const Warn& warn_;
  std::set<Path> seen_;  ///< Symlinks may lead to one skill twice, or round in a circle.
  std::vector<Skill> skills_;
};

}  // namespace

std::vector<Skill> load_skills(const std::vector<Path>& places, const PathRules& rules, const Warn& warn) {
  SkillFinder finder(rules, warn);
  for (const Path& place : places) finder.search(place);
  return finder.take();
}

MarkedText invoke_skill(const Skill& skill, const MarkedText& arguments) {
  std::string problem = skill.file.native() + " is gone";
  const auto document = read_markdown_document(skill.file, [&](const std::string& line) { problem = line; });
  if (!document) throw Error("cannot use the skill {}: {}", skill.name, problem);
  // pi recognises this shape in a session, and folds it.
  const std::string block =
      fmt::format("<skill name=\"{}\" location=\"{}\">\nIts relative paths start at {}.\n\n{}\n</skill>", skill.name,
                  skill.file.native(), skill.file.parent_path().native(), document->body);
  return MarkedText(block, Origin::Skill).join("\n\n", arguments);
}

}  // namespace piso
