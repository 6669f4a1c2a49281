"""JSON-RPC on the daemon's socket."""

import json
import os
import re
import shutil
import socket
import struct
import subprocess
from contextlib import suppress
from typing import Any


class Error(Exception):
    """A request failed. `code` and `data` are the protocol's; `code` is None if no daemon answered."""

    def __init__(self, message: str, code: int | None = None, data: Any = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data


def start_daemon() -> str:
    """Gives its socket. The program knows how to start one, and replaces one of another build."""
    name = os.environ.get("GRAPHLENS_PROGRAM", "graphlens")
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


def connect() -> socket.socket:
    if chosen := os.environ.get("GRAPHLENS_SOCKET"):
        with suppress(FileNotFoundError, ConnectionRefusedError):
            return connect_to(chosen)
    return connect_to(start_daemon())


class Connection:
    """For many requests in a row, from one thread. Closing it cancels a request that is running."""

    def __init__(self) -> None:
        self._socket = connect()
        self._stream = self._socket.makefile("rb")
        self._last_id = 0

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stream.close()
        self._socket.close()

    def call(self, method: str, /, **params: Any) -> Any:
        """Any method of the protocol, with its own names for the parameters."""
        self._last_id += 1
        request = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}
        text = json.dumps(request, default=os.fspath, ensure_ascii=False)
        # The protocol spells a byte that is not UTF-8 as \xNN.
        body = re.sub("[\udc80-\udcff]", lambda byte: rf"\\x{ord(byte[0]) & 0xFF:02x}", text).encode()
        try:
            self._socket.sendall(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            # An error about the whole connection has a null id; a notification has none.
            while (message := self._receive()).get("id", 0) not in (self._last_id, None):
                pass
        except ConnectionError as cause:
            raise Error(f"the daemon ended before it answered {method}") from cause
        if error := message.get("error"):
            raise Error(error["message"], error["code"], error.get("data"))
        return message["result"]

    def _receive(self) -> Any:
        length = 0
        while line := self._stream.readline().strip():
            name, _, value = line.partition(b":")
            if name.lower() == b"content-length":
                length = int(value)
        body = self._stream.read(length)
        if not body or len(body) < length:
            raise ConnectionResetError
        return json.loads(body)


def call(method: str, /, **params: Any) -> Any:
    """One request on a connection of its own, so any thread or forked process may call it."""
    with Connection() as connection:
        return connection.call(method, **params)
