"""Models that a script holds in memory. The daemon reads files, so each is written to one for the request."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from graphlens._connection import Error


class Message(Protocol):
    """An `onnx.ModelProto`, or TensorFlow's `GraphDef`."""

    def SerializeToString(self) -> bytes: ...  # noqa: N802


class Buffer(Protocol):
    """An `io.BytesIO`."""

    def getvalue(self) -> bytes: ...


File = str | os.PathLike[str]
Model = File | bytes | bytearray | memoryview | Message | Buffer
IN_MEMORY = "<model in memory>"


def content_of(model: bytes | bytearray | memoryview | Message | Buffer) -> bytes | bytearray | memoryview:
    if isinstance(model, bytes | bytearray | memoryview):
        return model
    if hasattr(model, "getvalue"):
        return model.getvalue()
    if not hasattr(model, "SerializeToString"):
        raise TypeError(f"a model is a path, a ModelProto, bytes or a BytesIO, not {type(model).__name__}")
    try:
        return model.SerializeToString()
    except Exception as failure:
        raise Error(
            f"the model cannot be serialized ({failure}). Protobuf holds at most 2 GB: save a larger model "
            "with external data, and pass its path."
        ) from failure


@contextmanager
def on_disk(model: Model, folder: File | None = None) -> Iterator[File]:
    """A path stays as it is. Anything else lies in `folder` meanwhile, under a hidden name."""
    if isinstance(model, str | os.PathLike):
        yield model
        return
    content = content_of(model)
    with tempfile.TemporaryDirectory(prefix="graphlens-") as private:
        suffix = ".pb" if type(model).__name__ == "GraphDef" else ".onnx"
        place = private if folder is None else Path(folder).absolute()
        descriptor, path = tempfile.mkstemp(suffix, ".graphlens-", place)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
            yield path
        finally:
            Path(path).unlink()
