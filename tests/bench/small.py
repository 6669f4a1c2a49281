"""Small models, whose time is mostly overhead: one with no daemon running, and a folder of many."""

import shutil
from functools import partial

from tests.bench import models
from tests.bench.bench import Bench, private_daemon
from tests.bench.queries import spawn
from tests.bench.samples import Samples, digits, timed
from tests.e2e.harness import BIN

COPIES = 2000


def measure(bench: Bench) -> None:
    folder = models.OUTPUT / "many"
    folder.mkdir(exist_ok=True)
    content = models.transformer(200, width=4).SerializeToString()
    for number in range(COPIES):
        (folder / f"{number}.onnx").write_bytes(content)
    check = [str(BIN / "graphlens"), "check"]

    true, cold, first, second = Samples(), Samples(), Samples(), Samples()
    for _ in range(10 * bench.runs):
        with private_daemon() as daemon:
            true.seconds.append(timed(partial(spawn, daemon.env, "/bin/true")))
            cold.seconds.append(timed(partial(spawn, daemon.env, *check, str(folder / "0.onnx"))))
    for _ in range(bench.runs):
        with private_daemon() as daemon:
            for samples in (first, second):
                samples.seconds.append(timed(partial(spawn, daemon.env, *check, str(folder))))
    shutil.rmtree(folder)

    rows = [
        ["Starting `/bin/true`", true.time_text(), ""],
        ["Cold check of 200 nodes", cold.time_text(), digits(cold.median / true.median)],
        [f"Cold check of a folder of {COPIES:,} such models", first.time_text(), ""],
        ["The same folder again", second.time_text(), digits(second.median / first.median)],
    ]
    bench.table("Small models", ["Work", "Time", "Times the row above"], rows)
