"""The passes, on the models of the corpus that onnxruntime runs.

Each model goes through the pipelines, and through the passes that are part of none. A pipeline's steps also
run alone, each on a share of the models; with GRAPHLENS_ALL_PASSES=1, on all.
"""

import json
import os
import zlib

import onnx
import pytest
from equivalence import Edited, Original, apply_and_verify, corpus, make_feeds, new_errors
from harness import is_readable, most_of
from lite_runtime import IMPORT_PASSES, Imported

RUNNABLE = [
    pytest.param(path, entry["runs_with"], id=path.stem) for path, entry in corpus() if entry["runs_with"]
]
OPTIONS = {"convert-opset": ":to=21", "set-ir-version": ":to=11"}
SHARES = 1 if os.environ.get("GRAPHLENS_ALL_PASSES") else 6


def onnx_passes(rpc):
    """But for to-float16, which runs the model each time; test_compare.py has it."""
    entries = rpc.call("pass/list")["passes"]
    return [entry for entry in entries if "onnx" in entry["formats"] and entry["name"] != "to-float16"]


def passes_for(entries, path):
    steps = {step for entry in entries for step in entry["steps"]}
    share = zlib.crc32(path.name.encode())
    return [e for at, e in enumerate(entries) if e["name"] not in steps or (at + share) % SHARES == 0]


def call_of(name, path, shapes):
    if name not in ("set-input-shapes", "rename"):
        return name + OPTIONS.get(name, "")
    graph = onnx.load(path, load_external_data=False).graph
    if name == "rename":
        return f"rename:{graph.output[0].name}=renamed"
    inputs = {value.name for value in graph.input} - {tensor.name for tensor in graph.initializer}
    return name + "".join(f":{key}={','.join(map(str, shapes[key]))}" for key in shapes if key in inputs)


@pytest.mark.parametrize(("path", "runs_with"), RUNNABLE)
def test_passes_keep_the_meaning(rpc, tmp_path, subtests, path, runs_with):
    feeds = make_feeds(path, **runs_with)
    original, imported, edited = Original(path, feeds), Imported(path, feeds), Edited(path, feeds)
    output, acted = tmp_path / "out.onnx", 0
    for entry in passes_for(onnx_passes(rpc), path):
        name = entry["name"]
        call = call_of(name, path, runs_with["shapes"])
        with subtests.test(call):
            if name == "simplify":
                apply_and_verify(rpc, path, call, output, original=original)
                continue
            result = rpc.call("pass/apply", path=path, passes=[call], output=output, force=True, brief=True)
            assert new_errors(result) == []
            acted += bool(result["steps"]) or any(skip["refused"] for skip in result["skipped"])
            if result["steps"] and not entry["lossy"]:
                kept = edited if name in Edited.PASSES else original
                (imported if name.startswith(IMPORT_PASSES) else kept).assert_same_meaning(output)
    assert acted > 0


def test_no_pass_breaks_on_a_broken_model(rpc, shared, subtests):
    folder = shared / "cases" / "onnx"
    paths = [folder / case["file"] for case in json.loads((folder / "cases.json").read_text())]
    entries = onnx_passes(rpc)
    paths += [path for path, entry in corpus() if not entry["runs_with"]]
    for path in most_of(paths, lambda path: is_readable(rpc, path)):
        for call in (entry["name"] + OPTIONS.get(entry["name"], "") for entry in passes_for(entries, path)):
            if errors := new_errors(rpc.call("pass/preview", path=path, passes=[call], brief=True)):
                with subtests.test(f"{path.name}: {call}"):
                    pytest.fail(errors[0]["message"])
