"""The tools on the files, repositories and commands of an ordinary day."""

import os
import struct
import subprocess
import unicodedata

import pytest
from harness import calls
from harness.memory import git


@pytest.fixture
def use(piso, model):
    def call(tool, /, **arguments):
        model.will(calls(tool, **arguments))
        piso.run("--no-session", "-t", tool, "-p", "go")
        return model.last.texts("tool")[0]

    return call


ONE_TO_TWO = [{"oldText": "one", "newText": "two"}]


def access_list(user):
    entries = [(0x01, 6, -1), (0x02, 6, user), (0x04, 4, -1), (0x10, 6, -1), (0x20, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def metadata(path):
    status = path.stat()
    return status.st_uid, status.st_gid, status.st_mode, {it: os.getxattr(path, it) for it in os.listxattr(path)}


def test_an_edit_keeps_attributes_and_inherits_none(piso, use):
    plain, listed = piso.write("plain", "one"), piso.write("listed", "one")
    try:
        os.setxattr(listed, "system.posix_acl_access", access_list(4711))
        os.setxattr(listed, "user.origin", b"a\0b")
        os.setxattr(piso.project, "system.posix_acl_default", access_list(4712))
    except OSError as error:
        pytest.skip(f"this file system has no access lists or attributes: {error}")
    for path in (plain, listed):
        before = metadata(path)
        use("edit", path=path.name, edits=ONE_TO_TWO)
        assert (path.read_text(), metadata(path)) == ("two", before)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another group")
def test_an_edit_keeps_a_group_that_the_user_is_not_in(piso, use):
    path = piso.write("f", "one")
    piso.drop_privileges()
    os.chown(path, -1, 4711)
    use("edit", path="f", edits=ONE_TO_TWO)
    assert (path.read_text(), path.stat().st_gid, os.listdir(piso.project)) == ("two", 4711, ["f"])


def test_an_edit_reaches_a_file_that_is_a_mount_point(piso, model):
    outside, inside = piso.write("../outside", "one"), piso.write("f", "")
    mounted = ["unshare", "-rm", "sh", "-c", 'mount --bind "$1" "$2" && shift 2 && exec "$@"', "-", outside, inside]
    if subprocess.run([*mounted, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system allows no mount namespace")
    model.will(calls("edit", path="f", edits=ONE_TO_TWO))
    subprocess.run([*mounted, piso.program, "-p", "go"], cwd=piso.project, env=piso.env, input=b"", check=True)
    assert (outside.read_text(), os.listdir(piso.project)) == ("two", ["f"])


@pytest.mark.parametrize(
    ("typed", "real"),
    [
        ("at 9.05 PM.txt", "at 9.05\u202fPM.txt"),
        ("Bob's/d'été.txt", unicodedata.normalize("NFD", "Bob\u2019s/d\u2019été.txt")),
        ("a\u00a0b", "a b"),
    ],
)
def test_a_name_that_only_looks_the_same_is_found(piso, model, use, typed, real):
    path = piso.write(real, "one")
    use("edit", path=typed, edits=ONE_TO_TWO)
    assert use("read", path=typed) == "two"
    piso.run("-p", f"@{typed}", "go")
    assert ">\ntwo\n</file>" in model.last.texts("user")[0]
    use("write", path=typed, content="new")
    assert sorted(it.read_text() for it in path.parent.iterdir()) == ["new", "two"]


def test_one_of_two_names_that_look_the_same_is_not_guessed(piso, use):
    for name in ("a\u202fb", "a\u00a0b"):
        piso.write(name, "one")
    assert "No such file" in use("read", path="a b")


def test_a_redrawn_line_is_one_line(use):
    assert use("bash", command=r"printf 'a\r\nb\r\r'; sleep .1; printf '\n\rc\r'") == "a\nb\nc"
    assert use("bash", command=r"printf '1%%\r'; sleep .1; printf '\033[K99%%\r'").startswith("99%\n\n[Of a line")
    result = use("bash", command=r"echo first; for n in $(seq 9000); do printf '\rstep %d' $n; done; echo; echo last")
    assert result.startswith("first\nstep 9000\nlast\n\n[Of a line with carriage returns")


@pytest.mark.parametrize("shell", ["/bin/bash", "/bin/sh"])
def test_a_command_may_be_longer_than_an_argument(piso, use, shell):
    piso.settings(shellPath=shell)
    text = "it's $HOME `x` \\\n" * 9000
    result = use("bash", command=f"cat >f <<'END'\n{text}END\ncat; [ -e /dev/fd/5 ] || echo closed; exit 3")
    assert (piso.project / "f").read_text() == text
    assert result == "closed\n\nCommand exited with code 3"


@pytest.mark.parametrize("index_version", ["2", "4"])
def test_a_search_ignores_what_git_ignores_and_no_more(piso, use, index_version):
    main = piso.root / "main"
    git(piso.root, "init", "-q", main)
    git(main, "commit", "-q", "--allow-empty", "-m", "start")
    git(main, "worktree", "add", "-q", piso.project, "-b", "topic")
    git(piso.project, "init", "-q", "inner")
    piso.write(main / ".git/info/exclude", "*.local\n")
    piso.write(piso.home / ".gitconfig", '[core]\n\texcludesFile = "~/my ignores"\n')
    piso.write(piso.home / "my ignores", "*.swp\n")
    piso.write(".gitignore", "*.sql\nbuild/\n")
    piso.write("inner/.git/info/exclude", "*.tmp\n")
    shown = ["a.tmp", "build/kept/a.c", "inner/a.local", "inner/a.sql", "kept.sql", "z.c"]
    for name in [
        *shown,
        "a.sql",
        "a.local",
        "a.swp",
        "build/a.c",
        "build/kept/b.c",
        "inner/a.swp",
        "inner/a.tmp",
        "z.sql",
    ]:
        piso.write(name, "needle\n")
    git(piso.project, "add", "-f", "build/kept/a.c", "kept.sql")
    git(piso.project, "add", "--intent-to-add", "a.tmp")
    git(piso.project, "update-index", "--index-version", index_version)
    assert [line.partition(":")[0] for line in use("grep", pattern="needle").split("\n")] == shown
    assert use("find", pattern="*.sql").split() == ["inner/a.sql", "kept.sql"]


def test_a_search_has_at_most_2000_lines(piso, use):
    piso.write("f", "a\n" * 5000)
    lines = use("grep", pattern="a", limit=5000).split("\n")
    assert lines[1999:] == [
        "f:2000: a",
        "",
        "[Stopped at the limit of 2000 lines. Narrow the request to see the rest.]",
    ]


def test_a_search_that_cannot_finish_a_huge_line_says_so_and_goes_on(piso, use):
    piso.write("f", "var a=function(b){return b};" * 30_000 + "TOD\n" + "x" * 5000 + "var return TODO\n")
    result = use("grep", pattern="var.*return.*TODO")
    assert "f:2:" in result
    assert "Some lines were skipped" in result


def test_a_worktree_inside_its_repository_has_its_own_context_file(piso, model):
    piso.write("AGENTS.md", "rule of main")
    piso.write("../AGENTS.md", "rule from above")
    git(piso.project, "init", "-q")
    git(piso.project, "commit", "-q", "--allow-empty", "-m", "start")
    git(piso.project, "worktree", "add", "-q", ".worktrees/topic")

    def rules():
        piso.run("-p", "go", cwd=piso.project / ".worktrees/topic")
        return [it for it in model.last.system.split("\n") if it.startswith("rule ")]

    assert rules() == ["rule from above", "rule of main"]
    piso.write(".worktrees/topic/AGENTS.md", "rule of topic")
    assert rules() == ["rule from above", "rule of topic"]


@pytest.mark.parametrize(
    "description", ["Use when: many", "`tidy` sorts", '"Tidy" them', "[beta] a: b", "[a file]", "Use\n  when: many"]
)
def test_front_matter_that_is_not_quite_yaml(piso, model, description):
    piso.config("skills/tidy/SKILL.md", f"---\nname: 'tidy'\ndescription: {description}\ntags:\n- a\n---\nSort.\n")
    assert piso.run("-p", "go").stderr == ""
    assert f"SKILL.md): {' '.join(description.split())}\n" in model.last.system


def test_settings_in_pis_older_forms(piso, model):
    piso.write("shelf/tidy/SKILL.md", "---\nname: tidy\ndescription: from the shelf\n---\nSort.\n")
    piso.settings(skills={"customDirectories": [str(piso.project / "shelf")]}, queueMode="all")
    piso.run("-p", "go")
    assert "from the shelf" in model.last.system
    assert piso.rpc().call("get_state")["steeringMode"] == "all"
