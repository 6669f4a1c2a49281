"""`simplify` against onnxslim, and a preview against a check."""

import statistics
from functools import partial
from pathlib import Path

import onnx

from tests.bench import models
from tests.bench.bench import Bench, private_daemon
from tests.bench.cold import cold_check
from tests.bench.samples import Samples, digits, timed
from tests.e2e.harness import ROOT

EXPORTS = ROOT.parent / "shared" / "corpus" / "exports"


def node_count(graph: onnx.GraphProto) -> int:
    attributes = (attribute for node in graph.node for attribute in node.attribute)
    return len(graph.node) + sum(
        node_count(attribute.g) for attribute in attributes if attribute.HasField("g")
    )


def nodes_in(path: Path) -> int:
    return node_count(onnx.load(path, load_external_data=False).graph)


def cold_simplify(path: Path, output: Path, runs: int) -> Samples:
    samples = Samples()
    for _ in range(runs):
        with private_daemon() as daemon:
            apply = partial(daemon.run, "apply", path, "simplify", "-o", output, "--force", code=0)
            samples.seconds.append(timed(apply))
    return samples


def measure_simplify(bench: Bench) -> None:
    ours_written, theirs_written = models.OUTPUT / "simplified.onnx", models.OUTPUT / "slimmed.onnx"
    rows, node_ratios, speedups = [], [], []
    for path in sorted(EXPORTS.glob("*.onnx")) or [models.path_of("MiniLM")]:
        ours = cold_simplify(path, ours_written, bench.runs)
        theirs = bench.peer("onnxslim", path, theirs_written)
        counts = [nodes_in(path), nodes_in(ours_written)]
        speedup = ""
        if not theirs.failure:
            counts.append(nodes_in(theirs_written))
            node_ratios.append(counts[1] / counts[2])
            speedups.append(theirs.median / ours.median)
            speedup = digits(speedups[-1])
        shown = [*map(str, counts), ""][:3]
        rows.append([path.stem, *shown, ours.time_text(), theirs.time_text(), speedup])
    nodes, speed = (digits(statistics.geometric_mean(ratios)) for ratios in (node_ratios, speedups))
    rows.append(["Geometric mean", "", nodes, "1", "", "", speed])
    header = ["Model", "Nodes", "After simplify", "After onnxslim", "simplify", "onnxslim", "Times faster"]
    bench.table("Simplifying", header, rows)


def measure_preview(bench: Bench) -> None:
    deep = models.path_of("deep")
    check = cold_check(deep, bench.runs)
    rows = [["Cold check", "", check.time_text(), ""]]
    with private_daemon() as daemon:
        daemon.run("check", deep, code=0)
        for name in ("eliminate-identity", "eliminate-common", "cancel-transposes", "fuse-matmul-add"):
            preview = daemon.json("preview", deep, name)
            changes = sum(len(preview[kind]) for kind in ("added", "removed", "changed"))
            samples = Samples(
                [timed(partial(daemon.run, "preview", deep, name, code=0)) for _ in range(bench.runs)]
            )
            rows.append(
                [f"`{name}`", f"{changes:,}", samples.time_text(), digits(samples.median / check.median)]
            )
    bench.table("Previews on a warm deep", ["Work", "Nodes affected", "Time", "Share of a cold check"], rows)
