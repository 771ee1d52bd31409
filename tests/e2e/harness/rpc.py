"""A client of `piso --mode rpc`."""

import itertools
import json
import subprocess
import threading
from typing import Any

from harness.waiting import PATIENCE

Record = dict[str, Any]


class RpcClient:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.records: list[Record] = []  # All that piso has written so far.
        self._stderr = bytearray()
        self._ids = itertools.count(1)
        self._taken: set[int] = set()
        self._ended = False
        self._news = threading.Condition()
        self._readers = [threading.Thread(target=job, daemon=True) for job in (self._read_records, self._read_stderr)]
        for reader in self._readers:
            reader.start()

    @property
    def stderr(self) -> str:
        return self._stderr.decode(errors="replace")

    def write(self, data: bytes) -> None:
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, kind: str, /, **fields: Any) -> str:
        """Sends a record without waiting. Returns its id."""
        record = {"type": kind, "id": f"c{next(self._ids)}", **fields}
        self.write(json.dumps(record).encode() + b"\n")
        return record["id"]

    def take(self, kind: str, /, **fields: Any) -> Record:
        """The earliest record of that type, with those fields, that no call has returned yet. Waits for one."""

        def matching() -> list[int]:
            wanted = {"type": kind, **fields}.items()
            return [at for at, record in enumerate(self.records) if at not in self._taken and wanted <= record.items()]

        with self._news:
            self._news.wait_for(lambda: matching() or self._ended, PATIENCE)
            assert matching(), f"no {kind} {fields} came; last records: {self.records[-3:]}; stderr: {self.stderr}"
            at = matching()[0]
            self._taken.add(at)
            return self.records[at]

    def request(self, command: str, /, **fields: Any) -> Record:
        """The whole response, which may be a refusal."""
        return self.take("response", id=self.send(command, **fields))

    def call(self, command: str, /, **fields: Any) -> Any:
        """The data of a response that must be a success."""
        response = self.request(command, **fields)
        assert response["success"], response
        return response.get("data")

    def prompt(self, message: str, **fields: Any) -> list[Record]:
        """Runs a prompt until it has settled, and returns the records that it caused."""
        with self._news:
            start = len(self.records)
            self._taken.update(at for at, record in enumerate(self.records) if record["type"] == "agent_settled")
        self.call("prompt", message=message, **fields)
        self.take("agent_settled")
        return self.records[start:]

    def close(self) -> int:
        """Ends the input, and returns the exit code once all output has been read."""
        self.process.stdin.close()
        code = self.process.wait(PATIENCE)
        for reader in self._readers:
            reader.join(PATIENCE)
        return code

    def _read_records(self) -> None:
        try:
            for line in self.process.stdout:
                with self._news:
                    self.records.append(json.loads(line))
                    self._news.notify_all()
        finally:
            with self._news:
                self._ended = True
                self._news.notify_all()

    def _read_stderr(self) -> None:
        for line in self.process.stderr:
            self._stderr += line
