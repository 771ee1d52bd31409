"""The interactive session in a real terminal emulator: tmux, on a socket of its own."""

import re
import shlex
import subprocess
from pathlib import Path

from harness.sandbox import Sandbox
from harness.waiting import wait_for


class Terminal:
    def __init__(self, piso: Sandbox, *arguments: str | Path, columns: int = 80, rows: int = 30) -> None:
        """Starts piso from a shell, which stays to show its exit code and what it left of the terminal."""
        self._piso = piso
        command = shlex.join(str(word) for word in (piso.program, *arguments))
        self._tmux(
            "new-session", "-d", "-x", columns, "-y", rows, "-c", piso.project, "env", "PS1=$ ", "bash", "--norc"
        )
        piso.cleanup.callback(self._tmux, "kill-server")
        script = piso.root / "start"
        script.write_text(f'clear; {command}; echo "exit code $?"')
        self.enter(f". {script}")
        wait_for(
            lambda: "─" * 8 in self.screen() or "Enter picks" in self.screen() or "exit code" in self.screen(), "piso"
        )

    def _tmux(self, *arguments: object, stdin: str | None = None) -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._piso.root / "tmux", *arguments]
        words = [str(word) for word in command]
        return subprocess.run(words, env=self._piso.env, input=stdin, capture_output=True, text=True).stdout

    def close(self) -> None:
        """Makes way for another terminal."""
        self._tmux("kill-server")
        (self._piso.root / "tmux").unlink(missing_ok=True)

    def type(self, text: str) -> None:
        self._tmux("send-keys", "-l", "--", text)

    def press(self, *keys: str) -> None:
        self._tmux("send-keys", *keys)

    def enter(self, text: str) -> None:
        self.type(text)
        self.press("Enter")

    def paste(self, text: str) -> None:
        self._tmux("load-buffer", "-", stdin=text)
        self._tmux("paste-buffer", "-p")

    def resize(self, columns: int) -> None:
        self._tmux("resize-window", "-x", columns)
        rule = re.compile(f"^─.{{{columns - 2}}}─$", re.MULTILINE)
        # With wrapped rows joined, as tmux cuts the old rule to the new width before piso has heard of it.
        wait_for(lambda: rule.search(self.screen("-J")), "the new width")

    def ask(self, variable: str) -> str:
        """One of tmux's formats, such as cursor_x."""
        return self._tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def screen(self, *options: str) -> str:
        """With the scrollback."""
        return self._tmux("capture-pane", "-p", "-S", "-", *options)

    def record(self) -> Path:
        """A file that gets every byte which is written to the terminal from now on."""
        path = self._piso.root / "terminal-output"
        path.touch()
        self._tmux("pipe-pane", f"cat >> {shlex.quote(str(path))}")
        return path

    def see(self, text: str) -> None:
        try:
            wait_for(lambda: text in self.screen("-J"), repr(text))
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.screen()}") from None

    def lose(self, text: str) -> None:
        wait_for(lambda: text not in self.screen("-J"), f"{text!r} to go")

    def answer(self, title: str, typed: str = "") -> None:
        """Waits for a dialog, types into it and accepts."""
        self.see(title)
        self.enter(typed)
