"""A short, seeded run of the fuzzers' targets in the ordinary build. `./dev fuzz` is the thorough one."""

import subprocess

import fuzz_seeds
import pytest
from harness import BIN, ROOT

RUNS = 3_000
TARGETS = [f"{name}{form}" for name in ("onnx", "tensorflow", "ge") for form in ("", "-text")]
TARGETS += ["framing", "numpy", "target-rules"]


@pytest.mark.skipif(BIN != ROOT / "build/bin", reason="only the ordinary build has the plain driver")
def test_mutated_fixtures_break_no_reader_or_analysis(tmp_path):
    fuzz_seeds.main(tmp_path / "seeds")
    for target in TARGETS:
        last = tmp_path / f"last-{target}"
        command = [BIN / "graphlens_fuzz", f"--target={target}", tmp_path / "seeds" / target, str(RUNS), last]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=300, check=False
        )
        assert (done.returncode, done.stdout) == (0, f"{RUNS} inputs\n"), (last, done.stderr[-2000:])
