"""The real tools, each asked through a judge: a process that loads and runs models with it."""

import contextlib
import functools
import json
import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.trials.trial import Trial

ROOT = Path(__file__).resolve().parents[2]
JUDGES = Path(__file__).parent / "judges"
WEB_JUDGE = ROOT / "editors/testing/onnxruntime-web-judge.ts"
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = Path(os.environ.get("GRAPHLENS_DEV_CACHE") or USER_CACHE / "graphlens-dev") / "trials"
SECONDS_TO_ANSWER = 120

# What a judge answers: "outcome", which is "runs", "loads" (it was not run), "refuses" (at load), "fails" (at
# run), "crashes" or "hangs"; a "message"; and the "outputs", if they were asked for.
Verdict = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    # The judge's command, given the folder that the tool is installed in.
    command: Callable[[Path], list[str | Path]]
    # ONNX's tests are lowered to this opset.
    opset: int
    # Whether outputs that differ from the reference's count as a failure, which a warning foresees.
    compares_outputs: bool = False


def python_judge(script: str) -> Callable[[Path], list[str | Path]]:
    return lambda _: [sys.executable, JUDGES / script]


REFERENCE = "onnxruntime@1.32"
TOOLS = {
    "onnxruntime@1.15": Tool(python_judge("onnxruntime_judge.py"), 19),
    "onnxruntime@1.20": Tool(python_judge("onnxruntime_judge.py"), 21),
    REFERENCE: Tool(python_judge("onnxruntime_judge.py"), 27),
    "onnxruntime-web": Tool(lambda folder: [folder / "node", WEB_JUDGE, folder], 27),
    "openvino": Tool(python_judge("openvino_judge.py"), 27),
    "mindspore-lite@2.0": Tool(lambda folder: [folder / "bin/python", JUDGES / "lite_judge.py"], 27, True),
}


def tool_named(target: str) -> Tool:
    """Any other version of onnxruntime can be tried too."""
    return TOOLS.get(target) or TOOLS["onnxruntime@1.15"]


def packages() -> dict[str, list[str]]:
    """What each target's tool is installed from. The first package is the tool."""
    lines = (ROOT / "tools/requirements/real-tools.txt").read_text().splitlines()
    return {line.split()[0]: line.split()[1:] for line in lines if line and not line.startswith("#")}


@functools.cache
def folder_of(target: str) -> Path:
    """Installs the target's tool, if need be."""
    return Path(subprocess.check_output([ROOT / "dev", "real-tool", target], text=True).strip())


def environment_of(target: str) -> dict[str, str]:
    settings = {"PYTHONPATH": str(folder_of(target)), "ORT_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1"}
    return os.environ | settings


class Judge:
    """Keeps each verdict on disk, so that a version of a tool is asked once about a model and its inputs."""

    def __init__(self, target: str, cache: Path = CACHE) -> None:
        self.target = target
        self.tool = tool_named(target)
        self._process: subprocess.Popen[str] | None = None
        cache.mkdir(parents=True, exist_ok=True)
        self._file = cache / f"{packages()[target][0]}.jsonl"
        lines = self._file.read_text().splitlines() if self._file.exists() else []
        self._verdicts: dict[str, Verdict] = dict(map(json.loads, lines))

    def verdict(self, trial: Trial, outputs: bool = False) -> Verdict:
        request = {"path": str(trial.path), "feeds": trial.encoded_feeds, "outputs": outputs}
        return self._kept(trial.key + "+outputs" * outputs, request)

    def description(self, trial: Trial) -> Verdict:
        """What a converter makes of the model, in its judge's own terms."""
        return self._kept(trial.key + "+describe", {"path": str(trial.path), "describe": True})

    def _kept(self, key: str, request: dict[str, Any]) -> Verdict:
        if key not in self._verdicts:
            is_fresh = self._process is None
            verdict = self._ask(request)
            if self._process is None and not is_fresh and verdict["outcome"] == "crashes":
                # An earlier model may have damaged the process.
                verdict = self._ask(request)
            self._verdicts[key] = verdict
            with self._file.open("a") as file:
                file.write(json.dumps([key, verdict]) + "\n")
        return self._verdicts[key]

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()

    def _start(self) -> subprocess.Popen[str]:
        log = self._file.with_suffix(".log")
        with log.open("w") as errors:
            process = subprocess.Popen(
                self.tool.command(folder_of(self.target)),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                env=environment_of(self.target),
                start_new_session=True,
            )
        assert process.stdout
        if process.stdout.readline() != "ready\n":
            raise RuntimeError(f"the judge of {self.target} did not start:\n{log.read_text()}")
        return process

    def _ask(self, request: dict[str, Any]) -> Verdict:
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        print(json.dumps(request), file=process.stdin, flush=True)
        is_late = not select.select([process.stdout], [], [], SECONDS_TO_ANSWER)[0]
        if not is_late and (line := process.stdout.readline()):
            verdict: Verdict = json.loads(line)
            return verdict
        self.close()
        if is_late or process.returncode == -signal.SIGPROF:
            return {"outcome": "hangs", "message": ""}
        return {"outcome": "crashes", "message": f"exit code {process.returncode}"}
