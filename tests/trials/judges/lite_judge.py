"""MindSpore Lite, through its Python API: converts to MindIR, builds that for the CPU, resizes and predicts.

It runs in Python 3.7.
"""

from __future__ import annotations

import contextlib
import os
import re
import signal
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mindspore_lite as lite
from serving import serve

if TYPE_CHECKING:
    from collections.abc import Iterator

    from serving import Run


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Its exceptions say only that something failed. The cause is in its log."""
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 2)
        try:
            yield
        except RuntimeError as error:
            log.seek(0)
            causes = re.findall(r"^\[ERROR\].*?\] (.*)", log.read().decode(errors="replace"), re.MULTILINE)
            # It logs this one for sound models too.
            raise RuntimeError(" | ".join(c for c in causes if "prim is nullptr" not in c) or error) from None


def limit_time(path: str) -> None:
    """It spins on some small models, and deadlocks on others."""
    seconds = min(1 + Path(path).stat().st_size / 10_000, 30)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, 10 * seconds)


def convert(path: str, output: str, **settings: Any) -> Path:
    limit_time(path)
    converter = lite.Converter()
    for name, value in settings.items():
        setattr(converter, name, value)
    converter.convert(lite.FmkType.ONNX, path, str(Path(output).with_suffix("")))
    return Path(output)


def build(path: Path, kind: Any) -> Any:
    context = lite.Context()
    context.target = ["cpu"]
    context.cpu.thread_num = 1
    model = lite.Model()
    model.build_from_file(str(path), kind, context)
    return model


def load(path: str) -> Run:
    with tempfile.TemporaryDirectory() as folder, explained():
        model = build(convert(path, f"{folder}/model.mindir"), lite.ModelType.MINDIR)

    def run(feeds: dict[str, Any]) -> list[Any]:
        with explained():
            # It narrows the inputs of 64 bits.
            arrays = [feeds[port.name].astype(port.dtype.name.lower()) for port in model.get_inputs()]
            if any(size < 0 for port in model.get_inputs() for size in port.shape):
                model.resize(model.get_inputs(), [list(array.shape) for array in arrays])
            ports = model.get_inputs()
            for at, port in enumerate(ports):
                port.set_data_from_numpy(arrays[at])
            return [port.get_data_to_numpy().copy() for port in model.predict(ports)]

    return run


def describe(path: str) -> dict[str, Any]:
    """The ops that an unoptimised conversion gives, and the inputs that a .ms file has."""
    with tempfile.TemporaryDirectory() as folder:
        mindir = convert(path, f"{folder}/model.mindir", optimize="none").read_bytes()
        saved = convert(path, f"{folder}/model.ms", save_type=lite.ModelType.MINDIR_LITE)
        model = build(saved, lite.ModelType.MINDIR_LITE)
        return {
            # A node's op is its protobuf field 4, a short string that refers to a primitive.
            "ops": [op.decode() for op in re.findall(rb'"[\x00-\x7f]REF::(\w+)', mindir)],
            "inputs": [[port.dtype.name.lower(), port.shape] for port in model.get_inputs()],
        }


serve(load, fork=True, describe=describe)
