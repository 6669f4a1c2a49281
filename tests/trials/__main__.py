"""Prints, for each target and set of models, the failures that are foreseen and the false alarms."""

import argparse
import functools
import re
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from tests.e2e.harness import Daemon
from tests.trials import lite_import, sets
from tests.trials.scoring import Result, Score, try_on
from tests.trials.tools import CACHE, REFERENCE, ROOT, TOOLS, Judge, packages
from tests.trials.trial import Trial
from tests.trials.variants import variants

SHARED = ROOT.parent / "shared"
SETS = ["corpus", "cases", "examples", "onnx-tests", "variants", "held-out"]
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
    if name == "examples":
        return list(sets.examples(folder))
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


def main() -> None:
    arguments = parse_arguments()
    step = QUICK_STEP if arguments.quick else 1
    listed: list[str] = []
    previews: dict[str, list[str]] = {}
    print("| Target | Set | Failures foreseen | False alarms | Too new |\n| --- | --- | --- | --- | --- |")
    with ExitStack() as stack:
        daemon = Daemon(stack.enter_context(tempfile.TemporaryDirectory(prefix="graphlens-")))
        stack.callback(daemon.stop)
        rpc = daemon.connect()
        judge_of = functools.cache(
            lambda target: stack.enter_context(closing(Judge(target, arguments.cache)))
        )
        for target in arguments.targets:
            judge = judge_of(target)
            every: list[Result] = []
            previewed: list[Result] = []
            for name in arguments.set or SETS:
                opset = judge.tool.opset if name == "onnx-tests" else None
                trials = trials_of(name, arguments.cache / "models", step, opset)
                wanted = [trial for trial in trials if re.search(arguments.match, trial.name)]
                results = try_on(wanted, judge, judge_of(REFERENCE), rpc)
                every += results
                previewed += (
                    [] if name == "held-out" else results[:: 1 if name in sets.SHARED_LISTS else PREVIEW_STEP]
                )
                score = Score().add(results)
                print_row(target, name, score)
                if arguments.list and name != "held-out":
                    listed += [f"{target}: {result}" for result in score.missed + score.false_alarms]
            print_row(target, "all", Score().add(every))
            if target == lite_import.TARGET:
                previews = lite_import.compare_previews(previewed, judge, rpc)
    if previews:
        print_previews(previews, arguments.list)
    if not SHARED.is_dir():
        print("\n../shared is absent, so the corpus and the cases were not tried.")
    print("", *listed, sep="\n")


if __name__ == "__main__":
    main()
