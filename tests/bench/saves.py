"""From just before a new file is renamed over the model, to the new diagnostics at a subscriber."""

import time
from pathlib import Path
from typing import Any

from tests.bench import models
from tests.bench.bench import Bench, private_daemon
from tests.bench.samples import Samples, digits
from tests.e2e.harness import Rpc


def save(rpc: Rpc, path: Path, content: bytes, samples: Samples, renames: Samples) -> Any:
    new = path.with_suffix(".new")
    new.write_bytes(content)
    started = time.perf_counter()
    new.rename(path)
    renames.seconds.append(time.perf_counter() - started)
    result = rpc.next_notification()
    samples.seconds.append(time.perf_counter() - started)
    # As between a person's saves, the daemon has time to free the revision before last.
    time.sleep(0.3)
    return result


def measure(bench: Bench) -> None:
    checker = bench.peer("onnx.checker", models.path_of("deep"))
    sound = models.path_of("deep").read_bytes()
    path = models.OUTPUT / "saved.onnx"
    rows = []
    renames = Samples()
    for name, fault in (("deep-edit", "duplicate-node-name"), ("deep-cut", "unresolved-input")):
        faulty = models.path_of(name).read_bytes()
        steps = [(f"deep to {name}", faulty, [fault], Samples()), (f"{name} to deep", sound, [], Samples())]
        path.write_bytes(sound)
        work = {}
        with private_daemon() as daemon:
            rpc = daemon.connect()
            rpc.call("model/subscribe", path=path)
            for title, content, codes, samples in steps * (2 * bench.runs):
                result = save(rpc, path, content, samples, renames)
                found = [each["code"] for each in result["diagnostics"] if each["severity"] == "error"]
                assert found == codes, found
                work[title] = [f"{result['reparse'][count]:,}" for count in ("parsed", "checked")]
        rows += [
            [title, samples.time_text(), *work[title], digits(checker.median / samples.median)]
            for title, _, _, samples in steps
        ]
    rows.append(["The rename alone", renames.time_text(), "", "", digits(checker.median / renames.median)])
    header = ["Save", "Time", "Nodes parsed", "Nodes checked", "Times faster than onnx.checker"]
    bench.table("From a save to its diagnostics", header, rows)
