import random
import re
import shlex
import shutil
import subprocess

import numpy as np
import onnx
import pytest
from graph_edits import Builder, edit, layered, rename, shuffle, tangled
from harness import BIN, ROOT
from onnx import numpy_helper

NET = """
<ir_version: 10, opset_import: ["": 21, "local": 1]>
net (float[batch, 2] x, bool flag) => (float[batch, 2] y, float[batch, 2] s)
<float[2] bias = {1, 2}>
{
  [sum] h = Add(x, bias)
  [soft] s = Softmax<axis = 1>(h)
  [branch] r = If(flag) <
    then_branch = yes () => (float[batch, 2] t) { [leaky] t = LeakyRelu<alpha = 0.1>(s) },
    else_branch = no () => (float[batch, 2] e) { [minus] e = Sub(s, h) }
  >
  [call] y = local.Twice(r)
}
<domain: "local", opset_import: ["": 21]>
Twice (a) => (b) { [double] b = Add(a, a) }
"""


@pytest.fixture
def diff(rpc, save):
    def diff_models(old, new, **params):
        return rpc.call("model/diff", path=save(old, "old.onnx"), newPath=save(new, "new.onnx"), **params)

    return diff_models


def changed(text, *replacements):
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def listed(result):
    return tuple({node["name"] for node in result[field]} for field in ("added", "removed", "changed"))


def details(change):
    return [tuple(detail[field] for field in ("aspect", "key", "old", "new")) for detail in change["details"]]


def others(result):
    return [(other["kind"], other["change"], other["name"]) for other in result["others"]]


def with_weights(*values):
    b = Builder()
    model = b.model(b.op("MatMul", b.op("MatMul", "x", "w0"), "w1"))
    model.graph.output[0].type.tensor_type.ClearField("shape")
    shapes = [(2, 2048), (2048, 2)]
    for i, (shape, value) in enumerate(zip(shapes, values, strict=True)):
        model.graph.initializer.append(numpy_helper.from_array(np.full(shape, value, np.float32), f"w{i}"))
    return model


def patched(old_text, diff_text):
    """Applies a unified diff, and checks its numbers and context on the way."""
    old, new, done = old_text.splitlines(), [], 0
    for line in diff_text.splitlines()[2:]:
        if header := re.fullmatch(r"@@ -(\d+),\d+ \+(\d+),\d+ @@", line):
            new += old[done : int(header[1]) - 1]
            done = int(header[1]) - 1
            assert len(new) == int(header[2]) - 1
            continue
        if line[0] != "+":
            assert old[done] == line[1:]
            done += 1
        if line[0] != "-":
            new.append(line[1:])
    return "\n".join([*new, *old[done:], ""])


class TestWhatChanged:
    def test_nothing(self, cli, save):
        assert cli.run("diff", save(NET, "a.onnx"), save(NET, "b.onnx"), code=0).out == "no difference\n"

    def test_on_a_terminal(self, cli, save, tmp_path):
        save(NET, "a.onnx"), save(changed(NET, "axis = 1", "axis = 0"), "b.onnx")
        lines = cli.run("diff", "a.onnx", "b.onnx", cwd=tmp_path, code=1).out.splitlines()
        assert [line for line in lines if not line.startswith("   ")] == [
            "--- a.onnx",
            "+++ b.onnx",
            "@@ -4,7 +4,7 @@",
            "-  s: float32[batch, 2] = Softmax(h, axis=1)  # soft",
            "+  s: float32[batch, 2] = Softmax(h, axis=0)  # soft",
            "",
            "changed Softmax 'soft'",
            "  attribute axis: 1 -> 0",
            "1 node changed",
        ]

    @pytest.mark.parametrize(
        ("old", "new", "node", "expected"),
        [
            ("alpha = 0.1", "alpha = 0.2", "leaky", [("attribute", "alpha", "0.1", "0.2")]),
            ("<axis = 1>", "", "soft", [("attribute", "axis", "1", None)]),
            ("Sub(s, h)", "Sub(h, s)", "minus", [("input", "0", "s", "h"), ("input", "1", "h", "s")]),
            ("{1, 2}", "{1, 3}", "sum", [("weight", "1", "float32[2] {1.0, 2.0}", "float32[2] {1.0, 3.0}")]),
        ],
    )
    def test_in_a_node(self, diff, old, new, node, expected):
        result = diff(NET, changed(NET, old, new))
        assert listed(result) == (set(), set(), {node})
        assert details(result["changed"][0]) == expected

    def test_in_a_function(self, diff):
        result = diff(NET, changed(NET, "Add(a, a)", "Mul(a, a)"))
        assert [(n["op"], n["graph"]) for n in result["removed"] + result["added"]] == [
            ("Add", "local::Twice"),
            ("Mul", "local::Twice"),
        ]

    @pytest.mark.parametrize(
        ("old", "new", "expected"),
        [
            ('["": 21, "local": 1]', '["": 22, "local": 1]', [("opset", "changed", "")]),
            ("ir_version: 10", "ir_version: 9", [("model", "changed", "")]),
            ("bool flag", "bool flag, int64 extra", [("input", "added", "extra")]),
            (", float[batch, 2] s)", ")", [("output", "removed", "s")]),
            ("{1, 2}>", "{1, 2}, float spare = {0}>", [("weight", "added", "spare")]),
            (
                "y, float[batch, 2] s",
                "s, float[batch, 2] y",
                [("output", "changed", "s"), ("output", "changed", "y")],
            ),
            (
                "Add(a, a) }",
                'Add(a, a) } <domain: "local"> F (a) => (b) { b = Neg(a) }',
                [("function", "added", "local::F")],
            ),
        ],
    )
    def test_outside_the_nodes(self, diff, old, new, expected):
        result = diff(NET, changed(NET, old, new))
        assert (others(result), listed(result)) == (expected, (set(), set(), set()))
        assert result["different"]
        assert result["text"]

    def test_types_that_only_follow_are_not_listed(self, diff):
        result = diff(NET, changed(NET, "float[batch, 2] x", "float[8, 2] x"))
        assert details(result["others"][0]) == [("type", None, "float32[batch, 2]", "float32[8, 2]")]
        assert (result["changed"], result["retyped"]) == ([], 7)
        assert "+  h: float32[8, 2] = Add" in result["text"]

    def test_sorting_is_a_difference(self, diff):
        unsorted = onnx.parser.parse_model(NET)
        unsorted.graph.node.append(unsorted.graph.node[0])
        del unsorted.graph.node[0]
        result = diff(unsorted, NET)
        assert details(result["others"][0]) == [("order", None, "unsorted", "sorted")]
        assert re.findall(r"^([-+])  h: ", result["text"], re.MULTILINE) == ["+", "-"]

    def test_renaming_is_none_but_is_told(self, cli, save):
        renamed = changed(NET, " x,", " image,", "(x,", "(image,", "[sum]", "[plus]")
        assert cli.run("diff", save(NET, "a.onnx"), save(renamed, "b.onnx"), code=0).out == (
            "no difference\nnames differ: 1 node and 1 value renamed\n  input 'x' is now 'image'\n"
        )


class TestMatching:
    @pytest.mark.parametrize("disguise", ["none", "renumbered", "scrambled"])
    @pytest.mark.parametrize("shape", ["layered", "tangled"])
    def test_real_edits_give_exactly_those(self, diff, shape, disguise):
        for seed in range(25):
            rng = random.Random(seed)
            old = layered(range(14)) if shape == "layered" else tangled(rng, 200)
            new = onnx.ModelProto.FromString(old.SerializeToString())
            added, removed, edited = edit(new, rng, 1 + seed % 4)
            if disguise == "scrambled":
                shuffle(new, rng)
            if disguise != "none":
                new_names = rename(new, rng if disguise == "scrambled" else None)
                added, edited = ({new_names[name] for name in names} for names in (added, edited))
            result = diff(old, new)
            found, made = listed(result), (added, removed, edited)
            assert result["others"] == [], seed
            if found != made:
                # With no names to go by, the removal of a node's twin may explain the same with less.
                assert disguise != "none", seed
                assert (found[0], len(found[1])) == (added, len(removed)), seed
                assert found[2] < edited, seed

    def test_hunks_turn_the_old_view_into_the_new(self, rpc, diff, tmp_path):
        for seed in range(10):
            rng = random.Random(seed)
            old = tangled(rng, 100)
            new = onnx.ModelProto.FromString(old.SerializeToString())
            edit(new, rng, 4)
            text = diff(old, new)["text"]
            before, after = (
                rpc.call("model/text", path=tmp_path / f"{n}.onnx")["text"] for n in ("old", "new")
            )
            assert patched(before, text) == after, seed

    def test_a_layer_that_went_is_told_by_its_weights(self, diff):
        result = diff(layered(range(12), float), layered([*range(5), *range(6, 12)], float))
        added, removed, _ = listed(result)
        assert (added, len(removed)) == (set(), 15)
        assert {other["name"] for other in result["others"]} == {"w20", "w21", "w22", "w23"}
        assert {other["change"] for other in result["others"]} == {"removed"}

    def test_a_chain_of_equal_nodes_renumbered(self, diff):
        def chain(ops):
            b, x = Builder(), "x"
            for op in ops:
                x = b.op(op, x)
            return b.model(b.op("Tanh", x))

        result = diff(chain(["Relu"] * 20), chain(["Relu"] * 8 + ["Neg"] + ["Relu"] * 12))
        assert listed(result) == ({"n8"}, set(), {"n9"})

    def test_two_large_weights_that_swapped_places(self, diff):
        old, new = with_weights(1, 2), with_weights(1, 2)
        for model in (old, new):
            model.graph.initializer[1].dims[:] = model.graph.initializer[0].dims
        new.graph.node[0].input[1], new.graph.node[1].input[1] = "w1", "w0"
        assert listed(diff(old, new))[2] == {"n0", "n1"}

    def test_real_exports_scrambled(self, diff, shared):
        paths = sorted((shared / "corpus" / "exports").glob("*.onnx"))
        assert paths
        for path in paths:
            old, new = onnx.load(path), onnx.load(path)
            rng = random.Random(1)
            shuffle(new, rng)
            rename(new, rng)
            result = diff(old, new, weights=True)
            assert (result["text"], result["different"], result["weightsCompared"]) == ("", False, True), (
                path.name
            )
            assert result["renamed"]["values"] > 0


class TestWeights:
    def test_a_retrained_model_never_reads_as_unchanged(self, cli, save):
        old, new = save(with_weights(1, 2), "a.onnx"), save(with_weights(1, 3), "b.onnx")
        assert cli.run("diff", old, new, code=0).out in (ROOT / "docs/diff.md").read_text()
        assert not cli.json("diff", old, new)["weightsCompared"]

        result = cli.json("diff", old, new, "--weights", code=1)
        assert (others(result), listed(result)[2]) == ([("weight", "changed", "w1")], {"n1"})
        assert "+  weight w1: float32[2048, 2]  # other values\n" in result["text"]

    def test_where_they_are_stored_does_not_matter(self, cli, save, tmp_path):
        inside, outside = save(with_weights(1, 2)), tmp_path / "outside.onnx"
        onnx.save(with_weights(1, 2), outside, save_as_external_data=True, location="w.bin")
        assert cli.run("diff", inside, outside, "--weights", code=0).out == "no difference\n"

        (tmp_path / "w.bin").unlink()
        assert "not compared: in the new model" in cli.run("diff", inside, outside, "--weights", code=2).out


class TestSaveBefore:
    def test_shows_what_the_last_save_changed(self, cli, save):
        path = save(NET)
        assert "no earlier save" in cli.run("diff", path, code=2).err
        save(changed(NET, "axis = 1", "axis = 0"))
        assert listed(cli.json("diff", path, code=1))[2] == {"soft"}
        assert "two models" in cli.run("diff", path, "--weights", code=2).err

    def test_says_that_new_weights_were_not_compared(self, cli, save):
        cli.run("info", save(with_weights(1, 2)))
        assert "were not compared" in cli.run("diff", save(with_weights(1, 3))).out

    def test_equals_the_diff_of_two_files(self, rpc, save):
        """The one shares records with its origin, and the other does not."""
        rng = random.Random(3)
        for seed in range(10):
            model = tangled(rng, 150)
            path, copy = save(model, f"{seed}.onnx"), save(model, f"{seed}-copy.onnx")
            rpc.call("model/info", path=path)
            edit(model, rng, 5)
            save(model, path.name)
            assert rpc.call("model/diff", path=path) == rpc.call("model/diff", path=copy, newPath=path)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
class TestGit:
    @pytest.fixture
    def git(self, cli, save, tmp_path):
        """A repository that is set up as the manual says, with one commit and a change on top."""
        env = cli.env | {
            "PATH": f"{BIN}:{cli.env['PATH']}",
            "HOME": str(tmp_path),
            "GIT_CONFIG_NOSYSTEM": "1",
        }

        def run(*args):
            command = [
                shutil.which("git"),
                "-c",
                "user.name=test",
                "-c",
                "user.email=test@example.invalid",
                *args,
            ]
            return subprocess.run(
                command, cwd=tmp_path, env=env, check=True, capture_output=True, text=True
            ).stdout

        run("init")
        manual = (ROOT / "docs/diff.md").read_text()
        (tmp_path / ".gitattributes").write_text(re.search(r"^\*\.onnx .*\n", manual, re.MULTILINE)[0])
        for line in re.findall(r"^git (config .*)", manual, re.MULTILINE):
            run(*shlex.split(line))
        save(NET, "my net.onnx"), save(with_weights(1, 2), "-trained.onnx")
        run("add", ".")
        run("commit", "-m", "First")
        save(changed(NET, "axis = 1", "axis = 0"), "my net.onnx"), save(with_weights(1, 3), "-trained.onnx")
        return run

    def test_the_external_command(self, git):
        out = git("diff")
        assert "--- a/my net.onnx\n" in out
        assert "attribute axis: 1 -> 0" in out
        assert "changed weight 'w1'" in out

    def test_textconv(self, git):
        assert "+  s: float32[batch, 2] = Softmax(h, axis=0)  # soft" in git("diff", "--no-ext-diff")

    def test_new_deleted_and_unreadable_models_do_not_stop_git(self, git, tmp_path):
        assert git("show", "--ext-diff").count("new model") == 2
        (tmp_path / "-trained.onnx").write_text("not a model")
        (tmp_path / "my net.onnx").unlink()
        assert git("diff").endswith("deleted model\n")
