"""`graphlens check` of large GraphDefs with no daemon running, against TensorFlow's import of them."""

import hashlib
import importlib
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from tests.bench import models
from tests.bench.bench import Bench
from tests.bench.cold import cold_check
from tests.bench.samples import digits

NODES = 100_000
PEER = "tf.import_graph_def"
# Named after this file's content, so that a change here makes the graphs again.
FOLDER = models.OUTPUT / f"graphs-{hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]}"


def attention(tf: Any, x: Any) -> Any:
    """A transformer's layer. Each is like the one before, as in real models.

    No Reshape reads a Shape: for each that does, TensorFlow walks all the graph before it, and takes minutes.
    """

    def dense(value: Any) -> Any:
        return tf.nn.bias_add(tf.matmul(value, np.full((4, 4), 0.02, np.float32)), np.zeros(4, np.float32))

    def heads(value: Any) -> Any:
        return tf.transpose(tf.reshape(value, [-1, 16, 2, 2]), [0, 2, 1, 3])

    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    normal = (x - mean) * tf.math.rsqrt(variance + 1e-5)
    query, key, value = (heads(dense(normal)) for _ in range(3))
    mixed = tf.matmul(tf.nn.softmax(tf.matmul(query, key, transpose_b=True)), value)
    return x + dense(tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [-1, 16, 4]))


def uneven(tf: Any, x: Any) -> Any:
    wide = tf.pad(x, tf.constant([[0, 0], [0, 0], [1, 1]], name="paddings"))
    joined = tf.concat([tf.tanh(wide) * wide, x], -1)
    end = tf.constant([0, 16, 1], name="end")
    return tf.strided_slice(joined, [0, 0, 0], end, [1, 1, 1], begin_mask=1, end_mask=1)


def new_sizes(chance: random.Random) -> dict[str, list[int]]:
    """No two layers have the same shapes, so nothing inferred of one helps with another."""
    before, after = chance.randrange(1, 5000), chance.randrange(1, 5000)
    return {"paddings": [0, 0, 0, 0, before, after], "end": [0, 16, chance.randrange(1, before + after)]}


LAYERS: dict[str, Callable[[Any, Any], Any]] = {"deep": attention, "varied": uneven}


def stack(layer: Callable[[Any, Any], Any], count: int) -> Any:
    """Copies one traced layer: tracing them all would take many minutes."""
    tf = importlib.import_module("tensorflow")
    with tf.Graph().as_default() as traced:
        result = layer(tf, tf.compat.v1.placeholder(tf.float32, [None, 16, 4], name="x")).op.name
    graph = traced.as_graph_def()
    nodes = traced.as_graph_def().node[1:]
    del graph.node[1:]
    last, chance = "x", random.Random(1)
    while len(graph.node) < count:
        scope, sizes = f"layer_{len(graph.node)}/", new_sizes(chance)
        for node in nodes:
            graph.node.append(node)
            copy = graph.node[-1]
            copy.name = scope + node.name
            copy.input[:] = [last if name == "x" else scope + name for name in node.input]
            if node.name in sizes:
                copy.attr["value"].tensor.tensor_content = np.array(sizes[node.name], np.int32).tobytes()
        last = scope + result
    return graph


def path_of(name: str) -> Path:
    path: Path = FOLDER / f"{name}.pb"
    if path.exists():
        return path
    FOLDER.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(stack(LAYERS[name], NODES).SerializeToString())
    unfinished.rename(path)
    return path


def measure(bench: Bench) -> None:
    rows = []
    for name in LAYERS:
        path = path_of(name)
        ours, theirs = cold_check(path, bench.runs), bench.peer(PEER, path)
        ratio = digits(theirs.median / ours.median) if theirs.seconds else ""
        rows.append([path.name, "graphlens check", ours.time_text(), ours.memory_text(), ""])
        rows.append([path.name, PEER, theirs.time_text(), theirs.memory_text(), ratio])
    header = ["Graph", "Tool", "Time", "Peak memory", "Times graphlens's time"]
    bench.table("Cold check of a GraphDef", header, rows)
