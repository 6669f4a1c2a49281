"""Runs the libFuzzer targets of tests/fuzz. `./dev fuzz` builds them and writes their seeds."""

import argparse
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

BRIEF_RUN = ["-seed=1", "-runs=10000"]
LIMITS = ["-max_len=16384", "-timeout=20", "-rss_limit_mb=3000", "-malloc_limit_mb=1000"]


def passes(build: Path, seconds: int | None, target: str) -> bool:
    folder = build / "fuzz"
    kept, findings, log = folder / "corpus" / target, folder / "findings", folder / f"{target}.log"
    for each in (kept, findings):
        each.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, log.open("wb") as output:
        # A brief run starts from the seeds alone, so that it is the same each time.
        extent = [f"-max_total_time={seconds}", str(kept)] if seconds else [*BRIEF_RUN, scratch]
        command = [str(build / "bin/graphlens_fuzz"), f"--target={target}", *LIMITS, *extent]
        command += [f"-artifact_prefix={findings}/{target}-", str(folder / "seeds" / target)]
        code = subprocess.run(command, stdout=output, stderr=output, check=False).returncode
    text = log.read_text(errors="replace")
    if code != 0:
        print(f"fuzz: {target} failed; the end of {log}:\n{text[-6000:]}", flush=True)
        return False
    ((runs, edges),) = re.findall(r"^#(\d+)\s+DONE\s+cov: (\d+)", text, re.MULTILINE)
    print(f"fuzz: {target}: {int(runs):,} inputs, {int(edges):,} edges, no finding", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description="Fuzzes the readers and the framing.")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--jobs", type=int, required=True, help="targets that run at once")
    parser.add_argument("--seconds", type=int, help="for each target, going on from its last long run")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="default: all")
    arguments = parser.parse_args()
    known = sorted(folder.name for folder in (arguments.build / "fuzz/seeds").iterdir())
    if unknown := set(arguments.targets) - set(known):
        parser.error(f"there is no target called {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        attempt = partial(passes, arguments.build, arguments.seconds)
        results = list(pool.map(attempt, arguments.targets or known))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
