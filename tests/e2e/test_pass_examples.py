import pass_examples
import pytest
from equivalence import Edited, Original, apply_and_verify, make_feeds
from lite_runtime import IMPORT_PASSES, Imported

EXAMPLES = [example for name in pass_examples.names() for example in pass_examples.load(name)[1]]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: f"{example.name}: {example.title}")
def test_example(rpc, tmp_path, example):
    path = example.save(tmp_path)
    runs = example.is_onnx and example.settings.get("run") != "no"
    kind = Imported if example.name.startswith(IMPORT_PASSES) else Original
    kind = Edited if example.name in Edited.PASSES else kind
    original = kind(path, make_feeds(path, example.shapes)) if runs else None
    applied = apply_and_verify(
        rpc, path, example.settings["pass"], example.output(tmp_path), original=original
    )
    assert pass_examples.describe(rpc, example, applied) == example.result


def test_every_pass_has_examples(rpc):
    assert sorted(entry["name"] for entry in rpc.call("pass/list")["passes"]) == pass_examples.names()


@pytest.mark.parametrize("examples", pass_examples.MANUALS, ids=lambda folder: folder.name)
def test_the_manual_is_up_to_date(rpc, tmp_path, examples):
    assert pass_examples.MANUALS[examples].read_text() == pass_examples.manual(rpc, examples, tmp_path)
