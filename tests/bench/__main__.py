import argparse
from collections.abc import Callable

from tests.bench import cold, compare, graph_defs, models, passes, queries, saves, small, text_forms, view
from tests.bench.bench import Bench

PARTS: dict[str, Callable[[Bench], None]] = {
    "cold": cold.measure,
    "turns": cold.measure_in_turns,
    "small": small.measure,
    "growth": cold.measure_growth,
    "sizes": cold.measure_sizes,
    "tensorflow": graph_defs.measure,
    "text": text_forms.measure,
    "saves": saves.measure,
    "queries": queries.measure,
    "simplify": passes.measure_simplify,
    "preview": passes.measure_preview,
    "compare": compare.measure,
    "view": view.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description="Measures graphlens beside its peers.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--runs", type=int, default=5, help="runs of each measurement (default: 5)")
    parser.add_argument(
        "--patience", type=float, default=60, help="seconds that a peer may take (default: 60)"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part called {', '.join(sorted(unknown))}")

    models.OUTPUT.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.runs, arguments.patience)
    for part in arguments.parts or PARTS:
        PARTS[part](bench)
    (models.OUTPUT / "report.md").write_text("\n".join(bench.report))


main()
