"""What the parts of the benchmark share: private daemons, peers' runs, and the report."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tests.bench.samples import Samples
from tests.e2e.harness import Daemon


@contextmanager
def private_daemon() -> Iterator[Daemon]:
    """Not started until the first command."""
    with tempfile.TemporaryDirectory(prefix="graphlens-") as folder:
        daemon = Daemon(folder)
        try:
            yield daemon
        finally:
            daemon.stop()


@dataclass
class Bench:
    runs: int
    patience: float
    """The seconds after which a peer's run is given up, and after which no further run of it starts."""
    report: list[str] = field(default_factory=list)
    _peers: dict[tuple[str, ...], Samples] = field(default_factory=dict)

    def peer(self, name: str, *paths: Path) -> Samples:
        """Measured once in a run, however many parts ask."""
        arguments = (name, *map(str, paths))
        if arguments not in self._peers:
            print(f"bench: {name} on {paths[0].name}", file=sys.stderr)
            self._peers[arguments] = self.measure_peer(arguments, self.runs)
        return self._peers[arguments]

    def table(self, title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
        self.report.append("\n".join([f"### {title}", "", *lines, ""]))
        print(self.report[-1], flush=True)

    def measure_peer(self, arguments: Sequence[str], runs: int) -> Samples:
        samples = Samples()
        command = [sys.executable, "-m", "tests.bench.peer", *arguments]
        while len(samples.seconds) < runs and sum(samples.seconds) < self.patience / 2:
            try:
                done = subprocess.run(
                    command, capture_output=True, text=True, timeout=self.patience, check=True
                )
            except subprocess.TimeoutExpired:
                return Samples(failure=f"over {self.patience:.0f} s")
            except subprocess.CalledProcessError as error:
                print(error.stderr[-500:], file=sys.stderr)
                return Samples(failure="fails")
            seconds, peak = done.stdout.splitlines()[-1].split()
            samples.seconds.append(float(seconds))
            samples.peak_bytes.append(int(peak))
        return samples
