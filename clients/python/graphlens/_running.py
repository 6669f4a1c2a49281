"""Runs a model in onnxruntime, for any of its values. Only this module needs the extra `verify`."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from graphlens._connection import Connection, Error
from graphlens._methods import File, Shapes, absolute, apply, info, node

TEXT_SUFFIXES = {".json", ".onnxtxt", ".pbtxt", ".prototxt", ".textproto", ".txtpb"}
FREE_SIZE = 2
MODEL_GRAPH, GRAPH_OUTPUT, VALUE_NAME = 7, 12, 1


def field(number: int, content: bytes) -> bytes:
    """A length-delimited field of protobuf."""
    size, head = len(content), bytearray([number << 3 | 2])
    while size > 0x7F:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*head, size]) + content


class Model:
    def __init__(self, path: File) -> None:
        self.path = absolute(path)
        summary = info(path)
        if summary["format"] != "onnx":
            raise Error(f"{path} is not an ONNX model, and verify runs no other kind")
        self.inputs = [value["name"] for value in summary["inputs"]]
        self.outputs = [value["name"] for value in summary["outputs"]]

    def feeds(self, given: Mapping[str, Any], shapes: Shapes | None, seed: int) -> dict[str, Any]:
        if unknown := sorted(set(given) - set(self.inputs)):
            raise Error(f"{self.path} has no input {unknown[0]!r}; its inputs are {self.inputs}")
        chance = np.random.default_rng(seed)
        values = info(self.path, input_shapes=shapes)["inputs"]
        # A symbol has one size in all inputs.
        sizes = {
            symbol: size
            for value in values
            if value["name"] in given
            for symbol, size in zip(value["shape"] or [], np.shape(given[value["name"]]), strict=False)
            if isinstance(symbol, str)
        }
        feeds = {}
        for value in values:
            name, dtype, shape = value["name"], value["dtype"], value["shape"]
            if name in given:
                feeds[name] = given[name]
                continue
            if shape is None or "type" in value or dtype not in np.sctypeDict:
                raise Error(f"cannot make up a value for the input {name!r}: give it in `inputs`")
            dims = [dim if isinstance(dim, int) else sizes.get(dim or "", FREE_SIZE) for dim in shape]
            # Integers are mostly indices or masks, for which 0 and 1 are in range.
            is_real = np.issubdtype(dtype, np.floating)
            feeds[name] = np.asarray(
                chance.normal(size=dims) if is_real else chance.integers(2, size=dims), dtype
            )
        return feeds

    def computed_values(self) -> Iterator[str]:
        """Those of the main graph, in the order of its nodes."""
        with Connection() as connection:
            offset = 0
            while offset is not None:
                page = connection.call("model/find", path=self.path, limit=10_000, offset=offset)
                offset = page["nextOffset"]
                for listed in (each for each in page["nodes"] if each["graph"] == "main"):
                    outputs = connection.call("model/node", path=self.path, name=listed["nodeId"])["outputs"]
                    yield from (value["name"] for value in outputs if value["name"])

    def producer_of(self, value: str) -> str | None:
        found = node(self.path, value)
        is_producer = any(output["name"] == value for output in found["outputs"])
        return found["name"] or found["nodeId"] if is_producer and "op" in found else None

    def run(self, names: list[str], feeds: Mapping[str, Any]) -> list[Any]:
        options = onnxruntime.SessionOptions()
        # Its own rewrites would drop values, and change the rounding.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(self.path.parent)
        )
        # A second `graph` field is merged into the first, so this adds outputs without parsing the model.
        added = (field(VALUE_NAME, name.encode()) for name in names if name not in self.outputs)
        content = self._binary() + field(MODEL_GRAPH, b"".join(field(GRAPH_OUTPUT, each) for each in added))
        try:
            session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
            return list(session.run(names, dict(feeds)))
        except Exception as cause:
            raise Error(f"onnxruntime cannot run {self.path}: {cause}") from cause

    def _binary(self) -> bytes:
        if self.path.suffix.lower() not in TEXT_SUFFIXES:
            return self.path.read_bytes()
        with tempfile.TemporaryDirectory() as folder:
            binary = Path(folder, "model.onnx")
            apply(self.path, "sort", binary)
            return binary.read_bytes()


def difference(was: Any, now: Any, rtol: float, atol: float, *, skips_unlike: bool) -> str | None:
    """The end of a sentence about the value, if it differs."""
    if isinstance(was, dict) and isinstance(now, dict) and was.keys() == now.keys():
        was, now = [was[key] for key in was], [now[key] for key in was]
    if isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        found = (
            difference(a, b, rtol, atol, skips_unlike=skips_unlike) for a, b in zip(was, now, strict=True)
        )
        return next(filter(None, found), None)
    if isinstance(was, list | dict) or isinstance(now, list | dict):
        return "has other items"
    was, now = np.asarray(was), np.asarray(now)
    if (was.shape, was.dtype) != (now.shape, now.dtype):
        return (
            None if skips_unlike else f"is {now.dtype}{list(now.shape)}, and was {was.dtype}{list(was.shape)}"
        )
    is_real = np.issubdtype(was.dtype, np.inexact)
    wrong = ~np.isclose(now, was, rtol, atol, equal_nan=True) if is_real else np.asarray(now != was)
    if not wrong.any():
        return None
    at = tuple(int(index) for index in np.argwhere(wrong)[0])
    first = f"at {list(at)} it is {now[at]!s}, and was {was[at]!s}"
    return f"differs in {wrong.sum()} of {wrong.size} elements: {first}"
