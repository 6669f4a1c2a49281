"""Several targets in one check, and what `targets` and `explain` say of them."""

import json

import pytest
from harness import ROOT

SORT = """
<ir_version: 8, opset_import: ["": 17]>
g (float[4096] x) => (float[4096] y, int64[4096] order) <int64[1] k = {4096}> {
  [sort] y, order = TopK(x, k)
}"""
STALE = '<ir_version: 8, opset_import: ["": 17]> g (float[2] x) => (float[3] y) { y = Abs(x) }'
BOARD = """
version = "3.0"
description = "A board"
tested = "On the bench"
domains.default.ops = { TopK = true, Abs = true }
[versions."2.0"]
[versions."1.0"]
max-ir-version = 7
[[rule]]
name = "unstable-sort"
ops = "TopK"
effect = "changes"
since = "3"
when = "sorted == 1"
message = "sorts"
explanation = "Equal elements change places."
cure = "Break ties."
"""


@pytest.fixture
def board(tmp_path):
    (tmp_path / "board.toml").write_text(BOARD)
    return tmp_path / "board.toml"


def verdicts(result):
    return [(each["name"], each["verdict"], each["reasons"]) for each in result["targets"]]


def test_several_targets_give_one_report(cli, save, board):
    args = [save(SORT), "--target", "onnxruntime", "--target", "tensorrt@10", "--target", board]
    result = cli.check(*args)
    assert verdicts(result) == [
        ("onnxruntime", "takes", []),
        ("tensorrt", "refuses", ["top-k-limit"]),
        ("board", "changes", ["unstable-sort"]),
    ]
    assert [(each["oldest"], each["tested"]) for each in result["targets"][1:]] == [
        (None, False),
        ("2.0", True),
    ]
    assert sorted(d["rule"] for d in result["diagnostics"]) == ["top-k-limit", "unstable-sort"]
    lines = [" ".join(line.split()) for line in cli.run("check", *args, code=1).out.splitlines()]
    assert "= rule: top-k-limit" in lines
    assert "board 3.0 changes its results (unstable-sort) oldest that takes it: 2.0" in lines
    assert (
        "tensorrt 10.16 refuses it (top-k-limit) no version takes it not tested against the real tool"
        in lines
    )


def test_no_target_gives_no_verdict(cli, save):
    assert "targets" not in cli.check(save(SORT))


def test_a_fault_is_softened_only_if_every_target_puts_up_with_it(cli, save, board):
    path = save(STALE)
    assert cli.check(path, "--target", "onnxruntime")["counts"]["error"] == 0
    result = cli.check(path, "--target", "onnxruntime", "--target", board)
    assert [d["severity"] for d in result["diagnostics"]] == ["error"]
    assert verdicts(result) == [
        ("onnxruntime", "takes", []),
        ("board", "refuses", [result["diagnostics"][0]["code"]]),
    ]


def test_the_configuration_names_several_and_a_request_replaces_them(cli, rpc, save, board, tmp_path):
    path = save(SORT)
    config = 'target = ["tensorrt@10.3", "mine@2", "board.toml@1.0"]\n[targets]\nmine = "board.toml"\n'
    (tmp_path / "graphlens.toml").write_text(config)
    assert [each["version"] for each in cli.check(path)["targets"]] == ["10.3", "2.0", "1.0"]
    for target in ("mine", ["mine", "mine@3"]):
        assert [each["version"] for each in rpc.call("model/check", path=path, target=target)["targets"]] == [
            "3.0"
        ]


def test_a_verdict_heeds_what_is_ignored_and_not_a_severity(cli, save, tmp_path):
    path = save(SORT)
    (tmp_path / "graphlens.toml").write_text('[severity]\nunsupported-op = "warning"')
    assert cli.check(path, "--target", "tensorrt")["targets"][0]["verdict"] == "refuses"
    (tmp_path / "graphlens.toml").write_text('[[ignore]]\nrule = "top-k-limit"')
    (target,) = cli.check(path, "--target", "tensorrt")["targets"]
    assert (target["verdict"], target["oldest"]) == ("takes", "10.0")


def test_a_target_of_another_format_has_no_verdict(cli, save, board):
    board.write_text('model-format = "tensorflow"\nversion = "1"')
    assert verdicts(cli.check(save(SORT), "--target", board)) == [("board", "unchecked", ["model-format"])]


def test_the_rule_is_in_sarif(cli, save):
    log = json.loads(cli.run("check", save(SORT), "--target", "tensorrt", "--format", "sarif", code=1).out)
    (result,) = log["runs"][0]["results"]
    assert (result["ruleId"], result["properties"]["rule"]) == ("unsupported-op", "top-k-limit")


@pytest.mark.parametrize(
    ("target", "says"),
    [
        ("onnxruntime-gpu", "'onnxruntime-gpu' is not a known target; the choices are"),
        ("tensorrt@8.6", "graphlens has no description of tensorrt 8.6; it has 10.0, 10.1"),
        ("tensorrt@latest", "no description of tensorrt latest"),
        ("tensorflow@2", "'tensorflow' is not a known target"),
    ],
)
def test_an_unknown_target_gets_no_guess(cli, save, target, says):
    error = cli.run("check", save(SORT), "--target", target, code=2).err
    assert says in error
    assert "did you mean" not in error


def test_the_list_of_targets(cli, board, tmp_path):
    (tmp_path / "graphlens.toml").write_text('[targets]\nmine = "board.toml"')
    listed = {each["name"]: each for each in cli.json("targets", cwd=tmp_path)["targets"]}
    assert [(each["version"], each["tested"]) for each in listed.pop("mine")["versions"]] == [
        ("1.0", None),
        ("2.0", None),
        ("3.0", "On the bench"),
    ]
    assert all(each["tested"] is None for each in listed["tensorrt"]["versions"])
    manual = (ROOT / "docs/targets.md").read_text()
    assert [name for name in listed if f"| `{name}` |" not in manual] == []
    assert all(each["description"] and each["versions"][-1]["source"] for each in listed.values())

    text = " ".join(cli.run("targets", "mine", cwd=tmp_path).out.split())
    assert text.startswith("mine: A board versions 1.0, 2.0, 3.0 tested 1.0, 2.0: Not against the real tool.")
    assert text.endswith("unstable-sort changes TopK")


def test_explaining_a_rule(cli, board, tmp_path):
    text = " ".join(cli.run("explain", "unstable-sort", "--target", board).out.split())
    assert "3.0 Equal elements change places. code converter-hazard effect changes ops TopK" in text
    assert text.endswith("when sorted == 1 cure Break ties.")
    assert "unstable-sort" not in cli.run("explain", "top-k-limit").out
    assert "did you mean 'top-k-limit'?" in cli.run("explain", "top-k-limt", code=1).err
    cli.run("explain", "unstable-sort", code=1, cwd=tmp_path)
    (tmp_path / "graphlens.toml").write_text('target = "board.toml"')
    assert cli.json("explain", "unstable-sort", cwd=tmp_path)["forms"][0]["versions"] == ["3.0"]
    assert cli.json("explain", "op-dtype")["code"] == "unsupported-op"


def test_every_built_in_rule_is_explained(rpc):
    names = [each["name"] for each in rpc.call("target/list")["targets"]]
    rules = [rule for each in rpc.call("target/list", target=names)["targets"] for rule in each["rules"]]
    explained = {(rule["target"], rule["name"]) for rule in rules if rule["explanation"]}
    assert {(rule["target"], rule["name"]) for rule in rules if rule.get("effect") != "accepts"} <= explained
