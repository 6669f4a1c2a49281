"""The programs of a first `./dev run check` say what the full ones say, or else fail with status 2."""

import pytest
from harness import BIN, ROOT, SANITIZER_OPTIONS

pytestmark = pytest.mark.skipif(bool(SANITIZER_OPTIONS), reason="no sanitizer's build has these programs")

HEADER = '<ir_version: 8, opset_import: ["" : 17, "vendor" : 1]> g (float[2] x) => (float[2] y)'


@pytest.fixture
def check_only(new_daemon):
    """Runs a check. The full CLI stops this daemon, as it does any other build's."""
    daemon = new_daemon()
    return lambda path: daemon.run("check", path, program=BIN.parent / "check-only/graphlens")


def test_the_examples(cli, check_only):
    paths = sorted((ROOT / "examples").rglob("*.onnxtxt"))
    assert len(paths) > 2
    for path in paths:
        assert check_only(path) == cli.run("check", path)


def test_the_real_models_and_the_cases(cli, check_only, shared):
    paths = sorted([*(shared / "corpus").rglob("*.onnx"), *(shared / "cases/onnx").glob("*.onnx")])
    outcomes = {path: check_only(path) for path in paths}
    answered = {path: outcome for path, outcome in outcomes.items() if outcome.code != 2}
    assert len(answered) > 0.8 * len(paths)
    for path, outcome in answered.items():
        assert outcome == cli.run("check", path)


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ('node { name: "x" op: "NoOp" }', ""),
        (HEADER + "{ y = vendor.Op(x) }", ""),
        (HEADER + "{ y = Abs(x) }", 'target = "tensorrt"'),
        (HEADER + "{ y = Abs(x) }", "[dims]\nbatch = 1"),
    ],
    ids=[
        "another format",
        "an op that may be a target's",
        "a target",
        "a setting that another model may use",
    ],
)
def test_what_needs_the_full_build(cli, check_only, tmp_path, model, settings):
    path = tmp_path / "model.onnxtxt"
    path.write_text(model)
    (tmp_path / "graphlens.toml").write_text(settings)
    outcome = check_only(path)
    assert outcome.code == 2
    assert "./dev build" in outcome.err
    cli.run("check", path, code=0)
