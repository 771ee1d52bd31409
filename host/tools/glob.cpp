#include "tools/glob.hpp"

#include <algorithm>
#include <optional>

#include <fnmatch.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxGlobBytes = 4096;
constexpr std::size_t kMaxBraceExpansions = 1000;

/// The patterns that the first innermost `{a,b}` of `pattern` stands for; none if it has no braces.
std::vector<std::string> expand_one_brace(std::string_view pattern) {
  std::optional<std::size_t> open;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\') {
      ++at;
    } else if (pattern[at] == '{') {
      open = at;
    } else if (pattern[at] == '}' && open) {
      std::vector<std::string> patterns;
      for (const std::string_view choice : split(pattern.substr(*open + 1, at - *open - 1), ',')) {
        patterns.push_back(std::string(pattern.substr(0, *open)).append(choice).append(pattern.substr(at + 1)));
      }
      return patterns;
    }
  }
  return {};
}

}  // namespace

Glob::Glob(std::string_view pattern) {
  for (const std::string_view part : split(pattern, '/')) {
    if (!part.empty()) parts_.emplace_back(part);
  }
  if (!parts_.empty() && parts_.back() == "**") parts_.emplace_back("*");  // `a/**` is what is in `a`, not `a` itself.
}

bool Glob::matches(const PathParts& path, std::size_t skipped) const {
  const auto fits = [&](std::size_t part, std::size_t at) {
    return fnmatch(parts_[part].c_str(), path[at].c_str(), 0) == 0;
  };
  if (parts_.empty() || path.size() <= skipped || !fits(parts_.size() - 1, path.size() - 1)) return false;

  // On a mismatch the latest `**` takes one more folder. Earlier ones never need to, so this stays quadratic.
  std::optional<std::size_t> after_stars;
  std::size_t resume_at = 0;
  std::size_t part = 0;
  for (std::size_t at = skipped; at < path.size();) {
    if (part < parts_.size() && parts_[part] == "**") {
      after_stars = ++part;
      resume_at = at;
    } else if (part < parts_.size() && fits(part, at)) {
      ++part;
      ++at;
    } else if (after_stars) {
      part = *after_stars;
      at = ++resume_at;
    } else {
      return false;
    }
  }
  return part == parts_.size();
}

PathFilter::PathFilter(std::string_view pattern) : negated_(pattern.starts_with('!')) {
  if (pattern.size() > kMaxGlobBytes) throw Error("the glob is longer than {} bytes", kMaxGlobBytes);
  std::vector<std::string> pending{std::string(pattern.substr(negated_ ? 1 : 0))};
  while (!pending.empty()) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    const std::vector<std::string> expanded = expand_one_brace(next);
    if (expanded.empty()) alternatives_.emplace_back(next.starts_with("./") ? next.substr(2) : "**/" + next);
    pending.insert(pending.end(), expanded.begin(), expanded.end());
    if (pending.size() + alternatives_.size() > kMaxBraceExpansions) {
      throw Error("the glob has more than {} alternatives", kMaxBraceExpansions);
    }
  }
}

bool PathFilter::accepts(const PathParts& path) const {
  return std::ranges::any_of(alternatives_, [&](const Glob& glob) { return glob.matches(path); }) != negated_;
}

}  // namespace piso
