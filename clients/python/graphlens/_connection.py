"""JSON-RPC on the daemon's socket."""

import json
import os
import re
import shutil
import socket
import struct
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphlens._display import Result

OTHER_BUILD = 7
# As in the CLI: the third daemon refuses a model that has ended two, and each end may cost a further attempt.
MOST_ATTEMPTS = 5
PING_SECONDS = 2.0
MOST_PINGS = 10
FROZEN = "the daemon does not answer; 'graphlens daemon stop' ends it"


class Error(Exception):
    """A request failed. `code` and `data` are the protocol's; `code` is None if no daemon answered."""

    def __init__(self, message: str, code: int | None = None, data: Any = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data


def default_program() -> str:
    """The one that was installed with this package, whether or not its environment is activated."""
    # This file is in PREFIX/lib/pythonX.Y/site-packages/graphlens or, after `pip --target`, PREFIX/graphlens.
    prefixes = Path(__file__).absolute().parents[1:5:3]
    programs = (prefix / "bin/graphlens" for prefix in prefixes if (prefix / "lib/graphlens").is_dir())
    return str(next(programs, "graphlens"))


def start_daemon() -> str:
    """Gives its socket. The program knows how to start one that suits this process."""
    name = os.environ.get("GRAPHLENS_PROGRAM") or default_program()
    program = shutil.which(name)
    if program is None:
        raise Error(f"cannot find the program '{name}': put it on PATH, or name it in GRAPHLENS_PROGRAM")
    done = subprocess.run(
        [program, "daemon", "start", "--format", "json"], capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode != 0:
        raise Error(done.stderr.strip().removeprefix("error: "))
    path: str = json.loads(done.stdout)["socket"]
    return path


def send(channel: socket.socket, **message: Any) -> None:
    text = json.dumps({"jsonrpc": "2.0", **message}, default=os.fspath, ensure_ascii=False)
    # The protocol spells a byte that is not UTF-8 as \xNN.
    body = re.sub("[\udc80-\udcff]", lambda byte: rf"\\x{ord(byte[0]) & 0xFF:02x}", text).encode()
    channel.settimeout(PING_SECONDS * MOST_PINGS)
    try:
        channel.sendall(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    except TimeoutError:
        raise Error(FROZEN) from None


def receive(channel: socket.socket) -> bytes:
    """The daemon answers a ping at once, however long its work takes."""
    for _ in range(MOST_PINGS):
        channel.settimeout(PING_SECONDS)
        try:
            if chunk := channel.recv(1 << 16):
                return chunk
            raise ConnectionResetError
        except TimeoutError:
            send(channel, id="ping", method="daemon/ping")
    raise Error(FROZEN)


def connect_to(path: str) -> socket.socket:
    with socket.socket(socket.AF_UNIX) as channel:
        channel.connect(path)
        credentials = struct.Struct("iII")
        _, user, _ = credentials.unpack(
            channel.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, credentials.size)
        )
        if user != os.geteuid():
            raise Error(f"the socket {path} belongs to another user")
        return channel.dup()


class Connection:
    """For many requests in a row, from one thread. Ctrl+C cancels a request, and so does closing."""

    def __init__(self) -> None:
        self._socket: socket.socket | None = None
        self._received = bytearray()
        self._last_id = 0

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._socket is not None:
            self._socket.close()
        self._socket = None
        self._received.clear()

    def call(self, method: str, /, **params: Any) -> Any:
        """Any method of the protocol, with its own names for the parameters."""
        chosen = os.environ.get("GRAPHLENS_SOCKET")
        # A request carries all that it needs, so it is simply repeated when the daemon goes away under it.
        for _ in range(MOST_ATTEMPTS):
            try:
                message = self._exchange(self._socket or self._connect(chosen), method, params)
            except (ConnectionError, FileNotFoundError):
                self.close()
                continue
            except BaseException:
                self.close()
                raise
            if "error" not in message:
                return message["result"]
            error = message["error"]
            if error["code"] != OTHER_BUILD:
                raise Error(error["message"], error["code"], error.get("data"))
            self.close()
            chosen = None
        raise Error(f"the daemon ended before it answered {method}")

    def _connect(self, chosen: str | None) -> socket.socket:
        if chosen:
            with suppress(FileNotFoundError, ConnectionRefusedError):
                self._socket = connect_to(chosen)
        self._socket = self._socket or connect_to(start_daemon())
        send(self._socket, method="daemon/expect")
        return self._socket

    def _exchange(self, channel: socket.socket, method: str, params: dict[str, Any]) -> Any:
        self._last_id += 1
        send(channel, id=self._last_id, method=method, params=params)
        # An error about the whole connection has a null id; a notification has none.
        while (message := self._receive(channel)).get("id", 0) not in (self._last_id, None):
            pass
        return message

    def _receive(self, channel: socket.socket) -> Any:
        while not (header := re.match(rb"Content-Length: (\d+)\r\n\r\n", bytes(self._received[:64]))):
            self._received += receive(channel)
        end = header.end() + int(header[1])
        while len(self._received) < end:
            self._received += receive(channel)
        body = self._received[header.end() : end]
        del self._received[:end]
        return json.loads(body)


def call(method: str, /, **params: Any) -> Any:
    """One request on a connection of its own, so any thread or forked process may call it."""
    with Connection() as connection:
        result = connection.call(method, **params)
    return Result(result) if isinstance(result, dict) else result
