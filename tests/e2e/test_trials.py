"""A quick part of the trials: see docs/trials.md."""

import json
from contextlib import closing

import onnxruntime
import pytest

from tests.trials import sets
from tests.trials.scoring import Score, try_on
from tests.trials.tools import REFERENCE, ROOT, TOOLS, Judge, packages
from tests.trials.trial import Trial
from tests.trials.variants import variants


def score_of(trials, target, rpc, cache):
    with closing(Judge(target, cache)) as judge:
        return Score().add(try_on(trials, judge, judge, rpc))


def test_the_reference_is_the_onnxruntime_of_the_tests():
    assert packages()[REFERENCE] == [f"onnxruntime=={onnxruntime.__version__}"]
    kernels = ROOT / "frontends/targets/onnxruntime/onnxruntime.kernels.toml"
    assert f'\nversion = "{onnxruntime.__version__}"' in kernels.read_text()


@pytest.mark.parametrize("target", ["onnxruntime@1.15", REFERENCE])
def test_each_example_of_a_rule_gets_the_real_verdict(rpc, tmp_path, target):
    score = score_of(sets.examples(tmp_path), target, rpc, tmp_path)
    assert [str(result) for result in score.missed + score.false_alarms] == []
    assert min(score.foreseen, score.passed) > 30


# Faults in code that never runs, which are reported all the same; and failures that are not foreseen yet.
DISAGREEMENTS = {
    "function-uncalled-unknown",
    "untaken-dilated-conv",
    "function-attribute",
    "function-returns-input",
    "function-two-dtypes",
    "layer-norm-pattern-scalar",
    "stale-reshape-runtime",
}


@pytest.mark.parametrize("target", ["onnxruntime@1.20", REFERENCE])
def test_models_of_several_nodes_get_the_real_verdict(rpc, tmp_path, target):
    trials = [trial for trial in sets.examples(tmp_path, "graphs") if trial.name not in DISAGREEMENTS]
    score = score_of(trials, target, rpc, tmp_path)
    assert [str(result) for result in score.missed + score.false_alarms] == []
    assert min(score.foreseen, score.passed) > 30


@pytest.mark.parametrize("target", ["onnxruntime@1.15", REFERENCE])
def test_failures_are_foreseen_in_a_sample(rpc, tmp_path, target):
    trials = [
        *sets.onnx_tests(tmp_path, TOOLS[target].opset, step=15),
        *variants(tmp_path, seed=1, count=200),
    ]
    score = score_of(trials, target, rpc, tmp_path)
    assert score.failures > 15
    assert score.foreseen >= 0.95 * score.failures, [str(result) for result in score.missed]
    assert [str(result) for result in score.false_alarms] == []


def test_a_judge_outlives_its_process_and_asks_once(tmp_path):
    first, second, *_ = sets.examples(tmp_path)
    with closing(Judge(REFERENCE, tmp_path)) as judge:
        assert judge.verdict(first)["outcome"] == "refuses"
        # A request that the judge cannot read ends its process, as a crash of the tool would.
        unreadable = Trial("unreadable", second.path, second.feeds)
        unreadable.encoded_feeds = [{}]
        assert judge.verdict(unreadable)["outcome"] == "crashes"
        assert judge.verdict(second)["outcome"] == "runs"
    second.path.unlink()
    assert Judge(REFERENCE, tmp_path).verdict(second)["outcome"] == "runs"


def test_the_recorded_verdicts_of_the_cases(rpc, shared):
    wrong = []
    for case in json.loads((shared / "cases/targets/cases.json").read_text()):
        for target in case["verdicts"].keys() & {"onnxruntime", "openvino"}:
            path, shapes = shared / "cases/targets" / case["file"], case.get("inputShapes", {})
            found = rpc.call("model/check", path=path, target=target, inputShapes=shapes)["diagnostics"]
            if any(d["severity"] == "error" for d in found) != (case["verdicts"][target] == "refuses"):
                wrong.append((case["file"], target))
    assert wrong == []
