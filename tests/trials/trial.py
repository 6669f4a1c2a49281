"""A model, and the inputs to run it on."""

import base64
import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import onnx
from numpy.typing import NDArray

Array = NDArray[Any]


def encode(name: str, array: Array) -> dict[str, Any]:
    """A tensor as the judges read it."""
    if array.dtype == object:
        texts = [text.decode() if isinstance(text, bytes) else text for text in array.flat]
        return {"name": name, "dtype": "string", "shape": array.shape, "data": texts}
    data = base64.b64encode(array.tobytes()).decode()
    return {"name": name, "dtype": array.dtype.name, "shape": array.shape, "data": data}


@dataclass
class Trial:
    name: str
    path: Path
    # None where no inputs are known to suit the model, which is then only loaded.
    feeds: dict[str, Array] | None
    # What `check` is told of the inputs' shapes.
    input_shapes: dict[str, list[int]] = field(default_factory=dict)

    @cached_property
    def encoded_feeds(self) -> list[dict[str, Any]] | None:
        return None if self.feeds is None else [encode(name, array) for name, array in self.feeds.items()]

    @cached_property
    def key(self) -> str:
        feeds = json.dumps(self.encoded_feeds).encode()
        return hashlib.sha256(self.path.read_bytes() + feeds).hexdigest()[:24]


def store(model: onnx.ModelProto, folder: Path) -> Path:
    data = model.SerializeToString()
    path = folder / f"{hashlib.sha256(data).hexdigest()[:24]}.onnx"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return path


def stamp(model: onnx.ModelProto) -> None:
    """Gives the model the oldest IR version that its opsets allow, and that lets a weight be no input."""
    model.ir_version = max(onnx.helper.find_min_ir_version_for(model.opset_import, ignore_unknown=True), 4)


def run_time_inputs(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    weights = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in weights]


def is_valid(model: onnx.ModelProto) -> bool:
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True
