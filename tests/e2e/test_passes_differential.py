"""Generated graphs, through every pass that promises to keep the result, before and after in onnxruntime.

GRAPHLENS_SEEDS=2000 tries more graphs.
"""

import os
from collections import Counter

import onnx
import pytest
from equivalence import assert_close, open_session
from lite_runtime import IMPORT_PASSES
from onnxruntime.capi import onnxruntime_pybind11_state as runtime
from random_graphs import RandomGraph

SEEDS = int(os.environ.get("GRAPHLENS_SEEDS", "140"))
GROUPS = 4
RUNTIME_ERRORS = (runtime.Fail, runtime.InvalidArgument, runtime.RuntimeException)


def runs_of(path, all_feeds):
    """Each feed on which the model runs, with its outputs."""
    session, runs = open_session(path), []
    for feeds in all_feeds:
        try:
            runs.append((feeds, session.run(None, feeds)))
        except RUNTIME_ERRORS:
            assert runs, "the graph does not run at its witness"
    return runs


def shapes_call(feeds):
    shapes = (f":{name}={','.join(map(str, array.shape))}" for name, array in feeds.items())
    return "set-input-shapes" + "".join(shapes)


def calls_with_runs(names, runs):
    for name in names:
        if name == "convert-opset":
            yield from ((f"{name}:to={opset}", runs) for opset in (9, 12, 13, 22))
        elif name == "set-input-shapes":
            for run in (runs[0], runs[-1]):
                yield f"{shapes_call(run[0])},simplify", [run]
        elif name != "set-ir-version":
            yield name, runs


def test_a_model_loads_at_any_shapes_that_it_is_given(rpc, save, tmp_path, subtests):
    """Also at those at which it cannot run. Refusing is the only other answer."""
    written = Counter()
    for seed in range(SEEDS // 2):
        graph = RandomGraph(seed)
        path = save(graph.model())
        for feeds in list(graph.feeds(4))[1:]:
            call = shapes_call(feeds)
            output = tmp_path / "after.onnx"
            result = rpc.call("pass/apply", path=path, passes=[call], output=output, force=True, brief=True)
            written[result["output"] is not None] += 1
            try:
                if result["output"]:
                    open_session(output)
            except RUNTIME_ERRORS as error:
                with subtests.test(f"seed {seed}: {call}"):
                    pytest.fail(f"{error}\n{onnx.printer.to_text(graph.model())}", pytrace=False)
    assert written[True] > SEEDS // 2
    assert written[False] > 0


@pytest.mark.parametrize("group", range(GROUPS))
def test_passes_keep_the_result_at_every_size(rpc, save, tmp_path, subtests, group):
    listed = [entry for entry in rpc.call("pass/list")["passes"] if "onnx" in entry["formats"]]
    names = [e["name"] for e in listed if not e["lossy"] and not e["name"].startswith(IMPORT_PASSES)]
    changed, empty_runs, output = Counter(), 0, tmp_path / "after.onnx"
    for seed in range(group, SEEDS, GROUPS):
        graph = RandomGraph(seed)
        path = save(graph.model())
        runs = [run for run in runs_of(path, graph.feeds(16)) if graph.is_defined(run[1])]
        empty_runs += sum(any(array.size == 0 for array in feeds.values()) for feeds, _ in runs)
        idle = {e["name"] for e in rpc.call("pass/list", path=path)["passes"] if e["places"] == 0}
        tried = [name for name in names if name not in idle or name == "set-input-shapes"]
        for call, kept in calls_with_runs(tried, runs):
            result = rpc.call("pass/apply", path=path, passes=[call], output=output, force=True, brief=True)
            if not result["steps"] or not result["output"]:
                continue
            changed.update({step["pass"] for step in result["steps"]})
            feeds = {}
            try:
                session = open_session(output)
                for feeds, expected in kept:
                    assert_close(session.run(None, feeds), expected, "output")
            except (AssertionError, *RUNTIME_ERRORS) as error:
                with subtests.test(f"seed {seed}: {call}"):
                    shapes = {name: array.shape for name, array in feeds.items()}
                    pytest.fail(f"at {shapes}: {error}\n{onnx.printer.to_text(graph.model())}", pytrace=False)
    assert empty_runs > SEEDS // GROUPS
    assert len(changed) >= 12, changed
