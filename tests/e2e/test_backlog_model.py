"""Seeded sequences of all that befalls a backlog, checked after each step against a model of what was said.

Every message is a word that occurs once, such as said7x. The reflector copies each payload into a new file, so the
history of memory shows what was reflected and how often. PISO_MODEL_SEEDS=200 tries more sequences than CI does.
"""

import collections
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest
from harness import calls_all, fails, wait_for
from harness.memory import git, payload_of
from harness.probe import Probe, do

WORD = r"(?:said|reply|refused)\d+x"
MODELS = {"local": "local/small", "other": "other/small"}


@pytest.fixture(scope="module")
def kill_shim(tmp_path_factory):
    shim = tmp_path_factory.mktemp("shim") / "kill.so"
    subprocess.run(["cc", "-shared", "-fPIC", Path(__file__).parent / "harness/kill_at_step.c", "-o", shim], check=True)
    return shim


class World:
    def __init__(self, piso, memory, kill_shim, seed):
        self.piso, self.memory, self.kill_shim, self.random = piso, memory, kill_shim, random.Random(seed)
        self.numbers = itertools.count()
        self.providers = {}  # Of every message, by its word. A prompt has none until it is answered.
        self.unanswered = collections.defaultdict(list)  # By the name of the session's file.
        self.is_down = False
        self.only_provider = None
        self.leaks = []
        models = json.loads((piso.agent_dir / "models.json").read_text())
        models["providers"]["other"] = models["providers"]["local"]
        piso.config("models.json", models)
        Probe(piso).command("again", do("reload"))
        memory.configure(trigger="off")
        memory.reflector = self.copy_payload

    def copy_payload(self, request):
        words = [it["content"] for it in payload_of(request)]
        self.leaks += [it for it in words if self.only_provider not in (None, self.providers[it])]
        if self.is_down or any(it.startswith("refused") for it in words):
            return fails(400, "not now")
        content = "---\nname: n\ndescription: d\n---\n" + "".join(f"- {it}\n" for it in words)
        write = ("write", {"path": f"notes/{next(self.numbers)}.md", "content": content})
        return calls_all(write, ("finish", {"summary": "copy", "changed": True}))

    def word(self, kind, provider=None):
        word = f"{kind}{next(self.numbers)}x"
        self.providers[word] = provider
        return word

    def any_session(self):
        return self.random.choice(self.piso.session_files())

    def chat(self, *arguments, kind="said"):
        provider = self.random.choice(list(MODELS))
        self.memory.chat = lambda _: self.word("reply", provider)
        self.piso.run("--model", MODELS[provider], *arguments, "-p", self.word(kind, provider))
        return provider

    def answered(self, file, provider):
        self.providers |= dict.fromkeys(self.unanswered.pop(file.name, []), provider)

    # What can happen

    def begin_a_session(self):
        self.chat()

    def say_what_is_refused(self):
        self.chat(kind="refused")

    def continue_a_session(self):
        file = self.any_session()
        self.answered(file, self.chat("--session", file))

    def fork(self):
        self.chat("--fork", self.any_session())

    def reload(self):
        file, provider = self.any_session(), self.random.choice(list(MODELS))
        self.memory.chat = lambda _: self.word("reply", provider)
        prompts = self.word("said", provider), "/again", self.word("said", provider)
        self.piso.run("--model", MODELS[provider], "--session", file, "-p", *prompts)
        self.answered(file, provider)

    def kill_a_session(self):
        file, arrived, killed = self.any_session(), threading.Event(), threading.Event()
        self.memory.chat = lambda _: arrived.set() or (killed.wait(60) and "too late")
        self.unanswered[file.name].append(word := self.word("said"))
        process = self.piso.start("--session", file, "-p", word)
        wait_for(arrived.is_set)
        self.piso.kill(process)
        killed.set()

    def continue_in_pi(self):
        file = self.any_session()
        self.unanswered[file.name].append(word := self.word("said"))
        message = {"role": "user", "content": word, "timestamp": int(time.time() * 1000)}
        parent = json.loads(file.read_text().splitlines()[-1])["id"]
        with file.open("a") as session:
            print(json.dumps({"type": "message", "id": word, "parentId": parent, "message": message}), file=session)

    def move_the_agent_dir(self):
        moved = self.piso.home / f"moved-{next(self.numbers)}"
        self.piso.use_agent_dir(self.random.choice([shutil.copytree, shutil.move])(self.piso.agent_dir, moved))

    def lose_a_record(self):
        records = [*self.memory.home.glob("conversations/*/*.json"), *self.memory.home.glob("*.json")]
        self.random.choice(sorted(records)).write_text("")

    def forget(self):
        if words := re.findall(WORD, self.piso.run("memory", "show").stdout):
            self.piso.run("memory", "forget", self.random.choice(words), code=None)

    def reflect(self, *arguments, **options):
        said = self.piso.run("reflect", *arguments, code=None, **options).stdout
        assert not said.startswith("no_payload") or len(self.unread()) == self.reported()[1], "messages wait"
        return said

    def reflect_automatically(self):
        self.only_provider = self.random.choice(list(MODELS))
        said = self.reflect("--automatic", "--model", MODELS[self.only_provider])
        if said.startswith("waiting"):
            assert all(self.providers[it] != self.only_provider or "refused" in it for it in self.unread())
        self.only_provider = None

    def reflect_in_an_outage(self):
        self.is_down = True
        for _ in range(self.random.randint(1, 4)):
            self.reflect()
        self.is_down = False

    def kill_a_reflection(self):
        sanitizer = self.piso.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        step = str(self.random.randint(1, 90))
        killer = {"LD_PRELOAD": str(self.kill_shim), "ASAN_OPTIONS": sanitizer, "KILL_AT_STEP": step}
        self.reflect(env=self.piso.env | killer)

    # What must hold

    def times_reflected(self):
        history = git(self.memory.folder, "log", "-p", "--diff-filter=A", "--no-renames", "--format=", "main")
        return collections.Counter(re.findall(rf"^\+- ({WORD})$", history, re.MULTILINE))

    def unread(self):
        return set(self.providers) - set(self.times_reflected())

    def reported(self):
        """How many messages wait, and how many are set aside."""
        status = self.piso.run("memory", "status").stdout
        waiting = re.search(r"^unread +(\d+) message", status, re.MULTILINE)
        return int(waiting[1]) if waiting else 0, sum(map(int, re.findall(r"(\d+) messages? of .* set aside", status)))

    def check(self):
        assert not self.leaks
        assert set(self.times_reflected().values()) <= {1}
        unread, (waiting, set_aside) = self.unread(), self.reported()
        assert waiting + set_aside == len(unread)
        assert set_aside <= sum(it.startswith("refused") for it in unread)


WEIGHTS = {
    World.begin_a_session: 2,
    World.continue_a_session: 6,
    World.say_what_is_refused: 1,
    World.fork: 2,
    World.reload: 1,
    World.kill_a_session: 1,
    World.continue_in_pi: 1,
    World.move_the_agent_dir: 1,
    World.lose_a_record: 2,
    World.forget: 1,
    World.reflect: 2,
    World.reflect_automatically: 5,
    World.reflect_in_an_outage: 1,
    World.kill_a_reflection: 2,
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("PISO_MODEL_SEEDS", "4"))))
def test_nothing_is_lost_or_read_twice_or_left_unexplained(piso, memory, kill_shim, seed):
    world = World(piso, memory, kill_shim, seed)
    for step in [World.begin_a_session, *world.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=30)]:
        print(step.__name__)
        step(world)
        world.check()

    for _ in range(60):
        said = world.reflect()
        if said.startswith("no_payload"):
            break
        if "failed" in said:
            world.begin_a_session()  # Nothing is set aside until something else gets through.
    world.check()
    assert world.unread() == {it for it in world.providers if it.startswith("refused")}
