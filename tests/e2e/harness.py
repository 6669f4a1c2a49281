"""Drives the real binaries: the CLI as a user would, and the daemon as an editor would."""

import json
import math
import os
import socket
import subprocess
import time
from collections import deque
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("GRAPHLENS_BIN", ROOT / "build" / "bin"))
# Set by `./dev sanitize`.
SANITIZER_OPTIONS = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
# Only ever reached by a test that fails.
TIMEOUT = 300 if SANITIZER_OPTIONS else 60


def memory_bound(megabytes):
    """In bytes. A sanitizer holds on to freed memory, and adds its own."""
    return math.inf if SANITIZER_OPTIONS else megabytes * 1e6


def most_of(items, is_wanted):
    """Those that are wanted. A test that picks its cases by our own answers must not be left with none."""
    items = list(items)
    wanted = [item for item in items if is_wanted(item)]
    assert len(wanted) > len(items) / 2, f"only {len(wanted)} of {len(items)} are left to try"
    return wanted


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        status = Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False
    # A zombie's other threads may still hold its files.
    return "State:\tZ" not in status or "Threads:\t1\n" not in status


def wait_for_end(pid, signal_number=None):
    if signal_number:
        os.kill(pid, signal_number)
    wait_until(lambda: not is_running(pid))


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]
        self.message = error["message"]
        self.data = error.get("data")


def frame(message):
    body = message if isinstance(message, bytes) else json.dumps(message, default=os.fspath).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Rpc:
    """One JSON-RPC connection."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        # With a timeout, connecting would fail at once while the daemon's backlog is full.
        self.socket.connect(os.fspath(path))
        self.socket.settimeout(TIMEOUT)
        self.notifications = deque()
        self._stream = self.socket.makefile("rb")
        self._responses = {}
        self._last_id = 0

    def close(self):
        self._stream.close()
        self.socket.close()

    def send(self, message):
        self.socket.sendall(frame(message))

    def receive(self):
        """The next message, or None once the daemon has closed the connection."""
        header = self._stream.readline()
        if not header:
            return None
        self._stream.readline()
        return json.loads(self._stream.read(int(header.split(b":")[1])))

    def notify(self, method, /, **params):
        self.send({"jsonrpc": "2.0", "method": method, "params": params})

    def start(self, method, /, **params):
        """Sends a request, and gives the id to pass to `finish`."""
        self._last_id += 1
        self.send({"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params})
        return self._last_id

    def finish(self, request_id):
        while request_id not in self._responses:
            self._sort_next_message()
        response = self._responses.pop(request_id)
        if "error" in response:
            raise RpcError(response["error"])
        return response["result"]

    def call(self, method, /, **params):
        return self.finish(self.start(method, **params))

    def next_notification(self, method="model/didChange"):
        """The parameters of the next notification, which must be of this method."""
        while not self.notifications:
            self._sort_next_message()
        message = self.notifications.popleft()
        assert message["method"] == method, message
        return message["params"]

    def _sort_next_message(self):
        message = self.receive()
        assert message is not None, "the daemon closed the connection"
        if "id" in message:
            self._responses[message["id"]] = message
        else:
            self.notifications.append(message)


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Daemon:
    """A socket of its own, and so a daemon of its own, which the first command starts."""

    def __init__(self, folder, **env):
        self.socket = Path(folder) / "daemon.sock"
        self.env = {"PATH": os.defpath, "GRAPHLENS_SOCKET": str(self.socket), **SANITIZER_OPTIONS, **env}
        self.program = BIN / "graphlens"
        self._connections = []

    def run(self, *args, code=None, cwd=None, env=None, program=None, **options):
        """Runs the CLI. With `code`, asserts that it exits so."""
        done = subprocess.run(
            [program or self.program, *map(str, args)],
            capture_output=True,
            encoding="utf-8",
            cwd=cwd,
            env=self.env | (env or {}),
            timeout=TIMEOUT,
            check=False,
            **options,
        )
        outcome = Outcome(done.returncode, done.stdout, done.stderr)
        assert code in (None, outcome.code), outcome
        return outcome

    def spawn(self, *args, **options):
        """Starts the CLI and does not wait for it."""
        options = {"stdout": subprocess.PIPE, "encoding": "utf-8", "env": self.env} | options
        return subprocess.Popen([self.program, *map(str, args)], **options)

    def json(self, *args, **options):
        """What the CLI prints with --format json."""
        outcome = self.run(*args, "--format", "json", **options)
        assert outcome.out, outcome
        return outcome.json

    def check(self, path, *args):
        """The result for one model."""
        (result,) = self.json("check", path, *args)["models"]
        return result

    def connect(self):
        if not self.socket.exists():
            self.run("daemon", "start", code=0)
        self._connections.append(Rpc(self.socket))
        return self._connections[-1]

    def disconnect(self):
        while self._connections:
            self._connections.pop().close()

    def stop(self):
        self.disconnect()
        self.run("daemon", "stop", code=0)


def is_readable(rpc, path):
    return "unreadable-model" not in rpc.call("model/check", path=path)["codes"]
