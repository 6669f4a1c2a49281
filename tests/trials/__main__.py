"""Prints, for each target and set of models, the failures that are foreseen and the false alarms.

A second table shows what becomes of the models that `fix --target` rewrites.
"""

import argparse
import functools
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from tests.e2e.harness import Daemon
from tests.trials import fixes, lite_import, sets
from tests.trials.scoring import Result, Score, try_on
from tests.trials.tools import CACHE, REFERENCE, ROOT, TOOLS, Judge, packages
from tests.trials.trial import Trial
from tests.trials.variants import variants

SHARED = ROOT.parent / "shared"
SETS = ["corpus", "cases", "examples", "graphs", "onnx-tests", "variants", "held-out"]
# Rules are written with the first seed in view. The misses of the second are never listed.
SEEDS = {"variants": 1, "held-out": 2}
VARIANTS = 2400
QUICK_STEP = 10
# Of the large sets, one model in so many is also previewed.
PREVIEW_STEP = 4


@functools.cache
def trials_of(name: str, folder: Path, step: int, opset: int | None) -> list[Trial]:
    if name in SEEDS:
        return list(variants(folder, SEEDS[name], VARIANTS // step))
    if name in ("examples", "graphs"):
        return list(sets.examples(folder, name))
    if opset:
        return [*sets.onnx_tests(folder, opset, step), *sets.with_constants(folder, opset, step)]
    return list(sets.shared_models(SHARED, name))[::step] if SHARED.is_dir() else []


def share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.1%})" if whole else "")


def print_row(target: str, name: str, score: Score) -> None:
    foreseen, alarms = share(score.foreseen, score.failures), share(len(score.false_alarms), score.successes)
    print(f"| {target} | {name} | {foreseen} | {alarms} | {score.too_new} |", flush=True)


def print_previews(previews: dict[str, list[str]], lists: bool) -> None:
    print("\n| `lite-import` | Agrees with the converter |\n| --- | --- |")
    for aspect, faults in previews.items():
        print(f"| {aspect} | {share(faults.count(''), len(faults))} |")
    if lists:
        print(
            "",
            *(f"lite-import: {fault}" for faults in previews.values() for fault in faults if fault),
            sep="\n",
        )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev trials", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"by default {', '.join(TOOLS)}")
    parser.add_argument("--quick", action="store_true", help=f"try one model in {QUICK_STEP}")
    parser.add_argument("--table", choices=["checks", "fixes"], help="print only this table")
    parser.add_argument("--set", action="append", choices=SETS, help="try only this set")
    parser.add_argument(
        "--match", default="", help="try only the models whose name has this regular expression"
    )
    parser.add_argument("--list", action="store_true", help="list the misses and the false alarms")
    parser.add_argument("--cache", type=Path, default=CACHE, help="where models and verdicts are kept")
    arguments = parser.parse_args()
    arguments.targets = [REFERENCE if name == "onnxruntime" else name for name in arguments.targets or TOOLS]
    for target in set(arguments.targets) - set(packages()):
        parser.error(f"no real tool is known for '{target}'; there are {', '.join(packages())}")
    return arguments


def chosen_trials(arguments: argparse.Namespace, name: str, judge: Judge) -> list[Trial]:
    opset = judge.tool.opset if name == "onnx-tests" else None
    trials = trials_of(name, arguments.cache / "models", QUICK_STEP if arguments.quick else 1, opset)
    return [trial for trial in trials if re.search(arguments.match, trial.name)]


def print_checks(arguments: argparse.Namespace, judge_of: Callable[[str], Judge], rpc: Any) -> None:
    listed: list[str] = []
    previews: dict[str, list[str]] = {}
    print("| Target | Set | Failures foreseen | False alarms | Too new |\n| --- | --- | --- | --- | --- |")
    for target in arguments.targets:
        judge = judge_of(target)
        every: list[Result] = []
        previewed: list[Result] = []
        for name in arguments.set or SETS:
            results = try_on(chosen_trials(arguments, name, judge), judge, judge_of(REFERENCE), rpc)
            every += results
            if name != "held-out":
                previewed += results[:: 1 if name in sets.SHARED_LISTS else PREVIEW_STEP]
            score = Score().add(results)
            print_row(target, name, score)
            if arguments.list and name != "held-out":
                listed += [f"{target}: {result}" for result in score.missed + score.false_alarms]
        print_row(target, "all", Score().add(every))
        if target == lite_import.TARGET:
            previews = lite_import.compare_previews(previewed, judge, rpc)
    if previews:
        print_previews(previews, arguments.list)
    print("", *listed, sep="\n")


def print_fixes(arguments: argparse.Namespace, judge_of: Callable[[str], Judge], rpc: Any) -> list[str]:
    """Gives what must not happen: a rewrite that is not equal, or a promised export that is not cured."""
    listed: list[str] = []
    faults: list[str] = []
    print(fixes.HEADER)
    reference = judge_of(REFERENCE)
    for target in arguments.targets:
        # ONNX's tests keep their own opsets here, since lowering those is part of the fix.
        names = [name for name in arguments.set or SETS if name not in ("corpus", "held-out")]
        chosen = {name: chosen_trials(arguments, name, reference) for name in names}
        if SHARED.is_dir() and "corpus" in (arguments.set or SETS):
            chosen["exports"] = [t for t in fixes.exports(SHARED) if re.search(arguments.match, t.name)]
        for name, trials in chosen.items():
            score = fixes.fix_and_try(trials, judge_of(target), reference, rpc, arguments.cache / "models")
            print(score.row(target, name), flush=True)
            listed += [f"{target}: said to be cured: {line}" for line in score.failing]
            faults += [f"{target}: not equal: {line}" for line in score.unequal]
            if name == "exports" and (pattern := fixes.PROMISED.get(target)):
                promised = {trial.name for trial in trials if re.match(pattern, trial.name)}
                faults += [f"{target}: not cured: {export}" for export in sorted(promised - set(score.right))]
    print("", *(listed if arguments.list else []), sep="\n")
    return faults


def main() -> None:
    arguments = parse_arguments()
    with ExitStack() as stack:
        daemon = Daemon(stack.enter_context(tempfile.TemporaryDirectory(prefix="graphlens-")))
        stack.callback(daemon.stop)
        rpc = daemon.connect()
        judge_of = functools.cache(
            lambda target: stack.enter_context(closing(Judge(target, arguments.cache)))
        )
        if arguments.table != "fixes":
            print_checks(arguments, judge_of, rpc)
        faults = print_fixes(arguments, judge_of, rpc) if arguments.table != "checks" else []
    if not SHARED.is_dir():
        print("../shared is absent, so the corpus and the cases were not tried.")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
