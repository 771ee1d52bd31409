#include "admission/comparison.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "language/duration.hpp"
#include "language/grounding.hpp"
#include "language/intent.hpp"
#include "language/rewording.hpp"
#include "language/topics.hpp"
#include "memory/prompt.hpp"

namespace sleeptime {
namespace {

constexpr std::size_t kMostLikeLines = 3;
constexpr std::size_t kMostTermsOfShortLine = 2;
constexpr double kLeastOverlapOfLikeLine = 0.4;
/// With so few lines, a small model is asked about each pair. It answers that better than a list, and no more slowly.
constexpr std::size_t kMostLinesComparedInFull = 3;

/// The lines that a proposal may repeat or replace: those of memory, and those of the proposals before it.
Strings old_lines_for(const Tree& tree, const std::vector<Proposal>& proposals, std::size_t index) {
  const Project& project = proposals[index].statement.project;
  Strings old_lines;
  for (const MemoryLine& line : bullets_for(tree, project)) old_lines.push_back(bullet_text(line.text));
  for (std::size_t earlier = 0; earlier < index; ++earlier) {
    const Proposal& other = proposals[earlier];
    const bool is_in_reach = other.scope != Scope::Project || other.statement.project == project;
    const bool is_sibling = other.statement.source.sentence == proposals[index].statement.source.sentence;
    if (!other.text.empty() && is_in_reach && !is_sibling && std::ranges::count(old_lines, other.text) == 0)
      old_lines.push_back(other.text);
  }
  return old_lines;
}

/// Whether the line came from the same prompt as the proposal, and the proposal only goes on from there. People follow
/// a rule with its reason, an example or another rule, and a small model takes any of them for a replacement.
bool is_continued_by(const std::string& old_line, const Proposal& proposal, const std::vector<Proposal>& proposals) {
  const Source& source = proposal.statement.source;
  const bool is_of_same_prompt = std::ranges::any_of(proposals, [&](const Proposal& other) {
    return other.text == old_line && other.statement.source.conversation == source.conversation &&
           other.statement.source.message_id == source.message_id;
  });
  return is_of_same_prompt && !corrects_something(proposal.statement.text);
}

/// The most similar line comes first. Of two that are equally similar, the later one does.
Strings most_like(std::string_view text, const Strings& old_lines, std::size_t most, double least_overlap) {
  const Stems stems = stems_of(text);
  std::multimap<double, std::string, std::greater<>> ranked;
  for (auto old_line = old_lines.rbegin(); old_line != old_lines.rend(); ++old_line) {
    const Stems others = stems_of(*old_line);
    const auto shared = static_cast<double>(count_shared(stems, others));
    if (overlap(stems, others) >= least_overlap)
      ranked.emplace(shared / static_cast<double>(stems.size() + others.size()), *old_line);
  }
  Strings most_similar;
  for (const auto& [likeness, old_line] : ranked) {
    if (most_similar.size() < most) most_similar.push_back(old_line);
  }
  return most_similar;
}

struct Comparison {
  Proposal* proposal;
  Strings old_lines;
  Strings picked;  ///< The old lines that the model is asked about.
};

std::string bullets_missing_from(std::string_view files, const std::vector<Comparison*>& comparisons) {
  std::string text;
  std::set<std::string> listed;
  for (const Comparison* comparison : comparisons) {
    for (const std::string& old_line : comparison->old_lines) {
      if (!contains(files, old_line) && listed.insert(old_line).second) text += "- " + old_line + '\n';
    }
  }
  return text;
}

/// `files` is memory as the prompt has it, with the headings and prose that a bullet may lean on. It may be empty.
void ask_for_related_lines(const Questioner& questioner, const std::string& files,
                           const std::vector<Comparison*>& comparisons) {
  const std::string bullets = bullets_missing_from(files, comparisons);
  if (!questioner.has_room_for(files + bullets)) return;
  Strings claims;
  for (const Comparison* comparison : comparisons) claims.push_back(comparison->proposal->claim());
  const Strings copies = find_related_lines(questioner, claims, files, bullets);
  for (std::size_t index = 0; index < comparisons.size(); ++index) {
    Comparison& comparison = *comparisons[index];
    for (const std::string& old_line : most_like(copies[index], comparison.old_lines, 1, 0.7)) {
      if (std::ranges::count(comparison.picked, old_line) == 0) comparison.picked.push_back(old_line);
    }
  }
}

/// Whether the sentence may change a line with which it shares no words. A long one that changes a rule usually says
/// so, or shares words with that rule.
bool may_change_unlike_line(const Comparison& comparison) {
  const std::string& sentence = comparison.proposal->statement.text;
  const bool is_short = stems_of(comparison.proposal->claim()).size() <= kMostTermsOfShortLine;
  return announces_a_change(sentence) || (comparison.picked.empty() && (is_short || states_a_habit(sentence)));
}

/// A large model is asked once for each project. A small one would copy a proposal itself if it found it among the
/// lines, so it is asked about one proposal at a time, and only where that is needed.
void pick_related_lines(const Questioner& questioner, const Tree& tree, std::vector<Comparison>& comparisons) {
  std::map<std::string, std::vector<Comparison*>> by_project;
  for (Comparison& it : comparisons) {
    if (it.picked.size() == it.old_lines.size()) continue;
    if (questioner.has_large_model()) {
      by_project[it.proposal->statement.project.key].push_back(&it);
    } else if (may_change_unlike_line(it) && it.old_lines.size() <= kMostLinesComparedInFull) {
      it.picked = it.old_lines;
    } else if (may_change_unlike_line(it)) {
      ask_for_related_lines(questioner, "", {&it});
    }
  }
  for (const auto& [key, open] : by_project) {
    const Strings& folders = open.front()->proposal->statement.project.folders;
    ask_for_related_lines(questioner, render_memory(Snapshot::of(tree), folders), open);
  }
}

/// A model calls two lines duplicates that differ in the one name, number or denial that matters.
bool adds_a_value(const std::string& line, const std::string& other) {
  const Stems known = stems_of(other);
  const auto is_new_value = [&](const std::string& stem) { return !known.contains(stem) && is_value(stem); };
  return std::ranges::any_of(stems_of(line), is_new_value) || contradicts(line, other);
}

/// A removal is the costly mistake, so a small model's "replaces" is doubted where the words speak against it.
bool is_doubtful_replacement(const Comparison& comparison, const std::string& old_line) {
  const std::string& claim = comparison.proposal->claim();
  const auto shares_words = [&](const std::string& line) { return count_shared(stems_of(line), stems_of(claim)) > 0; };
  if (comparison.proposal->text.empty())
    return !shares_words(old_line) && std::ranges::any_of(comparison.picked, shares_words);
  const auto has_value = [](const std::string& line) { return std::ranges::any_of(stems_of(line), is_value); };
  if (!has_value(old_line) || has_value(claim) || contradicts(claim, old_line)) return false;
  const std::string& sentence = comparison.proposal->statement.text;
  // "We have a new naming convention" only announces what the next sentence may say.
  if (speaks_of_conventions(claim) && !corrects_something(sentence)) return true;
  const bool says_so = shares_words(old_line) ? announces_a_change(sentence) : corrects_something(sentence);
  return stems_of(claim).size() > kMostTermsOfShortLine && !says_so;
}

void note_relation(Proposal& proposal, const std::string& old_line, Relation relation) {
  if (relation == Relation::Independent) return;
  const bool repeats =
      relation == Relation::Duplicate && !proposal.text.empty() && !adds_a_value(proposal.text, old_line);
  if (repeats) {
    proposal.repeats.push_back(old_line);
  } else {
    proposal.replaces.push_back(old_line);
  }
}

}  // namespace

std::vector<MemoryLine> bullets_for(const Tree& tree, const Project& project) {
  std::vector<MemoryLine> lines = bullets_beside(tree, notes_of(project.key));
  for (const std::string& folder : project.folders) {
    if (folder == project.key) continue;
    for (MemoryLine& line : bullets_beside(tree, notes_of(folder))) {
      if (!is_root_file(line.path)) lines.push_back(std::move(line));
    }
  }
  return lines;
}

void reuse_stored_wording(Proposal& proposal, const Tree& tree, const RecentHistory& history) {
  for (const MemoryLine& line : bullets_for(tree, proposal.statement.project)) {
    const bool is_alike = overlap(stems_of(line.text), stems_of(proposal.text)) >= 0.5;
    if (is_alike && history.came_from(line.text, proposal.statement.source)) proposal.text = bullet_text(line.text);
  }
}

void compare_with_memory(const Questioner& questioner, const Tree& tree, const RecentHistory& history,
                         std::vector<Proposal>& proposals) {
  std::vector<Comparison> comparisons;
  for (std::size_t index = 0; index < proposals.size(); ++index) {
    Proposal& proposal = proposals[index];
    reuse_stored_wording(proposal, tree, history);
    Strings old_lines = old_lines_for(tree, proposals, index);
    const auto is_same = [&](const std::string& old_line) { return says_the_same(old_line, proposal.text); };
    std::ranges::copy_if(old_lines, std::back_inserter(proposal.repeats), is_same);
    std::erase_if(old_lines, is_same);
    if (!questioner.has_large_model()) {
      std::erase_if(old_lines, [&](const std::string& line) { return is_continued_by(line, proposal, proposals); });
    }
    comparisons.push_back(
        {&proposal, old_lines, most_like(proposal.claim(), old_lines, kMostLikeLines, kLeastOverlapOfLikeLine)});
  }
  pick_related_lines(questioner, tree, comparisons);

  // A small model calls two rules independent if only one of them begins with "from now on, I want you to".
  const auto bare = [&](const std::string& line) {
    return questioner.has_large_model() ? line : std::string(without_framing(line));
  };
  std::vector<LinePair> pairs;
  for (const Comparison& comparison : comparisons) {
    for (const std::string& old_line : comparison.picked)
      pairs.push_back({bare(old_line), bare(comparison.proposal->claim())});
  }
  const std::vector<Relation> relations = compare_lines(questioner, pairs);
  auto relation = relations.begin();
  for (const Comparison& comparison : comparisons) {
    for (const std::string& old_line : comparison.picked) {
      const Relation answer = *relation++;
      const bool is_doubted = answer == Relation::Replaces && !questioner.has_large_model() &&
                              is_doubtful_replacement(comparison, old_line);
      if (!is_doubted) note_relation(*comparison.proposal, old_line, answer);
    }
  }
}

}  // namespace sleeptime
