"""Each of GE's checks, on a faulty graph and on its clean twin; and the ops that users declare."""

import pytest
from ge_graphs import FLOAT, UNSET, Value, const, data, desc, faults, model, op, output, viewer_text, write

HALF, INT, BOOL = desc("FLOAT16"), desc("INT32"), desc("BOOL")
NCHW, NHWC = desc(shape=[1, 2, 2, 2], layout="NCHW"), desc(shape=[1, 2, 2, 2], layout="NHWC")
CONV = {"strides": [1, 1, 1, 1], "pads": [0, 0, 0, 0]}


def around(node, **subgraphs):
    """With an input for each of the known names that it reads."""
    known = {"x": FLOAT, "h": HALF, "i": INT, "b": BOOL, "image": NCHW}
    read = {edge.split(":")[0] for edge in node.input}
    inputs = [data(name, tensor) for name, tensor in known.items() if name in read]
    return model(*inputs, node, output("n", node.output_desc[:1]), **subgraphs)


def n(*args, **options):
    return op("n", *args, **options)


def error(code):
    return [("error", code, "n")]


def warning(code):
    return [("warning", code, "n")]


TWINS = {
    "unknown producer": (n("Add", "x gone"), n("Add", "x x"), error("unresolved-input")),
    "unknown output": (n("Add", "x x:1"), n("Add", "x x:0"), error("unresolved-input")),
    "unknown control input": (n("Relu", "x ^gone"), n("Relu", "x ^x"), error("unresolved-input")),
    "cycle": (n("Add", "x n"), n("Add", "x x"), error("cycle")),
    "control cycle": (n("Relu", "x ^n"), n("Relu", "x"), error("cycle")),
    "edge with no descriptor": (n("AddN", "x x", [FLOAT], N=2), n("AddN", "x x", N=2), error("arity")),
    "dimension": (
        n("Relu", "x", [desc(shape=[2, -3])]),
        n("Relu", "x", [desc(shape=[-2, -1])]),
        error("invalid-shape"),
    ),
    "dimension of an output": (
        n("Relu", "x", outs=[desc(shape=[-4])]),
        n("Relu", "x", outs=[desc(shape=[-3])]),
        error("invalid-shape"),
    ),
    "missing input": (n("Add", "x"), n("Add", "x x"), error("arity")),
    "unconnected input": (n("MatMul", "x - x"), n("MatMul", "x x -"), error("arity")),
    "ports left off": (
        n("Conv2D", "x", [FLOAT, FLOAT, UNSET, UNSET], **CONV),
        n("Conv2D", "x x", [FLOAT, FLOAT, UNSET, UNSET], **CONV),
        error("arity"),
    ),
    "extra input": (n("Relu", "x x"), n("Relu", "x ^x"), error("arity")),
    "empty dynamic input": (n("Pack"), n("Pack", "x"), error("arity")),
    "missing attribute": (
        n("Conv2D", "x x", strides=[1, 1, 1, 1]),
        n("Conv2D", "x x", **CONV),
        error("missing-attribute"),
    ),
    "attribute with no value": (n("AddN", "x", N=Value()), n("AddN", "x", N=1), error("missing-attribute")),
    "attribute's type": (n("AddN", "x", N="one"), n("AddN", "x", N=1), error("invalid-attribute")),
    "outside the set": (
        n("Sigmoid", "i", [INT], [INT]),
        n("Sigmoid", "h", [HALF], [HALF]),
        error("type-mismatch"),
    ),
    "one symbol": (n("Add", "x h", [FLOAT, HALF]), n("Mul", "x h", [FLOAT, HALF]), error("type-mismatch")),
    "one symbol on a dynamic port": (
        n("Pack", "x x i", [FLOAT, FLOAT, INT]),
        n("IdentityN", "x x i", [FLOAT, FLOAT, INT], [FLOAT, FLOAT, INT]),
        error("type-mismatch"),
    ),
    "fixed dtype": (
        n("Switch", "x x", outs=[FLOAT] * 2),
        n("Switch", "x b", [FLOAT, BOOL], [FLOAT] * 2),
        error("type-mismatch"),
    ),
    "output of a list": (
        n("IdentityN", "x i", [FLOAT, INT], [FLOAT, FLOAT]),
        n("IdentityN", "x i", [FLOAT, INT], [FLOAT, INT]),
        warning("type-mismatch"),
    ),
    "output of a promotion": (
        n("Mul", "i h", [INT, HALF], [INT]),
        n("Mul", "i h", [INT, HALF], [HALF]),
        warning("type-mismatch"),
    ),
    "output by an attribute": (
        n("Cast", "x", outs=[HALF], dst_type=2),
        n("Cast", "x", outs=[HALF], dst_type=1),
        warning("type-mismatch"),
    ),
    "no dtype's number": (n("Cast", "x", dst_type=-7), n("Cast", "x", dst_type=0), error("invalid-dtype")),
    "edge's dtype": (
        n("Relu", "x", [HALF], [HALF]),
        n("Relu", "h", [HALF], [HALF]),
        warning("type-mismatch"),
    ),
    "edge's shape": (
        n("Relu", "x", [desc(shape=[2, 5])]),
        n("Relu", "x", [desc(shape=[2, -1])]),
        warning("shape-mismatch"),
    ),
    "edge's layout": (
        n("Relu", "image", [NHWC], [NHWC]),
        n("Relu", "image", [desc(shape=[1, 2, 2, 2])], [NCHW]),
        warning("layout-mismatch"),
    ),
    "unknown op": (n("Reluu", "x"), n("Relu", "x"), warning("unknown-op")),
    "constant's size": (const("n", FLOAT, bytes(28)), const("n", FLOAT, bytes(32)), error("tensor-size")),
}


@pytest.mark.parametrize("form", ["g.txt", "g.air"])
@pytest.mark.parametrize("name", TWINS)
def test_a_fault_and_its_twin(rpc, tmp_path, name, form):
    faulty, clean, expected = TWINS[name]
    assert faults(rpc.call("model/check", path=write(around(faulty), tmp_path / form))) == expected
    assert faults(rpc.call("model/check", path=write(around(clean), tmp_path / form))) == []


@pytest.fixture
def check(rpc, tmp_path):
    return lambda graph, form="g.txt": faults(rpc.call("model/check", path=write(graph, tmp_path / form)))


@pytest.mark.parametrize(
    "mark",
    [
        {"fusion_scope": 3},
        {"_datadump_original_op_names": ["conv", "relu"]},
        {"tvm_magic": "RT_DEV_BINARY_MAGIC_ELF"},
        {"fields": {"output_i": [512]}},
    ],
    ids=lambda mark: next(iter(mark)),
)
def test_the_compiler_may_have_taken_inputs_and_attributes(check, mark):
    assert check(around(n("Conv2D", "x", **mark))) == []
    assert check(around(n("Conv2D", "x gone", **mark))) == error("unresolved-input")


def test_all_of_an_om_file_is_compiled(check):
    assert check(around(n("Conv2D", "x")), "g.om") == []
    assert check(around(n("Conv2D", "x")), "g.air") != []
    assert check(around(n("AddN", "x x", [FLOAT], N=2)), "g.om") == error("arity")


def test_a_viewer_dump_is_not_blamed_for_what_it_leaves_out(check, cli, tmp_path):
    assert check(around(n("MirrorPad", "x i", [FLOAT, INT], mode="REFLECT")), "g.pbtxt") == []
    assert check(around(n("TransposeD", "x", perm=[])), "g.pbtxt") == warning("missing-attribute")
    assert check(around(n("Cast", "x")), "g.pbtxt") == error("missing-attribute")
    (tmp_path / "bare.pbtxt").write_text(viewer_text(around(n("Conv2D", "x")), bare=True))
    assert faults(cli.check(tmp_path / "bare.pbtxt")) == warning("arity")


def test_an_impossible_dimension_is_reported_where_it_starts(check):
    bad = desc(shape=[2, -5])
    graph = model(data("x", bad), n("Relu", "x", [bad], [bad]), output("n", [bad]))
    assert check(graph) == [("error", "invalid-shape", "x")]


def test_names_must_differ_within_a_graph(check):
    found = check(model(data("x"), n("Relu", "x"), n("Tanh", "x"), output("n")))
    assert found == error("duplicate-node-name")


def test_a_loop_is_legal_through_next_iteration(check):
    def loop(back):
        merge = n("Merge", "x next", outs=[FLOAT, desc("INT32", [])])
        return model(data("x"), merge, op("next", back, "n"), output("n"))

    assert check(loop("NextIteration")) == []
    assert [code for _, code, _ in check(loop("Relu"))] == ["cycle"]


def test_a_graph_lists_only_nodes_that_it_has(check):
    for side, code in (("input", "unresolved-input"), ("output", "unresolved-output")):
        graph = around(n("Relu", "x"))
        graph.graph[0].input.append("x:0")
        graph.graph[0].output.append("n:0")
        assert check(graph) == []
        getattr(graph.graph[0], side).append("gone:0")
        assert check(graph) == [("error", code, None)]


def test_subgraphs_exist_and_see_only_their_own_nodes(check):
    call = n("PartitionedCall", "x", fields={"subgraph_name": ["body"]})
    assert check(around(call, body=[data("in"), output("in")])) == []
    assert check(around(call)) == error("subgraph-signature")
    assert check(around(call, body=[output("x", name="end")])) == [("error", "unresolved-input", "end")]
    again = op("again", "PartitionedCall", "in", fields={"subgraph_name": ["body"]})
    found = check(around(call, body=[data("in"), again, output("again")]))
    assert found == [("error", "subgraph-signature", "again")]


def test_waste(check):
    graph = model(data("x"), n("Relu", "x"), op("send", "Send", "^x", outs=[]), output("x"))
    assert check(graph) == warning("dead-node")
    for kind, expected in (("Neg", [("info", "constant-node", "n")]), ("Identity", [])):
        assert check(model(op("w", "Const"), n(kind, "w"), output("n"))) == expected


@pytest.mark.parametrize(
    ("left", "right", "result"),
    [
        ("BOOL", "INT8", "int8"),
        ("INT8", "UINT8", "int16"),
        ("INT64", "FLOAT16", "float16"),
        ("FLOAT16", "BF16", "float32"),
        ("DOUBLE", "FLOAT", "float64"),
        ("COMPLEX64", "DOUBLE", "complex128"),
        ("UINT32", "COMPLEX64", "complex64"),
        ("UINT32", "INT32", None),
    ],
)
def test_promotion(rpc, tmp_path, left, right, result):
    a, b = desc(left), desc(right, [4])
    graph = model(data("a", a), data("b", b), n("Mul", "a b", [a, b], [desc("UNDEFINED", [-2])]))
    (found,) = rpc.call("model/node", path=write(graph, tmp_path / "g.air"), name="n")["outputs"]
    assert (found["dtype"], found["shape"]) == (result, [2, 4])


OWN_OPS = """
[[op]]
format = "ge"
name = "Blend"
symbols.T = ["float32", "float16"]
symbols.U = "numbers"
symbols.V = { promote = ["T", "U"] }
symbols.L = { list = "integers" }
inputs = [
  { name = "x", dtype = "T" },
  { name = "scale", dtype = "U" },
  { name = "mask", dtype = "bool", optional = true },
  { name = "tags", dtype = "L", variadic = true, optional = true },
]
outputs = [{ name = "y", dtype = "V", shape = "x" }]
attributes = [{ name = "mode", type = "string", required = true }]
pure = true

[[op]]
format = "ge"
name = "Sigmoid"
inputs = [{ name = "x" }]
outputs = [{ name = "y" }]
"""


def test_users_extend_the_catalogue(check, cli, tmp_path):
    def blend(reads, ins, **attributes):
        return around(n("Blend", reads, ins, [desc("UNDEFINED", [-2])], **attributes))

    clean = blend("h x - i", [HALF, FLOAT, UNSET, INT], mode="a")
    assert check(clean) == warning("unknown-op")
    (tmp_path / "graphlens.toml").write_text(OWN_OPS)
    assert check(clean) == []
    node = cli.json("node", tmp_path / "g.txt", "n")
    assert (node["outputs"][0]["dtype"], node["outputs"][0]["shape"]) == ("float32", [2, 4])
    assert [port["portKind"] for port in node["inputs"]] == ["required", "required", "optional", "dynamic"]
    assert check(blend("h x", [HALF, FLOAT])) == error("missing-attribute")
    assert check(blend("h", [HALF], mode="a")) == error("arity")
    assert check(blend("i x", [INT, FLOAT], mode="a")) == error("type-mismatch")
    assert check(blend("h x - x", [HALF, FLOAT, UNSET, FLOAT], mode="a")) == error("type-mismatch")
    assert check(around(n("Sigmoid", "i", [INT], [INT]))) == []


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"float16"]', '"flaot16"]', "did you mean 'float16'"),
        ('["T", "U"]', '["T", "W"]', "'W' is not an earlier symbol"),
        ('["T", "U"]', '["T"]', "two symbols"),
        ('dtype = "bool"', 'dtype = "L"', "must be variadic"),
        ('dtype = "U" }', "variadic = true }", "after a variadic one"),
    ],
)
def test_a_mistake_in_a_declaration_has_its_line(cli, tmp_path, old, new, cause):
    (tmp_path / "graphlens.toml").write_text(OWN_OPS.replace(old, new))
    outcome = cli.run("check", write(around(n("Relu", "x")), tmp_path / "g.txt"), code=2)
    assert "graphlens.toml:" in outcome.out + outcome.err
    assert cause in outcome.out + outcome.err
