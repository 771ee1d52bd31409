"""Each workload prepares a sandbox for a size, and returns the function that measures one run."""

import itertools
import json
import os
import re
import shlex
import shutil
import statistics
import time
from functools import partial

from harness import Reply, Sandbox, calls, delta, says, stream
from harness.answers import Answers
from harness.git import git, repository
from harness.probe import built
from instruments import InstantModel, cost_of, cost_of_command, handler_time, on_terminal, with_floor

STAMP = "2026-01-01T00:00:00.000Z"
USAGE = dict.fromkeys(["input", "output", "cacheRead", "cacheWrite", "totalTokens"], 1) | {"cost": {"total": 0}}
REPLY = {
    "role": "assistant",
    "api": "openai-completions",
    "provider": "local",
    "model": "small",
    "usage": USAGE,
    "stopReason": "stop",
}


def write_session(path, count, text, compacted=False):
    """In `text`, {number} stands for that of the message."""

    def entry(kind, number, **fields):
        parent = f"{number - 1:08x}" if number else None
        return (
            json.dumps(
                {"type": kind, "id": f"{number:08x}", "parentId": parent, "timestamp": STAMP, **fields},
                separators=(",", ":"),
                ensure_ascii=False,
            )
            + "\n"
        )

    with path.open("w") as file:
        file.write(
            json.dumps({"type": "session", "version": 3, "id": path.stem, "timestamp": STAMP, "cwd": str(path.parent)})
            + "\n"
        )
        for number in range(count):
            role = REPLY if number % 2 else {"role": "user"}
            content = [{"type": "text", "text": text.replace("{number}", str(number))}]
            file.write(entry("message", number, message=role | {"content": content, "timestamp": number}))
        if compacted:
            file.write(
                entry("compaction", count, summary="so far", firstKeptEntryId=f"{count - 20:08x}", tokensBefore=1)
            )
    return path


def warmed_up(box):
    """The first run of all also makes the memory's repository."""
    InstantModel(box, lambda _: says("done"))
    box.run("-p", "first")


def bare_agent(box, server, *prompts):
    """The command of the floor that bare_agent.cpp describes."""
    return [built(box, "tests/bare_agent"), f"{server.url}/v1/chat/completions", *prompts]


def prompts(box, count):
    warmed_up(box)
    server, texts = InstantModel(box, lambda _: says("done")), ["hello"] * count
    return with_floor(box, ["-p", *texts], bare_agent(box, server, *texts))


def catalog(box, count):
    """As `prompts`, with the default model of the catalog's longest list."""
    server = InstantModel(box, lambda _: says("done"))
    box.config("models.json", {"providers": {"openrouter": {"baseUrl": server.url, "apiKey": "key"}}})
    box.settings(defaultProvider="openrouter", defaultModel="")
    box.run("-p", "first")
    return partial(cost_of, box, "-p", *["hello"] * count)


def tool_loop(box, turns):
    warmed_up(box)
    for turn in range(turns):
        box.write(f"{turn}.txt", f"int value_{turn} = compute(something, something_else);\n" * 40)
    InstantModel(
        box, lambda n: calls("read", path=f"{turn}.txt") if (turn := n % (turns + 1)) < turns else says("done")
    )
    return partial(cost_of, box, "-p", "read them all")


def work(box, turns):
    """Half of the turns run a command, a quarter read a file and a quarter edit it."""
    warmed_up(box)
    box.write("notes.txt", "state 0\n" + "".join(f"line {number} of an ordinary file\n" for number in range(1000)))
    edits = itertools.count()

    def answer(number):
        turn = number % (turns + 1)
        if turn == turns:
            return says("done")
        if turn % 2 == 0:
            return calls("bash", command=f"echo {turn}")
        if turn % 4 == 1:
            return calls("read", path="notes.txt", limit=40)
        state = next(edits)
        return calls("edit", path="notes.txt", edits=[{"oldText": f"state {state}", "newText": f"state {state + 1}"}])

    return with_floor(box, ["-p", "go"], bare_agent(box, InstantModel(box, answer), "go"))


def sandbox(box, commands):
    """What the sandbox adds to each command, in a git repository. The floor is bubblewrap with no rules."""
    warmed_up(box)
    repository(box.project)
    replies = [*(calls("bash", command=f"echo {number}") for number in range(commands)), says("done")]
    InstantModel(box, lambda number: replies[number % len(replies)])

    def loop(launcher):
        return cost_of_command(box, "sh", "-c", f"{launcher} /bin/true\n" * commands)["ms"]

    def measure():
        added = cost_of(box, "--sandbox", "-p", "go")["ms"] - cost_of(box, "-p", "go")["ms"]
        least = loop("bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc") - loop("")
        return {"ms a command": added / commands, "ms floor": least / commands}

    return measure


def rewind(box, files):
    """A record after one file has changed, in a new piso. The floor is `git status`."""
    warmed_up(box)
    box.write(".gitignore", "*.o\n")
    for number in range(files):
        box.write(f"part{number // 1000}/folder{number // 25}/file{number}.c", f"int value{number};\n" * 20)
    repository(box.project)
    git(box.project, "add", ".")
    git(box.project, "-c", "gc.auto=0", "commit", "-q", "-m", "all")
    box.settings(enabledPlugins=["rewind"])
    os.sync()
    time.sleep(3)  # A file that has only just been written is read again by the next record.
    first = cost_of(box, "-p", "go")["ms"]

    def measure():
        box.write("part0/folder0/file0.c", str(time.time_ns()))
        trace = box.run("--trace-events", "-p", "go").stderr
        record = max(map(float, re.findall(r"^event message_end:.* rewind ([\d.]+) ms", trace, re.M)))
        return {"ms": record, "ms floor": cost_of_command(box, "git", "status")["ms"], "ms first record": first}

    return measure


def grep(box, searches):
    """Searches of the system's headers that find nothing. The floor is ripgrep alone."""
    warmed_up(box)
    patterns = [rf"[a-z]+_unheard{number}\b" if number % 2 else f"unheard_{number}" for number in range(searches)]
    replies = [*(calls("grep", pattern=pattern, path="/usr/include") for pattern in patterns), says("done")]
    InstantModel(box, lambda number: replies[number % len(replies)])
    script = "".join(f"rg {shlex.quote(pattern)} /usr/include || [ $? = 1 ] || exit\n" for pattern in patterns)
    return with_floor(box, ["-t", "grep", "-p", "go"], ["sh", "-c", script])


def https(box, count):
    warmed_up(box)
    server, pem = InstantModel(box, lambda _: says("done")), box.root / "server.pem"
    server.use_tls(pem)
    box.use_model(server)
    box.env["NODE_EXTRA_CA_CERTS"] = str(pem)
    return with_floor(box, ["-p", *["hello"] * count], bare_agent(box, server, *["hello"] * count))


def long_stream(box, deltas):
    warmed_up(box)
    InstantModel(box, lambda _: stream(*[delta(content="word ") * 100] * (deltas // 100)))
    return partial(cost_of, box, "-p", "go on and on")


def resume(box, megabytes):
    warmed_up(box)
    session = write_session(
        box.project / "long.jsonl", megabytes * 450, 'a line with a "quotation" in it\n' * 56, compacted=True
    )
    box.run("--session", session, "-p", "flushes the file")
    return partial(cost_of, box, "--session", session, "-p", "go on")


def plugin_flags(box, count):
    copies = [
        shutil.copy(built(box, "examples/turn-counter.so"), box.root / f"p{number}.so") for number in range(count)
    ]
    return ["-ne", *(word for copy in copies for word in ("-e", copy))]


def event(place, box, plugins):
    InstantModel(box, lambda n: calls("read", path="none") if n % 200 < 199 else says("done"))
    flags = [*place, *plugin_flags(box, plugins), "--trace-events", "-p", "go"]
    return lambda: {"µs": handler_time(box.run(*flags).stderr, "turn_end") * 1e3}


def start_up(place, box, plugins):
    warmed_up(box)
    return partial(cost_of, box, *place, *plugin_flags(box, plugins), "-p", "go")


def terminal(box, messages):
    def endless_reply():
        while True:
            time.sleep(0.002)
            yield delta(content="streaming **words** `and` more\n\n")

    warmed_up(box)
    InstantModel(box, lambda _: Reply(endless_reply()))
    session = write_session(box.project / "long.jsonl", messages, "An earlier message of a usual length. " * 5)

    def measure():
        copy = shutil.copy(session, box.project / "copy.jsonl")  # The last measurement added messages to its copy.
        with on_terminal(box, "--session", copy) as exchange:
            shown = exchange("", "usual length")
        with on_terminal(box, "--session", copy) as exchange:
            first_frame = exchange("", "a project")
            exchange("go\r", "streaming")
            keys = []
            for key in map(chr, range(0x4E00, 0x4E64)):
                time.sleep(0.01)
                keys.append(exchange(key, key))
        starts = {"ms first frame": first_frame, "ms history shown": shown}
        return starts | {"ms key": statistics.median(keys), "ms key p95": sorted(keys)[94]}

    return measure


def history(box, conversations):
    """All of them unreflected, which is the worst case for a trigger."""
    warmed_up(box)
    agent = box.agent_dir / "sleeptime/agents/agent-default"
    folder = box.session_files()[0].parent
    for number in range(conversations):
        file = write_session(folder / f"c{number}.jsonl", 4, f"We spoke of topic{number}, 数据库 and the like. " * 4)
        box.config(agent / f"conversations/c{number}/conversation.json", {"sessionId": f"c{number}", "file": str(file)})
    indexing = cost_of(box, "search", "builds the index")["ms"]
    without_history = prompts(box.cleanup.enter_context(Sandbox()), 1)

    def measure():
        starts = {"ms prompt": cost_of(box, "-p", "go")["ms"], "ms prompt with none": without_history()["ms"]}
        trace = box.run("--trace-events", "-p", *["go"] * 9).stderr
        check = sum(
            handler_time(trace, it, "sleeptime-reflection")
            for it in ("agent_start", "turn_start", "turn_end", "agent_settled")
        )
        searches = {f"ms search {word}": cost_of(box, "search", word)["ms"] for word in ("topic777", "spoke", "端口")}
        return {**starts, "ms trigger": check, "ms first search": indexing, **searches}

    return measure


def reflection(box, messages):
    """On default settings. Every prompt is a task of its own, and each run learns one rule."""
    warmed_up(box)
    answers = Answers()
    answers.sort = lambda sentence: "convention" if sentence.startswith("Always") else "task"
    model = box.start_server()
    model.always(answers.reply_to)
    box.use_model(model)

    def measure():
        run = time.time_ns()
        text = f"Fix the test on line {{number}}, which fails. Always build with tool{run}."
        session = write_session(box.project / f"s{run}.jsonl", messages, text)
        cost = cost_of(box, "reflect", "--from", session)
        assert f"tool{run}" in box.run("memory", "show").stdout
        return cost

    return measure


# A workload, its usual size, and whether pi can run it.
WORKLOADS = {
    "prompts": (prompts, 1, True),
    "catalog": (catalog, 1, True),
    "https": (https, 1, True),
    "work": (work, 100, True),
    "grep": (grep, 10, True),
    "sandbox": (sandbox, 100, False),
    "rewind": (rewind, 50_000, False),
    "loop": (tool_loop, 100, True),
    "stream": (long_stream, 100_000, True),
    "resume-mb": (resume, 100, True),
    "event": (partial(event, ["--in-process"]), 10, False),
    "event-helpers": (partial(event, []), 10, False),
    "start": (partial(start_up, ["--in-process"]), 30, False),
    "start-helpers": (partial(start_up, []), 30, False),
    "terminal": (terminal, 10_000, False),
    "history": (history, 10_000, False),
    "reflection": (reflection, 50, False),
}
