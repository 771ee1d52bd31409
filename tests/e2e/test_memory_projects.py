"""A project keeps its notes while its folder, repository and remotes change, and shows them to no other."""

import os
import re
import shutil

import pytest
from harness.memory import git, learns


def repository(folder, origin=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "commit", "-q", "--allow-empty", "-m", f"start {os.urandom(8).hex()}")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


def clone(source, folder, origin=None):
    git(source, "clone", "-q", ".", folder)
    git(folder, "remote", *(("set-url", "origin", origin) if origin else ("remove", "origin")))
    return folder


def key_of_release_1_0(place):
    digest = 0xCBF29CE484222325
    for byte in str(place).encode():
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return f"{os.path.basename(place)}-{digest % 2**32:08x}"


class Notes:
    def __init__(self, piso, model, memory):
        self.piso, self.model, self.memory = piso, model, memory

    def prompt(self, folder):
        self.piso.run("-p", "hello", cwd=folder)
        return self.model.last.system

    def key(self, folder):
        return re.search(r"projects/([^/]+)/notes\.md", self.prompt(folder))[1]

    def add(self, folder, word):
        self.memory.commit(f"projects/{self.key(folder)}/{word}.md", f"- note-{word}\n")

    def seen(self, folder):
        return sorted(re.findall(r"note-(\w+)", self.prompt(folder)))


@pytest.fixture
def notes(piso, model, memory):
    return Notes(piso, model, memory)


def test_a_project_is_followed_from_a_plain_folder_to_a_renamed_remote(piso, notes):
    shop = piso.root / "shop"
    shop.mkdir()
    notes.add(shop, "plain")
    key = notes.key(shop)
    repository(shop)
    for change in (
        ("add", "origin", "git@git.example:me/shop.git"),
        ("rename", "origin", "upstream"),
        ("set-url", "upstream", "https://other.example/team/store"),
        ("remove", "upstream"),
    ):
        git(shop, "remote", *change)
        assert (notes.seen(shop), notes.key(shop)) == (["plain"], key), change
    assert notes.seen(shop.rename(piso.root / "moved")) == ["plain"]


def test_clones_and_forks_share_notes_and_children_of_a_template_do_not(piso, notes):
    template = repository(piso.root / "template")
    shop = clone(template, piso.root / "shop", "git@git.example:me/shop")
    blog = clone(template, piso.root / "blog", "git@git.example:me/blog")
    notes.add(shop, "shop")
    notes.add(blog, "blog")
    assert notes.seen(clone(shop, piso.root / "fork", "https://git.example/you/shop.git")) == ["shop"]
    git(shop, "clone", "-q", "--depth=1", f"file://{shop}", piso.root / "shallow")
    git(piso.root / "shallow", "remote", "set-url", "origin", "https://git.example/me/shop")
    assert notes.seen(piso.root / "shallow") == ["shop"]
    notes.prompt(template)
    assert (notes.seen(shop), notes.seen(blog)) == (["shop"], ["blog"])


def test_a_repository_that_appears_above_a_project_does_not_take_its_notes(piso, notes):
    app, other = piso.root / "code/app", piso.root / "code/other"
    for folder in (app / "src", other):
        folder.mkdir(parents=True)
    notes.add(app, "app")
    repository(app.parent, "git@git.example:me/all")
    notes.add(app.parent, "all")
    assert [notes.seen(it) for it in (app, app / "src", other)] == [["all", "app"], ["all", "app"], ["all"]]


def test_another_repository_at_the_same_path_is_another_project(piso, notes):
    work = repository(piso.root / "work")
    notes.add(work, "first")
    backup = shutil.copytree(work, piso.root / "backup")
    work.rename(piso.root / "gone")
    assert notes.seen(repository(work)) == []
    assert notes.seen(backup) == ["first"]


def test_folders_under_a_repository_of_dotfiles_are_apart(piso, notes):
    repository(piso.home, "git@git.example:me/dotfiles")
    for name in ("thesis", "garden"):
        (piso.home / name).mkdir()
        notes.add(piso.home / name, name)
    assert [notes.seen(piso.home / it) for it in ("thesis", "garden", "")] == [["thesis"], ["garden"], []]


def test_a_folder_whose_name_is_not_utf_8_keeps_its_notes(piso, memory, notes):
    folder = repository(piso.root / os.fsdecode(b"caf\xe9"))
    old_key = key_of_release_1_0(piso.root / "caf\ufffd")
    memory.commit(f"projects/{old_key}/notes.md", "- note-old\n")
    notes.add(folder, "cafe")
    git(folder, "remote", "add", "origin", "git@git.example:me/cafe")
    (folder / "src").mkdir()
    assert notes.seen(folder / "src") == ["cafe", "old"]
    assert piso.run("memory", "projects", cwd=folder).stdout.count("folder") == 1


def test_the_keys_of_release_1_0_keep_working(piso, memory, notes):
    plain = piso.root / "plain"
    plain.mkdir()
    published = repository(piso.root / "published", "git@git.example:Me/Shop.git")
    git(piso.root, "clone", "-q", "--bare", "-o", "github", repository(piso.root / "source"), "bare.git")
    for name in ("one", "two"):
        git(piso.root / "bare.git", "worktree", "add", "-q", piso.root / name)
    for word, place in {
        "plain": plain,
        "early": published,
        "late": "git.example/me/shop",
        "one": piso.root / "one",
    }.items():
        memory.commit(f"projects/{key_of_release_1_0(place)}/notes.md", f"- note-{word}\n")
    assert [notes.seen(it) for it in (plain, published, piso.root / "two")] == [["plain"], ["early", "late"], ["one"]]
    assert notes.key(published) == key_of_release_1_0("git.example/me/shop")


def test_the_reflector_sees_the_notes_of_all_of_a_projects_keys(piso, memory, notes):
    shop = repository(piso.root / "shop", "git@git.example:me/shop")
    for word, place in {"early": shop, "late": "git.example/me/shop"}.items():
        memory.commit(f"projects/{key_of_release_1_0(place)}/notes.md", f"- note-{word}\n")
    notes.prompt(shop)
    memory.reflector = learns("Anything.")
    memory.reflect("merged")
    assert sorted(re.findall(r"note-(\w+)", memory.reflections[0].system)) == ["early", "late"]


def test_projects_are_listed_joined_parted_and_split(piso, notes):
    front, back = repository(piso.root / "front", "git@git.example:me/front"), repository(piso.root / "back")
    notes.add(front, "front")
    notes.add(back, "back")
    key = notes.key(front)
    listed = piso.run("memory", "projects", cwd=front).stdout
    assert listed.startswith(f"{key} (here)")
    assert all(str(part) in listed for part in (front, back, "git.example/me/front"))
    assert "neither a folder nor" in piso.run("memory", "projects", "join", key, "nowhere", code=1).stderr

    piso.run("memory", "projects", "join", f"projects/{key}/", back)
    assert (notes.seen(front), notes.seen(back), notes.key(back)) == (["back", "front"], ["back", "front"], key)
    assert "already" in piso.run("memory", "projects", "join", back, front).stdout
    piso.run("memory", "undo")
    assert (notes.seen(front), notes.seen(back)) == (["front"], ["back"])

    copy = shutil.copytree(front, piso.root / "copy")
    assert notes.seen(copy) == ["front"]
    piso.run("memory", "projects", "split", cwd=copy)
    notes.add(copy, "copy")
    assert (notes.seen(front), notes.seen(copy)) == (["front"], ["copy"])


def test_a_second_machine_finds_notes_from_before_the_project_had_a_remote(piso, notes):
    remote, second = piso.root / "remote.git", shutil.copytree(piso.agent_dir, piso.root / "second")
    git(piso.root, "init", "-q", "--bare", remote)
    shop = repository(piso.root / "shop")
    notes.add(shop, "early")
    for agent_dir in (piso.agent_dir, second):
        piso.env["PI_CODING_AGENT_DIR"] = str(agent_dir)
        piso.run("memory", "remote", remote)
        piso.run("memory", "sync")
    assert notes.seen(clone(shop, piso.root / "elsewhere", "git@git.example:me/shop")) == ["early"]
    assert str(piso.root) not in git(remote, "log", "-p", "--all")
