"""Search follows the session files."""

import json
import sqlite3

import pytest


def hits(piso, *words):
    return [line.strip() for line in piso.run("search", *words).stdout.splitlines() if line.startswith("  ")]


def append(file, text, time):
    message = {"role": "user", "content": text, "timestamp": time}
    with file.open("a") as session:
        print(json.dumps({"type": "message", "id": f"e{time}", "parentId": None, "message": message}), file=session)


def test_it_follows_what_others_do_to_a_file(piso, memory):
    piso.run("-p", "a zebra called Anna")
    (file,) = piso.session_files()
    assert hits(piso, "zebra") == ["a zebra called Anna"]
    append(file, "an older zebra", 1)
    assert hits(piso, "zebra") == ["a zebra called Anna", "an older zebra"]
    file.write_text(file.read_text().replace("Anna", "Bert"))
    append(file, "unrelated", 2)
    assert hits(piso, "called") == ["a zebra called Bert"]
    away = file.rename(piso.root / "away")
    assert hits(piso, "anything") == []
    assert b"a zebra called" not in (memory.home / "search.sqlite").read_bytes()
    away.rename(file)
    assert len(hits(piso, "zebra")) == 2


@pytest.mark.parametrize("word", ["ös", "ÖS", "ии", "Я", "GO", "ΟΔΌΣ", "über", "端口", "istanbul", "აბგ", "ⱥⱥⱥ"])
def test_words_of_any_length_in_any_case(piso, memory, word):
    piso.run("-p", "Aus ÖS ÜBER ИИ, я, οδός, 端口 İstanbul ᲐᲑᲒ und Go", "ȺȺȺ", "none of it")
    assert len(hits(piso, word)) == 1


def test_a_long_message_is_shown_where_the_word_is(piso, memory):
    piso.run("-p", "İȺ端 " * 500 + "the ZEBRA stands here" + " and so on" * 100)
    (hit,) = hits(piso, "zebra")
    assert hit.startswith("…")
    assert "the ZEBRA stands here" in hit


def test_a_word_is_more_than_its_trigrams(piso, memory):
    piso.run("-p", "abc bcd", "abcd")
    assert hits(piso, "abcd") == ["abcd"]


def test_a_message_that_forks_share_is_shown_once_while_any_has_it(piso, memory):
    piso.run("-p", "the older zebra")
    piso.run("-p", *(f"zebra {number}" for number in range(8)))
    parent = piso.session_files()[-1]
    for _ in range(3):
        piso.run("--fork", parent, "-p", "something else")
    expected = [*(f"zebra {number}" for number in reversed(range(8))), "the older zebra"]
    assert hits(piso, "zebra") == expected
    parent.unlink()
    assert hits(piso, "zebra") == expected


def test_an_unreadable_session_is_named_and_the_others_are_searched(piso, memory):
    for name in ("garbled", "sound"):
        piso.run("--session-id", name, "-p", f"a {name} zebra")
    file = piso.session_files()[0]
    file.write_bytes(file.read_text().encode("utf-16")[:-1])
    found = piso.run("search", "zebra")
    assert "a sound zebra" in found.stdout
    assert "session garbled was not searched" in found.stderr


def test_a_folder_of_sessions_that_may_not_be_entered_is_named(piso, memory):
    piso.run("-p", "a zebra")
    folder = piso.session_files()[0].parent
    piso.drop_privileges()
    folder.chmod(0)
    piso.cleanup.callback(folder.chmod, 0o700)
    assert "Permission denied" in piso.run("search", "zebra").stderr
    assert "Permission denied" in piso.run("memory", "status").stdout


def test_an_index_of_another_release_is_made_anew(piso, memory):
    piso.run("-p", "a zebra")
    database = sqlite3.connect(memory.home / "search.sqlite")
    database.execute("CREATE TABLE messages (id INTEGER PRIMARY KEY, conversation TEXT)")
    database.close()
    assert hits(piso, "zebra") == ["a zebra"]
