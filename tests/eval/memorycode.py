#!/usr/bin/python3
"""Measures what reflection keeps, on dialogues of the MemoryCode set (github.com/Cohere-Labs-Community/MemoryCode).

Each dialogue gets a fresh agent dir. Each of its sessions becomes a session file, with the mentor as the user, and is
reflected on. The memory files are then scored on the rules that have a quoted literal, which needs no judge.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import astuple, dataclass, fields
from pathlib import Path

PISO = Path(__file__).parents[2] / "build/bin/piso"
KINDS = ("argument", "function", "variable", "method", "attribute", "class", "import")
AS_PAST = re.compile(r"no longer|instead of|previous|formerly|replac|used to|rather than|chang(ed|ing) from|\bnot\b")


@dataclass
class Score:
    current: int = 0  # Rules that hold at the end.
    kept: int = 0
    replaced: int = 0  # Earlier versions of them.
    stale: int = 0  # Those that memory still states as current.
    duplicates: int = 0
    characters: int = 0
    runs: int = 0
    failed: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(*map(sum, zip(astuple(self), astuple(other), strict=True)))


def lines_stating(rule: str, lines: list[str]) -> list[str]:
    """Those with the rule's literal as a word of its own, and its kind of object."""
    literal = re.escape(re.findall(r"'([^']+)'", rule)[0].lower().lstrip("@"))
    kind = next(kind for kind in KINDS if kind in rule)
    return [line for line in lines if re.search(rf"(?<!\w){literal}(?!\w)", line) and kind in line]


def score_memory(text: str, versions: list[list[str]]) -> Score:
    """`versions` has the texts that each rule had, oldest first."""
    lines = [line.lower().strip("-* .") for line in text.splitlines() if line.strip()]
    score = Score(characters=len(text), duplicates=len(lines) - len(set(lines)))
    for *earlier, last in (texts for texts in versions if "'" in texts[-1]):
        stating = lines_stating(last, lines)
        score.current += 1
        score.kept += bool(stating)
        score.duplicates += max(len(set(stating)) - 1, 0)
        for old in set(earlier) - {last}:
            score.replaced += 1
            score.stale += any(not AS_PAST.search(line) for line in lines_stating(old, lines))
    return score


def write_session(path: Path, text: str, mentor: str) -> None:
    records = [{"type": "session", "version": 3, "id": path.stem, "cwd": str(path.parent)}]
    for number, turn in enumerate(filter(str.strip, text.split("\n\n")), 1):
        speaker, _, words = turn.partition(": ")
        message = {
            "role": "user" if speaker.strip() == mentor else "assistant",
            "content": [{"type": "text", "text": words or turn}],
            "timestamp": int(time.time() * 1000),
        }
        records.append(
            {
                "type": "message",
                "id": f"{number:08x}",
                "parentId": records[-1]["id"] if number > 1 else None,
                "message": message,
            }
        )
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def evaluate(file: Path, rules: dict[int, list[str]], options: argparse.Namespace, scratch: Path) -> Score:
    dialogue = json.loads(file.read_text())
    for name in ("models.json", "auth.json", "settings.json", "sleeptime-reflection.json"):
        if (options.agent_dir / name).exists():
            shutil.copy(options.agent_dir / name, scratch)

    def piso(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [options.piso, "--agent-dir", scratch, *arguments], cwd=scratch, capture_output=True, text=True
        )

    runs, versions = Score(), {}
    for number, session in enumerate(dialogue["sessions"]):
        write_session(path := scratch / f"session-{number}.jsonl", session["text"], dialogue["context"]["mentor"])
        result = piso("reflect", "--from", path, "--model", options.model)
        runs += Score(runs=1, failed=result.returncode != 0)
        print(f"  {file.stem} {number}: {(result.stdout + result.stderr).strip()[:160]}", flush=True)
        for rule, version in (given for given in dialogue["instructions"][number] if given != -1):
            versions.setdefault(rule, []).append(rules[rule][version])

    memory = Path(piso("memory", "path").stdout.strip())
    bodies = [
        re.sub(r"\A---\n.*?\n---\n", "", it.read_text(), flags=re.S)
        for it in memory.rglob("*.md")
        if it.name != "MEMORY.md"
    ]
    return runs + score_memory("".join(bodies), list(versions.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with topics.json and dialogue_*.json")
    parser.add_argument("--agent-dir", type=Path, required=True, help="its config files are copied; it is not changed")
    parser.add_argument("--model", required=True)
    parser.add_argument("--piso", type=Path, default=PISO)
    parser.add_argument("--minutes", type=float, default=30, help="no dialogue is begun after this")
    parser.add_argument("--skip", type=int, default=0, help="leave out the first dialogues, such as those tuned on")
    parser.add_argument("--keep", type=Path, help="a folder to keep the agent dirs in")
    options = parser.parse_args()

    rules = {
        rule["id"]: rule["text"] for rule in json.loads((options.folder / "topics.json").read_text())["instructions"]
    }
    deadline, total, count = time.monotonic() + 60 * options.minutes, Score(), 0
    for file in sorted(options.folder.glob("dialogue_*.json"))[options.skip :]:
        with tempfile.TemporaryDirectory() as scratch:
            score = evaluate(file, rules, options, Path(scratch))
            if options.keep:
                shutil.copytree(scratch, options.keep / file.stem)
        print(file.stem, score, flush=True)
        total, count = total + score, count + 1
        if time.monotonic() > deadline:
            break
    print(f"{count} dialogues:", ", ".join(f"{field.name} {getattr(total, field.name)}" for field in fields(total)))


if __name__ == "__main__":
    main()
