"""Draws the cold checks: time and peak memory, on logarithmic scales."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

from tests.bench.samples import Samples, digits

COLOURS = ["#d9480f", "#364fc7", "#4dabf7", "#0ca678", "#868e96", "#ae3ec9"]


def draw_bar(axes: Any, row: float, value: float, label: str, colour: str) -> None:
    axes.barh(row, value, height=0.9, color=colour)
    axes.annotate(label, (value, row), xytext=(3, 0), textcoords="offset points", va="center", size=8)


def plot_cold(results: dict[str, dict[str, Samples]], path: Path) -> None:
    """`results` is by model, then by tool."""
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "graphlens"})
    figure, (time, memory) = plt.subplots(1, 2, figsize=(9, 8), sharey=True, layout="constrained")
    tools = list(next(iter(results.values())))
    pitch = len(tools) + 1
    for group, by_tool in enumerate(results.values()):
        for position, samples in enumerate(by_tool.values()):
            row, colour = group * pitch + position, COLOURS[position]
            if samples.failure:
                place = {"xycoords": ("axes fraction", "data"), "va": "center"}
                time.annotate(samples.failure, (0.01, row), size=8, color=colour, **place)
                continue
            draw_bar(time, row, samples.median, digits(samples.median), colour)
            draw_bar(memory, row, samples.megabytes, f"{samples.megabytes:,.0f}", colour)

    time.set_yticks([group * pitch + (len(tools) - 1) / 2 for group in range(len(results))], list(results))
    # A failure has no bar, so its row would not count towards the limits.
    time.set_ylim(len(results) * pitch - 1, -1)
    for axes, title, least in ((time, "Seconds", 0.003), (memory, "Peak memory, MB", 10)):
        axes.set(xscale="log", title=title)
        axes.set_xlim(least, 3 * axes.get_xlim()[1])
        axes.tick_params(left=False)
        axes.spines[["top", "right"]].set_visible(False)
    swatches = [plt.Rectangle((0, 0), 1, 1, color=colour) for colour in COLOURS]
    figure.legend(swatches, tools, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
