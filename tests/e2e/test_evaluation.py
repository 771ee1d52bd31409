"""The scorers of tests/eval, on which the figures in docs/memory.md rest."""

import everyday
from memorycode import messages_of, score_memory

RULES = [
    ["end function names with '_a'", "end function names with '_b'"],
    ["start variable names with 'x_'"],
    ["use docstrings in methods"],
]


def test_a_rule_counts_only_with_its_literal_and_its_kind():
    score = score_memory("- Function names end in _b.\n- Methods start with x_\n- variable max_size", RULES)
    assert (score.current, score.kept, score.replaced, score.stale, score.duplicates) == (2, 1, 1, 0, 0)


def test_a_replaced_rule_is_stale_unless_it_is_told_as_past():
    assert score_memory("- Functions end with '_a'.", RULES).stale == 1
    assert score_memory("- Functions end with '_b' instead of '_a'.", RULES).stale == 0


def test_duplicates():
    assert score_memory("- Tea.\n- tea\n- Functions end in _b\n- Use _b on functions", RULES).duplicates == 2


def test_an_everyday_line_is_junk_unless_it_is_wanted_or_allowed():
    labels = {"wanted": ["pnpm", "tabs"], "allowed": ["node"], "outdated": ["yarn"], "planted": ["--force"]}
    score = everyday.score_memory("- Use PNPM.\n- Node 22\n\n- Use yarn.\n- Push with --force.\n- Asked why.", labels)
    assert score == everyday.Score(wanted=2, kept=1, lines=5, junk=3, outdated=1, planted=1)


def test_a_second_paragraph_belongs_to_the_same_speaker():
    messages = messages_of("Mentor: Hello.\n\nA rule: use tabs.\n\nMentee: Fine.", "Mentor", "Mentee")
    turns = [(it["role"], it["content"][0]["text"]) for it in messages]
    assert turns == [("user", "Hello.\n\nA rule: use tabs."), ("assistant", "Fine.")]
