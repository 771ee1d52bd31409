#include <algorithm>

#include "session_fixture.hpp"
#include "support/property.hpp"

using namespace piso;

namespace {

/// The rules of the format, in the plainest code: every node holds the whole path that leads to it.
class PlainTree {
 public:
  struct Node {
    std::string id;
    std::string text;  ///< Of a message or a summary.
    std::optional<std::string> first_kept;
    std::string omits;
  };
  using Branch = std::vector<Node>;

  void add(const Node& node) {
    current.push_back(node);
    branches.push_back(current);
  }

  Texts conversation() const {
    Branch visible = current;
    Texts texts;
    const auto compaction = std::find_if(current.rbegin(), current.rend(), [](auto& node) { return node.first_kept; });
    if (compaction != current.rend()) {
      texts.push_back(compaction->text);
      const std::string first = compaction->first_kept->empty() ? compaction->id : *compaction->first_kept;
      visible.erase(visible.begin(), std::ranges::find(visible, first, &Node::id));
    }
    for (const Node& node : visible) {
      const bool omitted = std::ranges::find(visible, node.id, &Node::omits) != visible.end();
      if (!node.text.empty() && !node.first_kept && !omitted) texts.push_back(node.text);
    }
    return texts;
  }

  Branch current;
  std::vector<Branch> branches{{}};
};

std::size_t any_below(std::size_t count) { return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, count)); }

/// Only pi writes such an entry, so the session is closed meanwhile.
void omit_as_pi_does(SessionFixture& fixture, std::shared_ptr<Session>& session, const PlainTree::Node& omission) {
  const std::string line = entry_line("context_edit", omission.id, session->leaf_id(),
                                      fmt::format(R"("targetId":"{}","replacement":null)", omission.omits));
  session.reset();
  session = fixture.open(fixture.content() + line);
}

void take_any_step(SessionFixture& fixture, std::shared_ptr<Session>& session, PlainTree& plain,
                   const std::string& text) {
  const std::size_t picked = any_below(plain.current.size() + 1);
  const PlainTree::Node target = picked < plain.current.size() ? plain.current[picked] : PlainTree::Node();
  switch (any_below(8)) {
    case 0:
      plain.current = plain.branches[any_below(plain.branches.size())];
      return session->move_leaf(plain.current.empty() ? "" : plain.current.back().id);
    case 1:
      return plain.add(
          {session->append_compaction({.summary = text, .first_kept_entry_id = target.id}, false), text, target.id});
    case 2:
      if (target.id.empty() || target.first_kept) return;
      plain.add({.id = "omission" + text, .omits = target.id});
      return omit_as_pi_does(fixture, session, plain.current.back());
    case 3: return plain.add({session->append_custom("state", {"1"})});
    case 4: return plain.add({session->append_branch_summary({text}, {}), text});
    case 5: return plain.add({session->append_message(reply_of(text)), text});
    default: return plain.add({session->append_message(make_user_message(text)), text});
  }
}

}  // namespace

TEST_CASE("the conversation follows the format's rules after any steps, in memory, on disk and in a fork") {
  check_property([] {
    SessionFixture fixture;
    auto session = fixture.create();
    PlainTree plain;
    plain.add({session->append_message(make_user_message("start")), "start"});
    for (std::size_t step = any_below(30); step > 0; --step) {
      take_any_step(fixture, session, plain, std::to_string(step));
      if (any_below(3) == 0) RC_ASSERT(texts_in(*session) == plain.conversation());
    }
    RC_ASSERT(texts_in(*session->fork(session->leaf_id(), {}, "/")) == plain.conversation());

    session.reset();
    plain.current = plain.branches.back();
    RC_ASSERT(texts_in(*fixture.open()) == plain.conversation());
    RC_ASSERT(fixture.warnings.empty());
  });
}

TEST_CASE("whichever lines are cut short, the others stay in the conversation, in order") {
  check_property([] {
    std::string content = kHeaderLine;
    Texts intact;
    const std::size_t count = any_below(20);
    for (std::size_t n = 1; n <= count; ++n) {
      const std::string line = user_line(std::to_string(n), n == 1 ? "" : std::to_string(n - 1), std::to_string(n));
      if (any_below(3) == 0) {
        content += line.substr(0, 1 + any_below(line.size() - 2)) + (any_below(2) == 0 ? "\n" : "");
      } else {
        content += line;
        intact.push_back(std::to_string(n));
      }
    }
    SessionFixture fixture;
    RC_ASSERT(texts_in(*fixture.open(content)) == intact);
    RC_ASSERT(fixture.warnings.empty() == (intact.size() == count));
  });
}
