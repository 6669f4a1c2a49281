"""`graphlens check` with no daemon running, against each peer."""

from functools import partial
from pathlib import Path

from tests.bench import models
from tests.bench.bench import Bench, private_daemon
from tests.bench.plot import plot_cold
from tests.bench.samples import Samples, digits, timed

PEERS = [
    "onnx.checker",
    "onnx-doctor",
    "symbolic_shape_infer",
    "onnxruntime session",
    "polygraphy check lint",
]


def cold_check(path: Path, runs: int, command: str = "check") -> Samples:
    samples = Samples()
    # The first run, which is not counted, brings the file and the libraries into the page cache.
    for run in range(runs + 1):
        with private_daemon() as daemon:
            seconds = timed(partial(daemon.run, command, path, code=0))
            if run > 0:
                samples.seconds.append(seconds)
                samples.peak_bytes.append(daemon.json("daemon", "status")["memory"]["peak"])
    return samples


def measure(bench: Bench) -> None:
    results: dict[str, dict[str, Samples]] = {}
    rows = []
    for name in ("MiniLM", "Kokoro", "SmolLM2", "heavy", "deep", "varied"):
        path = models.path_of(name)
        ours = cold_check(path, bench.runs)
        results[name] = {"graphlens check": ours} | {peer: bench.peer(peer, path) for peer in PEERS}
        for tool, samples in results[name].items():
            ratio = digits(samples.median / ours.median) if samples.seconds and samples is not ours else ""
            rows.append([name, tool, samples.time_text(), samples.memory_text(), ratio])
    bench.table("Cold check", ["Model", "Tool", "Time", "Peak memory", "Times graphlens's time"], rows)
    plot_cold(results, models.OUTPUT / "cold.svg")


def measure_in_turns(bench: Bench) -> None:
    """A shared machine's speed drifts within minutes, so this gives a steadier ratio than `measure` does."""
    rows = []
    for name in ("deep", "varied"):
        path = models.path_of(name)
        ours, checker = Samples(), Samples()
        for _ in range(2 * bench.runs):
            ours.seconds += cold_check(path, 1).seconds
            checker.seconds += bench.measure_peer(("onnx.checker", str(path)), 1).seconds
        rows.append([name, ours.time_text(), checker.time_text(), digits(checker.median / ours.median)])
    bench.table("Taking turns", ["Model", "Cold check", "onnx.checker", "Times graphlens's time"], rows)


def measure_growth(bench: Bench) -> None:
    deep, deep10 = (cold_check(models.path_of(name), bench.runs) for name in ("deep", "deep10"))
    rows = [
        ["deep", deep.time_text(), deep.memory_text()],
        ["deep10", deep10.time_text(), deep10.memory_text()],
        ["Ratio", digits(deep10.median / deep.median), digits(deep10.megabytes / deep.megabytes)],
    ]
    bench.table("Ten times the nodes", ["Model", "Cold check", "Peak memory"], rows)


def measure_sizes(bench: Bench) -> None:
    rows = []
    for name in ("MiniLM", "deep", "varied"):
        path = models.path_of(name)
        check, sizes = (cold_check(path, bench.runs, command) for command in ("check", "sizes"))
        rows.append([name, check.time_text(), sizes.time_text(), digits(sizes.median / check.median)])
    bench.table("Input sizes", ["Model", "Cold check", "Cold `sizes`", "Ratio"], rows)
