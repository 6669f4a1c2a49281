"""Lookups in a model that is loaded."""

import os
import random
import select
import statistics
from collections.abc import Callable, Sequence
from functools import partial

import onnx

from tests.bench import models
from tests.bench.bench import Bench, private_daemon
from tests.bench.samples import digits, timed
from tests.e2e.harness import BIN


def spawn(environment: dict[str, str], *command: str) -> None:
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status = os.waitpid(os.posix_spawn(command[0], command, environment, file_actions=quiet), 0)
    assert status == 0, command


def in_turns(count: int, *works: Callable[[], object]) -> list[Sequence[float]]:
    """Each work's times. They take turns, so that a busy moment hits all alike."""
    return list(zip(*([timed(work) for work in works] for _ in range(count)), strict=True))


def row(title: str, seconds: Sequence[float], baseline: Sequence[float]) -> list[str]:
    ours, theirs = (statistics.quantiles(each, n=100, method="inclusive") for each in (seconds, baseline))
    times = [f"{digits(1e3 * ours[percentile - 1])} ms" for percentile in (50, 99)]
    ratios = [digits(ours[percentile - 1] / theirs[percentile - 1]) for percentile in (50, 99)]
    return [title, f"{len(seconds):,}", *times, *(["", ""] if seconds is baseline else ratios)]


def measure(bench: Bench) -> None:
    deep, deep10 = models.path_of("deep"), models.path_of("deep10")
    names = [node.name for node in onnx.load(deep).graph.node]
    any_name = partial(random.Random(1).choice, names)
    with private_daemon() as daemon:
        rpc, loader = daemon.connect(), daemon.connect()

        def look_up() -> None:
            rpc.call("model/node", path=deep, name=any_name())

        look_up()
        true, command = in_turns(
            100 * bench.runs,
            lambda: spawn(daemon.env, "/bin/true"),
            lambda: spawn(daemon.env, str(BIN / "graphlens"), "node", str(deep), any_name()),
        )
        status, node = in_turns(1000 * bench.runs, partial(rpc.call, "daemon/status"), look_up)

        load = loader.start("model/check", path=deep10)
        node_beside_load = []
        while not select.select([loader.socket], [], [], 0)[0]:
            node_beside_load.append(timed(look_up))
        loader.finish(load)

    rows = [
        row("Starting `/bin/true`", true, true),
        row("`graphlens node`", command, true),
        row("`daemon/status`", status, status),
        row("`model/node`", node, status),
        row("`model/node` while deep10 loads", node_beside_load, status),
    ]
    header = ["Work", "Samples", "Median", "p99", "Ratio of medians", "Ratio of p99"]
    bench.table("Queries on a warm deep", header, rows)
