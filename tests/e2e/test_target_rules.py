"""The rules and versions of target files."""

import json
import math
import random

import numpy as np
import onnx
import pytest
from harness import ROOT, RpcError
from onnx import numpy_helper

MODEL = """
<ir_version: 8, opset_import: ["": 17, "local": 1]>
g (float[n, 3, 8, 8] x, float[?] open, bool flag) => (float[n, 4, ?, ?] y, float[?] z, float[?] f)
<float[4, 3, 3, 3] w = {WEIGHTS}, int64[2] axes = {2, 3}, float two = {2}>
{
  [conv] c = Conv<pads = [1, 1, 0, 0], kernel_shape = [3, 3]>(x, w)
  [leaky] l = LeakyRelu(c)
  [pool] y, where = MaxPool<kernel_shape = [2, 2]>(l)
  [sum] s = ReduceSum(l, axes)
  [mean] m = ReduceMean<axes = [2, 3]>(l)
  half = Constant<value = float {0.5}>()
  folded = Mul(half, two)
  [clip] k = Clip(open, half, folded)
  [cast] d = Cast<to = 11>(k)
  [join] j = Concat<axis = 0>(k, k, open)
  [branch] z = If(flag) <
    then_branch = a () => (float[?] t) { [inside] t = Neg(k) },
    else_branch = b () => (float[?] e) { e = Identity(k) }>
  f = local.F<slope = 0.3>(k)
}
<domain: "local", opset_import: ["": 17]>
F <slope> (p) => (q) { [body] q = Elu<alpha: float = @slope>(p) }
""".replace("WEIGHTS", ", ".join(["0.25"] * 108))

# For each op, expressions with what a message shows of them. Truth is 1, 0, or ? for unknown.
EXPRESSIONS = {
    "Conv": {
        "group": "1",
        "group.given": "0",
        "pads.given": "1",
        "auto_pad": "NOTSET",
        "dilations": "none",
        "dilations is None and pads is not None": "1",
        "any(d != 1 for d in dilations)": "0",
        "len(dilations)": "0",
        "dilations[0] == 1": "?",
        "pads[:2] != pads[2:]": "1",
        "pads[::2] + [7]": "[1, 0, 7]",
        "pads[9]": "?",
        "[p + k for p, k in zip(pads, kernel_shape * 2) if p]": "[4, 4]",
        "[[i * j for j in range(2)] for i in range(1, 3)]": "[[0, 1], [0, 2]]",
        "X.shape": "[n, 3, 8, 8]",
        "X[-1] // 3 + X.rank % 3 - 2 * -1": "5",
        "X.size": "192*n",
        "X[0] == Y[0]": "1",
        "X[0] == 1": "?",
        "X[0] != 1": "?",
        "not X[0] > 4": "?",
        "X[0] + 1 > X[0]": "1",
        "X[0] > 4 or X[1] == 3": "1",
        "X[0] > 4 and X[1] == 2": "0",
        "X[0] > 4 and X[1] == 3": "?",
        "1 if X[0] > 4 else 2": "?",
        "[d for d in X.shape if d > 4]": "?",
        "all(d > 4 for d in X.shape)": "0",
        "any(d == 5 for d in X.shape)": "?",
        "8 in X.shape": "1",
        "5 not in X.shape": "?",
        "[dynamic(d) for d in X[:2]]": "[1, 0]",
        "2 < X[1] <= 3 < 2": "0",
        "[X.dtype, X.kind, op, opset, ir_version]": "[float32, tensor, Conv, 17, 8]",
        "[X.is_input, W.is_input, X.constant, W.constant, W.initializer, W.external]": "[1, 0, 0, 1, 1, 0]",
        "[B.given, B.constant, B.rank, B.values, inputs[2].given]": "[0, 0, ?, none, 0]",
        "inputs[2] is None": "1",
        "sum(W.values) / 2": "13.5",
        "X.values": "?",
        "[X.producer.op, Y.consumers[0].op, Y.consumers[0]['alpha']]": "[none, LeakyRelu, 0.01]",
        "[min(pads), max(1, 2.5), prod(kernel_shape), abs(-3), floor(2.5)]": "[0, 2.5, 9, 3, 2]",
        "sorted(pads)": "[0, 0, 1, 1]",
        "1 // 0": "?",
        "len([0] * 100000000)": "?",
        "any(any(any(False for c in range(9999)) for b in range(9999)) for a in range(9999))": "?",
        "[in_subgraph, in_function, owner]": "[0, 0, none]",
    },
    "LeakyRelu": {"alpha == 0.01": "1", "alpha < 1e-2": "0"},
    "MaxPool": {"[Y.used, Y.is_output, Indices.given, Indices.used]": "[1, 1, 1, 0]"},
    "ReduceSum": {"[axes.values, axes.given, axes.constant]": "[[2, 3], 1, 1]"},
    "ReduceMean": {"[axes.values, axes.given, axes.constant]": "[[2, 3], 1, 1]"},
    "Clip": {
        "[min.constant, min.initializer, min.value, max.constant, max.foldable]": "[1, 0, 0.5, 0, 1]",
        "[input.foldable, known(input[0]), dynamic(input[0])]": "[0, 0, ?]",
    },
    "Cast": {"dtype_of(to)": "float64", "'64' in dtype_of(to)": "1"},
    "Concat": {"[len(inputs), inputs[0] == inputs[1], inputs[0] == inputs[2]]": "[3, 1, 0]"},
    "Constant": {"[value.dtype, value.rank, value.value, value_int]": "[float32, 0, 0.5, none]"},
    "If": {"[then_branch.outputs[0].rank, len(else_branch.nodes)]": "[1, 1]"},
    "Neg": {"[in_subgraph, owner.op, X.captured]": "[1, If, 1]"},
    "Elu": {"[in_function, alpha, alpha.given, X.constant, X.rank]": "[1, ?, ?, ?, 1]"},
}

OPS = 'version = "3.2"\ninlines-functions = true\n[domains.default.ops]\n' + "".join(
    f"{op} = true\n" for op in [*EXPRESSIONS, "Mul", "Identity"]
)


def rule(name="limit", ops="Conv", when="True", message="is so", **more):
    fields = {"name": name, "ops": ops, "when": when, "message": message, **more}
    return "[[rule]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())


@pytest.fixture
def board(tmp_path):
    def write(*parts, name="board.toml", head=OPS):
        (tmp_path / name).write_text(head + "".join(parts))
        return tmp_path / name

    return write


def by_rule(rpc, path, target):
    found = rpc.call("model/check", path=path, target=str(target))["diagnostics"]
    return {diagnostic["rule"]: diagnostic for diagnostic in found if "rule" in diagnostic}


def test_what_expressions_give(rpc, save, board):
    cases = [(op, text, value) for op, table in EXPRESSIONS.items() for text, value in table.items()]
    shown = [rule(f"r{i}", op, message=f"{{{text}}}") for i, (op, text, _) in enumerate(cases)]
    tried = [rule(f"w{i}", op, when=text) for i, (op, text, _) in enumerate(cases)]
    found = by_rule(rpc, save(MODEL), board(*shown, *tried))
    values = [found[f"r{i}"]["message"].partition(": it ")[2] for i in range(len(cases))]
    assert [(text, value) for (_, text, _), value in zip(cases, values, strict=True)] == [
        c[1:] for c in cases
    ]
    for i, (_, text, value) in enumerate(cases):
        if value in ("0", "1", "?", "none"):
            assert (f"w{i}" in found) == (value == "1"), text


def random_expression(rng, sort, depth):
    """Valid as Python too, where `shape` stands for X.shape."""
    forms = {
        "N": ["N + N", "N - N", "N * N", "N // 3", "N % 4", "-N", "min(N, N)", "max(N, N)", "abs(N)",
              "len(L)", "sum(L)", "prod(L)", "(N)", "(N if B else N)"],
        "B": ["N < N", "N <= N", "N == N", "N != N", "N >= N > N", "N in L", "N not in L", "L == L", "not B",
              "B and B", "B or B", "(B)", "any(v > N for v in L)", "all(v != w for v, w in zip(L, L))"],
        "L": ["[N, N]", "(L + L)", "(L * 2)", "L[1:]", "L[:-1]", "L[-3::2]", "[v + N for v in L if v > N]",
              "sorted(L)"],
    }  # fmt: skip
    leaves = {"N": ["0", "1", "3", "shape[0]", "shape[-1]"], "B": ["True", "False"], "L": ["pads", "shape"]}
    form = rng.choice((forms if depth else leaves)[sort])
    return "".join(random_expression(rng, c, rng.randrange(depth)) if c in forms else c for c in form)


def test_a_condition_is_decided_only_as_python_would_at_every_size(rpc, save, board):
    rng = random.Random(0)
    conditions = [random_expression(rng, "B", 4) for _ in range(400)]
    rules = [
        rule(f"r{i}", message="{1 if " + text.replace("shape", "X.shape") + " else 0}")
        for i, text in enumerate(conditions)
    ]
    found = by_rule(rpc, save(MODEL), board(*rules))
    shown = [found[f"r{i}"]["message"][-1] for i in range(len(conditions))]
    for text, truth in zip(conditions, shown, strict=True):
        scopes = [
            {"shape": [n, 3, 8, 8], "pads": [1, 1, 0, 0], "prod": math.prod} for n in (0, 1, 2, 3, 8, 9, 50)
        ]
        assert truth == "?" or {int(eval(text, scope)) for scope in scopes} == {int(truth)}, text
        assert truth != "?" or "shape" in text, text
    assert min(map(shown.count, "01?")) > 20


def test_a_rule_reads_weights_in_the_file_and_beside_it(rpc, tmp_path, board):
    model = onnx.parser.parse_model(MODEL)
    model.graph.initializer[0].CopyFrom(numpy_helper.from_array(np.full([400, 3, 3, 3], 2, np.float32), "w"))
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_value = 400
    target = board(rule(message="{sum(W.values)} {W.external}"))
    for external in (False, True):
        onnx.save(model, tmp_path / f"{external}.onnx", save_as_external_data=external)
        found = by_rule(rpc, tmp_path / f"{external}.onnx", target)
        assert found["limit"]["message"].endswith(f"it 21600 {external:d}")


def test_a_rules_diagnostic(rpc, save, board):
    found = by_rule(
        rpc,
        save(MODEL),
        board(
            rule("pads", when="any(pads)", message="has pads {pads}", cure="Use Pad.", at="W"),
            rule("pads", message="is said once"),
            rule("reduces", ["ReduceSum"], effect="changes"),
            rule("everywhere", "*", when="op == 'Neg' or op == 'Mul'"),
        ),
    )
    assert found["pads"]["message"] == "board 3.2 refuses Conv 'conv': it has pads [1, 1, 0, 0]"
    assert [found["pads"][key] for key in ("code", "severity", "help", "value")] == [
        "unsupported-op",
        "error",
        "Use Pad.",
        "w",
    ]
    assert (found["reduces"]["code"], found["reduces"]["severity"]) == ("converter-hazard", "warning")
    assert "everywhere" in found


def test_a_rule_may_excuse_an_op_that_the_table_lacks(rpc, save, board):
    head = OPS.replace("Mul = true", "").replace("Cast = true", "")
    excuse = rule("folded", "*", "all(x.foldable for x in inputs)", effect="accepts")
    assert by_rule(rpc, save(MODEL), board(excuse, head=head))["missing-op"]["node"] == "cast"
    assert by_rule(rpc, save(MODEL), board(excuse, head=OPS.replace("Mul = true", ""))) == {}


def test_ignoring_a_rule(rpc, save, board, tmp_path):
    target = board(rule("conv-pads"), rule("conv-group"), rule("other", ["Conv", "Neg"]))
    (tmp_path / "graphlens.toml").write_text(
        '[[ignore]]\nrule = "conv-*"\n[[ignore]]\nrule = "other"\nnode = "conv"'
    )
    assert {name: d["node"] for name, d in by_rule(rpc, save(MODEL), target).items()} == {"other": "inside"}


def test_a_mistake_that_shows_only_on_a_node_is_a_warning(rpc, save, board):
    target = board(rule(when="any(x > 1 for x in inputs)"))
    found = by_rule(rpc, save(MODEL), target)["limit"]
    assert (found["code"], found["severity"]) == ("unused-setting", "warning")
    assert (
        rpc.call("model/check", path=save(MODEL), target=str(target))["targets"][0]["verdict"] == "unchecked"
    )
    assert f"board.toml:{OPS.count(chr(10)) + 1}: the rule 'limit' compares a tensor" in found["message"]


def test_versions_differ_from_the_next_newer(rpc, save, board):
    target = board(
        '[versions."2.9"]\n[versions."1.0"]\nmax-ir-version = 7\ndomains.default.ops.Neg = true\n',
        '[versions."2.10.1"]\ndomains.default.ops.Neg = false\n',
        rule("middle", since="2.9", until="2"),
        rule("new", since="2.10"),
    )
    path = save(MODEL)
    expected = {
        "": {"new"},
        "@3": {"new"},
        "@2": {"missing-op", "middle", "new"},
        "@2.10.7": {"missing-op", "middle", "new"},
        "@2.9": {"missing-op", "middle"},
        "@1.0": {"max-ir-version"},
    }
    assert {version: set(by_rule(rpc, path, f"{target}{version}")) for version in expected} == expected


def test_an_included_file_is_read_first_and_watched(rpc, save, board):
    path = save(MODEL)
    board(rule("included"), name="ops.toml")
    target = board(head='include = "ops.toml"\n[domains.default.ops]\nNeg = false')
    assert set(by_rule(rpc, path, target)) == {"included", "missing-op"}
    board(name="ops.toml")
    assert set(by_rule(rpc, path, target)) == {"missing-op"}


MISTAKES = [
    (rule(when="padz"), 5, "the condition of 'limit' uses 'padz', which is no input, output or attribute"),
    (rule(when="X.rnak"), 5, "did you mean 'rank'?"),
    (rule(when="X > 1"), 5, "compares a tensor, node or graph with a number"),
    (rule(when="pads == 0"), 5, "compares a list with a number"),
    (rule(when="auto_pad + 1"), 5, "computes with a text and a number"),
    (rule(when="group[0]"), 5, "uses a number as a list"),
    (rule(when="group = 1"), 5, "has '= 1' where the end should be"),
    (rule(when="group and"), 5, "ends where a number or a name should follow"),
    (rule(when="auto_pad == 'SAME"), 5, "has a quote that is not closed"),
    (rule(when="lne(pads)"), 5, "calls 'lne', which is no function"),
    (rule(when="len()"), 5, "gives len() 0 arguments"),
    (rule(when="any(p for p in pads) and p"), 5, "uses 'p'"),
    (rule(when="9" * 30), 5, "at most 63 bits"),
    (rule(when="(" * 900), 5, "is nested over 32 deep"),
    (rule(when="-" * 900 + "1"), 5, "is nested over 32 deep"),
    (rule(when="not " * 400 + "1"), 5, "is nested over 32 deep"),
    (rule(when="1+" * 5000), 5, "is longer than 2000 characters"),
    (rule(message="has {padz}"), 6, "the message of 'limit' has a formula that uses 'padz'"),
    (rule(message="has {pads"), 6, "is not closed"),
    (rule(ops="Convv"), 4, "'Convv' is no op that graphlens knows"),
    (rule(ops=[]), 4, "'ops' is empty"),
    (rule(name="My Rule"), 3, "lower-case letters"),
    (rule(name="cycle"), 3, "is taken"),
    (rule(at="padz"), 7, "did you mean 'pads'?"),
    (rule(effect="warns"), 7, "is not an effect"),
    (rule(since="new"), 7, "is not a version"),
    (rule(since="2", until="1.5"), 2, "'since' is after 'until'"),
    ('[[rule]]\nname = "a"', 2, "lacks the key 'ops'"),
    ('drop-rules = ["nothing"]', 2, "is not a rule of this target"),
    ("[versions.1.20]", 2, 'needs quotes: [versions."1.20"]'),
    ('[versions."4.0"]', 2, "older than the file's own"),
    ('extends = "tensorrt@7"', 2, "has no description of tensorrt 7"),
    ('include = "board.toml"', 2, "includes itself"),
    ('include = "gone.toml"', 2, "there is no target file"),
]


def test_a_mistake_is_named_with_its_line(rpc, save, board):
    path = save(MODEL)
    for text, line, says in MISTAKES:
        with pytest.raises(RpcError) as failure:
            by_rule(rpc, path, board(text, head='version = "3"\n'))
        assert f"board.toml:{line}: " in str(failure.value), text
        assert says in str(failure.value)


def test_the_built_in_targets_pass_the_checks_that_a_users_file_gets(rpc, save):
    files = [file for file in ROOT.glob("frontends/targets/*/*.toml") if "." not in file.stem]
    assert files
    for file in files:
        found = by_rule(rpc, save(MODEL), file).values()
        assert [d["message"] for d in found if d["code"] == "unused-setting"] == []
