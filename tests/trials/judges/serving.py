"""What the judges in Python share: a request on each line of stdin, and a verdict on each line of stdout.

Some tools need Python 3.7, so this file keeps to what that has.
"""

from __future__ import annotations

import base64
import json
import os
import resource
import signal
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Callable

    # Runs a loaded model on inputs by name, and gives its outputs in order, or None if it cannot feed them.
    Run = Callable[[dict[str, Any]], list[Any] | None]

CPU_SECONDS = 20
MEMORY_BYTES = 8 << 30


def decode(tensor: dict[str, Any]) -> Any:
    """None for a dtype that NumPy lacks."""
    if tensor["dtype"] == "string":
        return np.array(tensor["data"], object).reshape(tensor["shape"])
    if tensor["dtype"].startswith(("bfloat", "float8_", "float6_", "float4_")) or tensor["dtype"][-4:] in (
        "int4",
        "int2",
    ):
        return None
    return np.frombuffer(base64.b64decode(tensor["data"]), tensor["dtype"]).reshape(tensor["shape"]).copy()


def encode(value: Any) -> dict[str, Any] | None:
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
        return None
    return {
        "dtype": value.dtype.name,
        "shape": value.shape,
        "data": base64.b64encode(value.tobytes()).decode(),
    }


def judge(load: Callable[[str], Run], request: dict[str, Any]) -> dict[str, Any]:
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    feeds = {tensor["name"]: decode(tensor) for tensor in request["feeds"] or []}
    failure = "refuses"
    try:
        run = load(request["path"])
        failure = "fails"
        can_run = request["feeds"] is not None and all(array is not None for array in feeds.values())
        outputs = run(feeds) if can_run else None
    except Exception as error:  # The tools' errors share no other base.
        return {"outcome": failure, "message": str(error)[:2000]}
    if outputs is None:
        return {"outcome": "loads", "message": ""}
    kept = [encode(value) for value in outputs] if request["outputs"] else None
    return {"outcome": "runs", "message": "", "outputs": kept}


def serve(
    load: Callable[[str], Run], fork: bool = False, describe: Callable[[str], Any] | None = None
) -> None:
    """With `fork`, each model gets a process of its own, for a tool that keeps state or often crashes.

    `describe` answers a request for what a converter makes of a model.
    """

    def answer(line: str) -> str:
        request = json.loads(line)
        return json.dumps(
            describe(request["path"]) if describe and "describe" in request else judge(load, request)
        )

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    # Tools print to stdout too.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    print("ready", file=answers, flush=True)
    for line in sys.stdin:
        if not fork:
            print(answer(line), file=answers, flush=True)
        elif os.fork() == 0:
            print(answer(line), file=answers, flush=True)
            os._exit(0)
        else:
            status = os.wait()[1]
            if status:
                outcome = "hangs" if os.WTERMSIG(status) in (signal.SIGPROF, signal.SIGALRM) else "crashes"
                print(
                    json.dumps({"outcome": outcome, "message": f"status {status}"}), file=answers, flush=True
                )
