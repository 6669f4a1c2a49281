"""Repeated measurements, and how they are written."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field

MEGABYTE = 1e6


@dataclass
class Samples:
    seconds: list[float] = field(default_factory=list)
    peak_bytes: list[int] = field(default_factory=list)
    failure: str = ""
    """Why there are no samples."""

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def megabytes(self) -> float:
        return statistics.median(self.peak_bytes) / MEGABYTE

    def time_text(self) -> str:
        """The median, then the fastest and the slowest run."""
        if self.failure:
            return self.failure
        scale, unit = (1, "s") if self.median >= 1 else (1e3, "ms")
        median, least, most = (
            digits(scale * each) for each in (self.median, min(self.seconds), max(self.seconds))
        )
        return f"{median} {unit}" + (f" ({least} to {most})" if len(self.seconds) > 1 else " (one run)")

    def memory_text(self) -> str:
        return f"{self.megabytes:,.0f} MB" if self.peak_bytes else ""


def digits(number: float) -> str:
    """Three significant ones, and never an exponent."""
    return f"{number:,.0f}" if number >= 100 else f"{number:#.3g}"


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
