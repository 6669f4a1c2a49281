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


def attention(tf: Any, x: Any, _: random.Random) -> Any:
    """A transformer's layer. Each is like the one before, as in real models."""

    def dense(value: Any) -> Any:
        return tf.nn.bias_add(tf.matmul(value, np.full((4, 4), 0.02, np.float32)), np.zeros(4, np.float32))

    def heads(value: Any) -> Any:
        return tf.transpose(tf.reshape(value, [tf.shape(value)[0], -1, 2, 2]), [0, 2, 1, 3])

    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    normal = (x - mean) * tf.math.rsqrt(variance + 1e-5)
    query, key, value = (heads(dense(normal)) for _ in range(3))
    mixed = tf.matmul(tf.nn.softmax(tf.matmul(query, key, transpose_b=True)), value)
    return x + dense(tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), tf.shape(x)))


def uneven(tf: Any, x: Any, chance: random.Random) -> Any:
    """No two have the same shapes, so nothing inferred of one helps with another."""
    before, after = chance.randrange(1, 5000), chance.randrange(1, 5000)
    wide = tf.pad(x, [[0, 0], [0, 0], [before, after]])
    gated = chance.choice([tf.math.erf, tf.nn.relu, tf.sigmoid, tf.tanh])(wide) * wide
    return tf.concat([gated, x], -1)[:, :, : chance.randrange(1, before + after)]


LAYERS: dict[str, Callable[[Any, Any, random.Random], Any]] = {"deep": attention, "varied": uneven}


def path_of(name: str) -> Path:
    path: Path = FOLDER / f"{name}.pb"
    if path.exists():
        return path
    tf = importlib.import_module("tensorflow")
    with tf.Graph().as_default() as graph:
        x, chance = tf.compat.v1.placeholder(tf.float32, [None, 16, 4], name="x"), random.Random(1)
        # The version counts the nodes.
        while graph.version < NODES:
            with tf.name_scope(f"layer_{graph.version}"):
                x = LAYERS[name](tf, x, chance)
    FOLDER.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(graph.as_graph_def().SerializeToString())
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
