// Each line is only outlined (skimmer.hpp): its id and parent go into the tree, and its place into the journal. A
// damaged line is searched for whole entries, and the children of a lost entry are joined to the nearest intact one.
// The faults are collected by kind and reported in one warning.
#include "session/loader.hpp"

#include <unordered_map>

#include "base/json.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "session/entry_json.hpp"
#include "session/line_reader.hpp"

namespace piso {
namespace {

/// Lines this near the end are checked in full. Those before are mostly compacted, and are checked when they are read.
constexpr std::uint64_t kCheckedTailBytes = 4 << 20;

/// The lines that have one kind of fault.
class LineList {
 public:
  void add(std::uint32_t number) {
    if (++count_ <= kShown) shown_.push_back(std::to_string(number));
  }

  void report(std::string_view fault, std::vector<std::string>& findings) const {
    if (count_ == 0) return;
    const std::string more = count_ > kShown ? fmt::format(" and {} more", count_ - kShown) : "";
    findings.push_back(fmt::format("{} {}{}: {}", count_ == 1 ? "line" : "lines", join(shown_, ", "), more, fault));
  }

 private:
  static constexpr std::size_t kShown = 5;
  std::vector<std::string> shown_;
  std::size_t count_ = 0;
};

/// Whether the entry's type or role is a misspelling of a known one. Any other may be that of a later pi.
bool is_misspelt(const Outline& outline) {
  static const std::vector<std::string> kRoles{"assistant", "toolResult", "user", "bashExecution", "custom", "system"};
  static const std::vector<std::string> kTypes{"custom",         "compaction",   "custom_message",
                                               "branch_summary", "context_edit", "message"};
  const bool is_message = outline.type == "message";
  const std::string_view name = is_message ? outline.subtype : outline.type;
  const std::vector<std::string>& known = is_message ? kRoles : kTypes;
  return name != "usage" && std::ranges::find(known, name) == known.end() && nearest_spelling(name, known);
}

class SessionLoader {
 public:
  SessionLoader(const Path& file, Journal& journal, EntryTree& tree) : file_(file), journal_(journal), tree_(tree) {}

  std::optional<SessionHeader> load(const Warn& warn) {
    const std::uint64_t size = size_of(journal_.fd());
    LineReader lines(journal_.fd());
    while (const auto line = lines.next()) {
      if (!first_line_) first_line_ = utf8_head(line->text, 1 << 13);
      const bool in_tail = line->end + kCheckedTailBytes > size;
      if (!take(*line, in_tail ? skimmer_.check(line->text) : skimmer_.skim(line->text))) take_damaged(*line);
    }
    if (!first_line_) return std::nullopt;
    if (!header_ && tree_.size() == 0) {
      throw Error("{} is not a session, or is damaged beyond recovery", file_.native());
    }

    const std::vector<std::string> faults = findings();
    if (!faults.empty()) warn(fmt::format("session {}: {}. The rest is kept", file_.native(), join(faults, "; ")));
    return header_ ? *header_ : recover_header(file_, *first_line_);
  }

 private:
  struct Link {
    std::string parent_id;
    std::uint32_t line_number;
  };

  bool take(const LineReader::Line& line, const std::optional<Outline>& outline) {
    if (!outline || outline->id.empty()) return false;
    if (outline->type == "session") {
      if (!header_) header_ = header_from_json(parse_entry(outline->json));
      return true;
    }
    if (!outline->parent_id && !header_) return false;  // Some other kind of JSON Lines.
    if (outline->json.data() != line.text.data() && !is_valid_utf8(line.text)) misencoded_.add(line.number);

    if (is_misspelt(*outline)) misspelt_.add(line.number);
    const EntryIndex parent = parent_of(*outline, line.number);
    if (tree_.find(outline->id) != kNoEntry) repeated_.add(line.number);
    tree_.add(*outline, parent);
    journal_.add_stored({line.offset, static_cast<std::uint32_t>(line.text.size()), line.number});
    return true;
  }

  EntryIndex parent_of(const Outline& outline, std::uint32_t line_number) {
    if (!outline.parent_id) return tree_.last();
    if (outline.parent_id->empty()) return kNoEntry;
    if (const EntryIndex parent = tree_.find(*outline.parent_id); parent != kNoEntry) return parent;

    tree_.add_successor(*outline.parent_id, tree_.size());
    broken_links_.push_back({std::string(*outline.parent_id), line_number});
    return substitute_parent(broken_links_.back().parent_id);
  }

  /// The lost entry's own parent where that is still legible, else the last entry that is intact.
  EntryIndex substitute_parent(const std::string& lost_id) const {
    const auto lost = parents_of_lost_.find(lost_id);
    return lost == parents_of_lost_.end() ? tree_.last() : lost->second;
  }

  void take_damaged(LineReader::Line line) {
    LineList& faulty = line.text.empty() ? too_long_ : damaged_;
    faulty.add(line.number);
    if (const Outline lost = outline_from_prefix(line.text); !lost.id.empty() && lost.parent_id) {
      const EntryIndex parent = tree_.find(*lost.parent_id);
      const bool known = parent != kNoEntry || lost.parent_id->empty();
      parents_of_lost_.emplace(lost.id, known ? parent : substitute_parent(std::string(*lost.parent_id)));
    }
    salvage(line);
  }

  /// A lost line feed, or a run of NULs left by a crash, leaves whole entries inside a damaged line.
  void salvage(const LineReader::Line& line) {
    constexpr std::size_t kMaxPieces = 64;
    const std::string_view text = line.text;
    std::vector<std::size_t> starts;
    for (std::size_t at = 0; starts.size() < kMaxPieces && (at = text.find(R"({"type":")", at)) < text.size(); ++at) {
      const Outline piece = outline_from_prefix(text.substr(at));
      if (piece.parent_id || piece.type == "session") starts.push_back(at);
    }
    starts.push_back(text.size());
    for (std::size_t n = 0; n + 1 < starts.size(); ++n) {
      std::string_view piece = text.substr(starts[n], starts[n + 1] - starts[n]);
      piece = piece.substr(0, piece.rfind('}') + 1);
      if (piece.size() == text.size()) return;
      take({.text = piece, .offset = line.offset + starts[n], .number = line.number}, skimmer_.check(piece));
    }
  }

  std::vector<std::string> findings() const {
    LineList orphans;
    LineList cyclic;
    for (const Link& link : broken_links_) {
      LineList& faulty = tree_.find(link.parent_id) == kNoEntry ? orphans : cyclic;
      faulty.add(link.line_number);
    }

    std::vector<std::string> findings;
    if (!header_) findings.emplace_back("its header is damaged or missing");
    damaged_.report("damaged", findings);
    too_long_.report(fmt::format("longer than {} MiB", kMaxEntryBytes >> 20), findings);
    misencoded_.report("bytes that are not UTF-8 were replaced", findings);
    misspelt_.report("its type or role is misspelt, so the model does not see it", findings);
    repeated_.report("repeats an id", findings);
    orphans.report("its parent is lost, so it was joined to what came before", findings);
    cyclic.report("its parent does not come before it (a cycle), so it was joined to what does", findings);
    return findings;
  }

  const Path& file_;
  Journal& journal_;
  EntryTree& tree_;
  Skimmer skimmer_;
  std::optional<SessionHeader> header_;
  std::optional<std::string> first_line_;
  std::unordered_map<std::string, EntryIndex> parents_of_lost_;
  std::vector<Link> broken_links_;
  LineList damaged_;
  LineList too_long_;
  LineList misencoded_;
  LineList misspelt_;
  LineList repeated_;
};

}  // namespace

std::optional<SessionHeader> load_session(const Path& file, Journal& journal, EntryTree& tree, const Warn& warn) {
  return SessionLoader(file, journal, tree).load(warn);
}

}  // namespace piso
