"""The models that are measured: generated ones, which are kept between runs, and real ones."""

import functools
import hashlib
import os
import random
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

from tests.e2e.harness import ROOT

OUTPUT = ROOT / "build" / "bench"
# Named after this file's content, so that a change here makes the models again.
FOLDER = OUTPUT / f"models-{hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]}"


class Chain:
    """A model under construction, with names in the manner of PyTorch's exporter."""

    def __init__(self, width: int) -> None:
        self.model = onnx.ModelProto(ir_version=9, opset_import=[onnx.OperatorSetIdProto(version=18)])
        self.graph = self.model.graph
        self.graph.name = "main"
        self.graph.input.append(self._activations("x", width))
        self.scope = ""

    def __len__(self) -> int:
        return len(self.graph.node)

    def __call__(self, op: str, *inputs: str, **attributes: Any) -> str:
        name = f"{self.scope}/{op}_{len(self)}"
        output = f"{name}_output_0"
        self.graph.node.append(onnx.helper.make_node(op, inputs, [output], name, **attributes))
        return output

    def integers(self, *values: int) -> str:
        return self._store(np.array(values, np.int64))

    def weights(self, *shape: int) -> str:
        return self._store(np.full(shape, 0.02, np.float32))

    def finish(self, output: str, width: int) -> onnx.ModelProto:
        self.graph.output.append(self._activations(output, width))
        return self.model

    def _store(self, array: NDArray[Any]) -> str:
        name = f"{self.scope}.w{len(self.graph.initializer)}"
        self.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        return name

    @staticmethod
    def _activations(name: str, width: int) -> onnx.ValueInfoProto:
        return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", "sequence", width])


def dense(op: Chain, x: str, rows: int, columns: int) -> str:
    product = op("MatMul", x, op.weights(rows, columns))
    return op("Add", product, op.weights(columns))


def normalized(op: Chain, x: str, width: int) -> str:
    return op("LayerNormalization", x, op.weights(width), op.weights(width), axis=-1)


def attention(op: Chain, x: str, width: int) -> str:
    into_heads, out_of_heads = op.integers(0, 0, 2, width // 2), op.integers(0, 0, width)

    def heads(*perm: int) -> str:
        return op("Transpose", op("Reshape", dense(op, x, width, width), into_heads), perm=perm)

    query, key, value = heads(0, 2, 1, 3), heads(0, 2, 3, 1), heads(0, 2, 1, 3)
    context = op("MatMul", op("Softmax", op("MatMul", query, key), axis=-1), value)
    return dense(op, op("Reshape", op("Transpose", context, perm=(0, 2, 1, 3)), out_of_heads), width, width)


def transformer(nodes: int, width: int) -> onnx.ModelProto:
    op, x, layer = Chain(width), "x", 0
    while len(op) < nodes:
        op.scope = f"/layers.{layer}/attention"
        x = op("Add", x, attention(op, normalized(op, x, width), width))
        op.scope = f"/layers.{layer}/mlp"
        widened = op("Relu", dense(op, normalized(op, x, width), width, 4 * width))
        x = op("Add", x, dense(op, widened, 4 * width, width))
        layer += 1
    return op.finish(x, width)


def varied(nodes: int) -> onnx.ModelProto:
    """Pads and slices by random amounts, so that hardly two nodes see the same shapes."""
    width = 64
    op, x, chance = Chain(width), "x", random.Random(1)
    while len(op) < nodes:
        op.scope = f"/blocks.{len(op)}"
        before, after = chance.randrange(1, 5000), chance.randrange(1, 5000)
        wide = op("Pad", x, op.integers(0, 0, before, 0, 0, after))
        gated = op("Mul", op(chance.choice(["Erf", "Relu", "Sigmoid", "Tanh"]), wide), wide)
        width = chance.randrange(1, before + after)
        x = op("Slice", op("Concat", gated, x, axis=-1), op.integers(0), op.integers(width), op.integers(-1))
    return op.finish(x, width)


def deep_with(fault: Callable[[onnx.NodeProto, onnx.NodeProto], None]) -> onnx.ModelProto:
    model = onnx.load(path_of("deep"))
    middle = len(model.graph.node) // 2
    fault(model.graph.node[middle], model.graph.node[middle - 1])
    return model


def take_name(node: onnx.NodeProto, neighbour: onnx.NodeProto) -> None:
    node.name = neighbour.name


def cut_edge(node: onnx.NodeProto, _: onnx.NodeProto) -> None:
    node.input[0] = "nowhere"


GENERATORS: dict[str, Callable[[], onnx.ModelProto]] = {
    "heavy": lambda: transformer(1_300, width=720),
    "deep": lambda: transformer(100_000, width=4),
    "deep10": lambda: transformer(1_000_000, width=4),
    "varied": lambda: varied(100_000),
    "deep-edit": lambda: deep_with(take_name),
    "deep-cut": lambda: deep_with(cut_edge),
}

DOWNLOADS = {
    "MiniLM": "Xenova/all-MiniLM-L6-v2",
    "Kokoro": "onnx-community/Kokoro-82M-v1.0-ONNX",
}
EXPORTS = {"SmolLM2": "HuggingFaceTB/SmolLM2-135M-Instruct"}


def exported(name: str) -> Path:
    path: Path = OUTPUT / name / "model.onnx"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        script = Path(__file__).with_name("export_decoder.py")
        tools = subprocess.check_output([ROOT / "dev", "tools", "exporter"], text=True).strip()
        command: list[str | Path] = [Path(tools, "bin/python"), script, EXPORTS[name], path]
        subprocess.run(command, check=True, env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"})
    return path


@functools.cache
def path_of(name: str) -> Path:
    if name in EXPORTS:
        return exported(name)
    if name in DOWNLOADS:
        # Out of the cache's folder of links, which ONNX's checker refuses.
        return Path(hf_hub_download(DOWNLOADS[name], "onnx/model.onnx", local_dir=OUTPUT / name))
    path: Path = FOLDER / f"{name}.onnx"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(GENERATORS[name]().SerializeToString())
        unfinished.rename(path)
    return path
