"""The commands and the language server on real graphs of TensorFlow and GE."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from harness import RpcError, most_of
from named_graphs import faults, names

EVERY_FORMAT = ["sort", "eliminate-identity", "eliminate-common", "eliminate-dead"]


@pytest.fixture(params=["tensorflow", "ge"])
def paths(request, shared):
    folder = shared / "corpus" / request.param
    entries = json.loads((folder / "manifest.json").read_text())
    return [folder / entry["file"] for entry in most_of(entries, lambda entry: entry["nodes"] < 3000)]


def errors(result, field="diagnostics"):
    return [fault for fault in result[field] if fault["severity"] == "error"]


@pytest.fixture
def sound_paths(rpc, paths):
    return most_of(paths, lambda path: not errors(rpc.call("model/check", path=path)))


def test_queries_agree_with_each_other(rpc, paths):
    for path in paths:
        nodes = rpc.call("model/find", path=path, limit=10_000)["nodes"]
        assert rpc.call("model/text", path=path)["total"] > len(nodes) > 0, path
        assert rpc.call("model/view", path=path)["boxes"], path
        for found in Random(1).sample(nodes, min(len(nodes), 5)):
            node = rpc.call("model/node", path=path, name=found["nodeId"])
            before = {port["producer"] for port in node["inputs"]} - {None}
            traced = rpc.call("model/trace", path=path, name=found["nodeId"], up=1)["nodes"]
            assert before <= {step[key] for step in traced for key in ("name", "nodeId")}, (path, found)


def test_a_written_result_is_what_its_preview_showed(rpc, sound_paths, tmp_path):
    for number, path in enumerate(sound_paths):
        check = rpc.call("model/check", path=path)
        extension = ".air" if check["format"] == "ge" else "" if path.is_dir() else ".pb"
        output = tmp_path / f"{number}{extension}"
        applied = rpc.call("pass/apply", path=path, passes=EVERY_FORMAT, output=output)
        assert (applied["added"], errors(applied, "introduced")) == ([], []), path
        nodes = [rpc.call("model/find", path=model, limit=0)["total"] for model in (path, output)]
        assert nodes[1] <= nodes[0] - len(applied["removed"]), path
        if path.suffix != ".om":
            assert errors(rpc.call("model/check", path=output)) == [], path


def test_a_part_can_be_extracted(rpc, sound_paths, tmp_path):
    infos = [rpc.call("model/info", path=path) for path in sound_paths]
    written = 0
    for number, info in enumerate(most_of(infos, lambda info: info["outputs"])):
        path = Path(info["path"])
        output = tmp_path / f"{number}.{'air' if info['format'] == 'ge' else 'pb'}"
        wanted = names(info["outputs"])[:1]
        try:
            part = rpc.call("model/extract", path=path, outputs=wanted, output=output)
        except RpcError as refusal:
            if "a part of a SavedModel cannot restore it" in refusal.message:
                continue
            raise
        written += 1
        assert names(part["outputs"]) == wanted, path
        assert [fault for fault in faults(part, "remaining") if "unresolved" in fault[0]] == [], path
        assert rpc.call("model/node", path=output, name=wanted[0]), path
    assert written > len(infos) / 2


def test_each_node_of_a_text_is_located_at_its_name(editor, rpc, paths):
    texts = [path for path in paths if path.suffix.endswith("txt")]
    assert texts
    for path in texts:
        status = editor.call("graphlens/openModel", path=path)
        severities = Counter(fault["severity"] for fault in rpc.call("model/check", path=path)["diagnostics"])
        assert (status["uri"], Counter(status["counts"])) == (path.as_uri(), severities)
        lines = path.read_text().split("\n")
        nodes = rpc.call("model/find", path=path, limit=10_000)["nodes"]
        for node in Random(1).sample(nodes, min(len(nodes), 5)):
            span = editor.call("graphlens/locate", path=path, name=node["nodeId"])["range"]
            text = "\n".join(lines[span["start"]["line"] : span["end"]["line"] + 1])
            assert f'"{node["name"]}"' in text, (path, node)
        editor.call("graphlens/closeModel", path=path)
