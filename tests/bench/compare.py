"""`compare` against Polygraphy's comparison of all values, on MiniLM."""

import re
import subprocess
import time
from pathlib import Path

import numpy as np
import onnx

from tests.bench import models
from tests.bench.bench import Bench, private_daemon
from tests.bench.samples import Samples, digits


def damaged(path: Path) -> Path:
    """Polygraphy pairs values by name, so they keep theirs."""
    model = onnx.load(path)
    matrices = [weight for weight in model.graph.initializer if len(weight.dims) == 2]
    weight = matrices[len(matrices) // 2]
    weight.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weight) * 2, weight.name))
    output: Path = models.OUTPUT / "damaged.onnx"
    onnx.save(model, output)
    return output


def feed_of(batch: int, sequence: int) -> Path:
    ids = np.random.default_rng(0).integers(1000, 30000, (batch, sequence))
    path: Path = models.OUTPUT / f"feed-{batch}-{sequence}.npz"
    np.savez(path, input_ids=ids, attention_mask=np.ones_like(ids), token_type_ids=np.zeros_like(ids))
    return path


def peak_of(pid: int) -> int:
    try:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    except OSError:
        return 0
    return 1024 * int(found[1]) if found else 0


def cold_compare(old: Path, new: Path, feed: Path, runs: int) -> Samples:
    """The memory is the daemon's peak and its worker's together."""
    samples = Samples()
    for _ in range(runs):
        with private_daemon() as daemon:
            started, worker_peak = time.perf_counter(), 0
            pid = daemon.json("daemon", "start")["pid"]
            with daemon.spawn("compare", old, new, "--feed", feed, stdout=subprocess.DEVNULL) as command:
                while command.poll() is None:
                    lists = Path(f"/proc/{pid}/task").glob("*/children")
                    workers = [int(child) for file in lists for child in file.read_text().split()]
                    worker_peak = max([worker_peak, *map(peak_of, workers)])
                    time.sleep(0.02)
            samples.seconds.append(time.perf_counter() - started)
            samples.peak_bytes.append(peak_of(pid) + worker_peak)
            if command.returncode != 1:
                return Samples(failure="finds no difference")
    return samples


def measure(bench: Bench) -> None:
    old = models.path_of("MiniLM")
    new = damaged(old)
    rows = []
    for batch, sequence in ((2, 16), (8, 128)):
        feed = feed_of(batch, sequence)
        ours, theirs = (
            cold_compare(old, new, feed, bench.runs),
            bench.peer("polygraphy compare", old, new, feed),
        )
        speedup = "" if ours.failure or theirs.failure else digits(theirs.median / ours.median)
        figures = [text for each in (ours, theirs) for text in (each.time_text(), each.memory_text())]
        rows.append([f"{batch} by {sequence}", *figures, speedup])
    header = ["Tokens", "compare", "Its memory", "Polygraphy", "Its memory", "Times faster"]
    bench.table("Finding a damaged weight in MiniLM", header, rows)
