"""Every pass that the daemon lists, on every model of the corpus that onnxruntime runs."""

import json

import onnx
import pytest
from equivalence import Edited, Original, apply_and_verify, corpus, make_feeds, new_errors
from harness import is_readable, most_of
from lite_runtime import IMPORT_PASSES, Imported

RUNNABLE = [
    pytest.param(path, entry["runs_with"], id=path.stem) for path, entry in corpus() if entry["runs_with"]
]
OPTIONS = {"convert-opset": ":to=21"}


def onnx_passes(rpc):
    """But for to-float16, which runs the model each time; test_compare.py has it."""
    entries = rpc.call("pass/list")["passes"]
    return [entry for entry in entries if "onnx" in entry["formats"] and entry["name"] != "to-float16"]


def call_of(name, path, shapes):
    if name != "set-input-shapes":
        return name + OPTIONS.get(name, "")
    graph = onnx.load(path, load_external_data=False).graph
    inputs = {value.name for value in graph.input} - {tensor.name for tensor in graph.initializer}
    return name + "".join(f":{key}={','.join(map(str, shapes[key]))}" for key in shapes if key in inputs)


def test_the_corpus_has_models_that_passes_change(rpc, shared):
    """Without them, the test below would try nothing."""
    paths = [each.values[0] for each in RUNNABLE[::5]]
    most_of(
        paths,
        lambda path: rpc.call("pass/preview", path=path, passes=["simplify", "convert-opset:to=21"])["steps"],
    )


@pytest.mark.parametrize(("path", "runs_with"), RUNNABLE)
def test_passes_keep_the_meaning(rpc, tmp_path, subtests, path, runs_with):
    feeds = make_feeds(path, **runs_with)
    original, imported = Original(path, feeds), Imported(path, feeds)
    for entry in onnx_passes(rpc):
        call = call_of(entry["name"], path, runs_with["shapes"])
        with subtests.test(call):
            if not rpc.call("pass/preview", path=path, passes=[call])["steps"]:
                continue  # test_writer.py shows that the model is then written as it was.
            held_to = None if entry["lossy"] else imported if call.startswith(IMPORT_PASSES) else original
            held_to = Edited(path, feeds) if call in Edited.PASSES else held_to
            apply_and_verify(rpc, path, call, tmp_path / f"{entry['name']}.onnx", original=held_to)


def test_no_pass_breaks_on_a_broken_model(rpc, shared, subtests):
    folder = shared / "cases" / "onnx"
    paths = [folder / case["file"] for case in json.loads((folder / "cases.json").read_text())]
    calls = [name + OPTIONS.get(name, "") for name in (entry["name"] for entry in onnx_passes(rpc))]
    paths += [path for path, entry in corpus() if not entry["runs_with"]]
    assert calls
    for path in most_of(paths, lambda path: is_readable(rpc, path)):
        for call in calls:
            if errors := new_errors(rpc.call("pass/preview", path=path, passes=[call])):
                with subtests.test(f"{path.name}: {call}"):
                    pytest.fail(errors[0]["message"])
