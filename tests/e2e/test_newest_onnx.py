"""The newest release of ONNX, which is ahead of libonnx and of the tests' own onnx."""

import json
import subprocess

import onnx
import pytest
from harness import ROOT, memory_bound
from onnx import AttributeProto, TensorProto, helper, numpy_helper
from samples import errors

UNKNOWN = ("unknown-op", "opset-mismatch", "ir-version")
EXTREMES = (0, -1, 2**31, 2**62)


def newest_onnx(*args):
    subprocess.run([ROOT / "dev", "newest-onnx", *args], cwd=ROOT, check=True)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("newest-onnx")
    newest_onnx("tests/e2e/newest_onnx_cases.py", folder)
    return folder


@pytest.fixture
def text(tmp_path):
    def write(signature, body, opset=29):
        path = tmp_path / "model.onnxtxt"
        path.write_text(f'<ir_version: 14, opset_import: ["": {opset}]>\ng {signature} {{\n{body}\n}}\n')
        return path

    return write


def test_the_catalogue_is_current(tmp_path):
    newest_onnx("tools/generate_onnx_ops.py", tmp_path)
    written = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert len(written) == 2
    assert written == {name: (ROOT / "frontends/onnx/ops" / name).read_text() for name in written}


def test_its_test_models_are_known_and_valid_and_get_their_shapes(cases, rpc):
    wrong, known, total = [], 0, 0
    for name, expected in json.loads((cases / "outputs.json").read_text()).items():
        found = rpc.call("model/check", path=cases / f"{name}.onnx")["diagnostics"]
        wrong += [
            f"{name}: {each['message']}"
            for each in found
            if each["severity"] == "error" or each["code"] in UNKNOWN
        ]
        for value in rpc.call("model/info", path=cases / f"{name}.bare.onnx")["outputs"]:
            if value["name"] not in expected:
                continue
            dtype, shape = expected[value["name"]]
            ours = value["shape"] if value["shape"] is not None else [None] * len(shape)
            total += 1
            known += value["shape"] == shape and value["dtype"] == dtype
            fits = len(ours) == len(shape) and all(a in (None, b) for a, b in zip(ours, shape, strict=True))
            if not fits or value["dtype"] not in (None, dtype):
                wrong.append(f"{name}: inferred {value['dtype']}{ours}, expected {dtype}{shape}")
    assert not wrong, "\n".join(wrong)
    assert total > 2000
    assert known > 0.9 * total


@pytest.mark.parametrize(
    ("inputs", "node", "shape"),
    [
        ("float[n, 8] a", "Expm1(a)", ["n", 8]),
        ("float[n, 8] a, float[n, 8] b", "SwiGLU(a, b)", ["n", 8]),
        ("float[n, s, 8] a, float[4, 8] b", "Gemm<transB = 1>(a, b)", ["n", "s", 4]),
        ("float[n, 8] a, float[4, 8, 6] b, int64[n, 2] c", "GroupedMatMul(a, b, c)", ["n", 2, 6]),
        ("uint8[n, 10] a", "Pack<bits = 3>(a)", ["n", 4]),
        (
            "float[n, s, 32] a, float[n, t, 16] b",
            "Attention<q_num_heads = 4, kv_num_heads = 2>(a, b, b)",
            ["n", "s", 32],
        ),
        ("float[n, 2, 3] a, int64[4] b", "AffineGrid(a, b)", [None, None, None, 2]),
    ],
)
def test_new_ops_pass_symbols_on(rpc, text, inputs, node, shape):
    path = text(f"({inputs}) => (float[] y)", f"t = {node}\ny = Cast<to = 1>(t)")
    assert errors(rpc.call("model/check", path=path)) == []
    assert rpc.call("model/node", path=path, name="t")["outputs"][0]["shape"] == shape


@pytest.mark.parametrize(
    ("inputs", "node", "opset", "code", "words"),
    [
        ("float[2] a", "Expm1(a)", 28, "opset-mismatch", "exists only from opset 29"),
        ("float[2, 8] a, float[1, 8] b", "GeGLU(a, b)", 29, "shape-mismatch", "one shape"),
        ("float[2, 3, 8] a, float[8, 4] b", "Gemm(a, b)", 28, "shape-mismatch", "rank"),
        ("float[2, 3, 8] a, float[7, 4] b", "Gemm(a, b)", 29, "shape-mismatch", "inner size"),
        (
            "float[2] a, int64[2] b",
            'ScatterElements<reduction = "mean">(a, b, a)',
            28,
            "invalid-attribute",
            "mean",
        ),
        ("float6e2m3[2] a", "Cast<to = 1>(a)", 27, "type-mismatch", "float6_e2m3fn"),
        ("uint8[8] a", "Pack<radix = 1, group_size = 9999999999>(a)", 29, "invalid-attribute", "at least 2"),
        (
            "float[2, 4, 72] a",
            "Attention<q_num_heads = 9, kv_num_heads = 0>(a, a, a)",
            23,
            "invalid-attribute",
            "positive",
        ),
        (
            "float[2, 4, 72] a",
            "Attention<q_num_heads = 7, kv_num_heads = 7>(a, a, a)",
            23,
            "shape-mismatch",
            "not a multiple of 7",
        ),
        ("float[2, 2, 3] a, int64[10000000000] b", "AffineGrid(a, b)", 20, "shape-mismatch", "4 or 5"),
    ],
)
def test_faults_of_new_ops(rpc, text, inputs, node, opset, code, words):
    result = rpc.call(
        "model/check", path=text(f"({inputs}) => (float[] y)", f"t = {node}\ny = Cast<to = 1>(t)", opset)
    )
    (found,) = [each for each in result["diagnostics"] if each["severity"] == "error"]
    assert found["code"] == code
    assert words in found["message"]


def variants(node, inputs, constants):
    """Changes one attribute, size, rank or constant at a time in place, and yields after each change."""

    def each_change(message, changes):
        before = message.SerializeToString()
        for change in changes:
            change(message)
            yield
            message.ParseFromString(before)

    def fill(field, number):
        field[:] = [number] * len(field)

    for attribute in node.attribute:
        changes = {
            AttributeProto.INT: [lambda a, n=n: setattr(a, "i", n) for n in EXTREMES],
            AttributeProto.INTS: [lambda a, n=n: fill(a.ints, n) for n in EXTREMES]
            + [lambda a: a.ClearField("ints")],
            AttributeProto.TENSOR: [lambda a: a.t.ClearField("dims")],
        }
        yield from each_change(attribute, changes.get(attribute.type, []))
    for tensor in (value.type.tensor_type for value in inputs if value.type.HasField("tensor_type")):
        changes = [
            lambda t: t.shape.ClearField("dim"),
            lambda t: t.ClearField("shape"),
            lambda t: t.shape.dim.add(),
        ]
        changes += [
            lambda t, axis=axis, n=n: setattr(t.shape.dim[axis], "dim_value", n)
            for axis in range(len(tensor.shape.dim))
            for n in (0, 2**31)
        ]
        yield from each_change(tensor, changes)
    for tensor in constants:
        changes = [
            lambda t, n=n: t.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(t) * 0 + n, t.name))
            for n in EXTREMES
        ]
        yield from each_change(tensor, changes)


def add_variants(source, graph):
    (node,) = source.node
    constants = [tensor for tensor in source.initializer if tensor.data_type == TensorProto.INT64]
    for with_constants in {False, bool(constants)}:
        used = constants if with_constants else []
        inputs = [value for value in source.input if all(value.name != tensor.name for tensor in used)]
        for _ in variants(node, inputs, used):
            prefix = f"{len(graph.node)}_"
            graph.node.append(node)
            for names in (graph.node[-1].input, graph.node[-1].output):
                names[:] = [name and prefix + name for name in names]
            for added, named in ((graph.input, inputs), (graph.initializer, used)):
                for value in named:
                    added.append(value)
                    added[-1].name = prefix + value.name


def test_extreme_attributes_and_sizes_cost_neither_the_daemon_nor_memory(cases, new_daemon, tmp_path):
    """One test model for each op and set of attributes, in all its variants, as one graph."""
    sources = {}
    for path in sorted(cases.glob("*.bare.onnx")):
        graph = onnx.load(path).graph
        if len(graph.node) == 1:
            sources.setdefault(
                (graph.node[0].op_type, *(each.name for each in graph.node[0].attribute)), graph
            )
    model = helper.make_model(onnx.GraphProto(name="g"))
    for source in sources.values():
        add_variants(source, model.graph)
    assert len(model.graph.node) > 5000

    rpc = new_daemon().connect()
    for opset, ml_opset in [(6, 1), (10, 2), (17, 3), (21, 4), (29, 5)]:
        versions = {"": opset, "ai.onnx.ml": ml_opset, "ai.onnx.preview.training": 1, "ai.onnx.preview": 1}
        del model.opset_import[:]
        model.opset_import.extend(helper.make_opsetid(*item) for item in versions.items())
        onnx.save(model, tmp_path / "model.onnx")
        assert rpc.call("model/check", path=tmp_path / "model.onnx", limit=1)["codes"]["shape-mismatch"] > 100
    assert rpc.call("daemon/status")["memory"]["peak"] < memory_bound(400)


@pytest.mark.parametrize("repeats", [1, 300])
def test_six_bit_elements_are_packed(cli, tmp_path, repeats):
    """In a typed field they stand one to a number; the larger tensor is not read with the model."""
    weight = TensorProto(
        name="w", data_type=27, dims=[4 * repeats + 1], int32_data=[1, 2, 3, 63] * repeats + [5]
    )
    output = helper.make_tensor_value_info("y", TensorProto.FLOAT, weight.dims)
    graph = helper.make_graph([helper.make_node("Cast", ["w"], ["y"], to=1)], "g", [], [output], [weight])
    path = tmp_path / "model.onnx"
    onnx.save(helper.make_model(graph, ir_version=14, opset_imports=[helper.make_opsetid("", 29)]), path)
    assert errors(cli.json("check", path)["models"][0]) == []
    cli.run("apply", path, "sort", "--external-data", "always", "-o", tmp_path / "out.onnx", code=0)
    (written,) = onnx.load(tmp_path / "out.onnx").graph.initializer
    assert written.raw_data == b"\x81\x30\xfc" * repeats + b"\x05" or written == weight


def test_text_with_the_newest_types_is_written_and_read_again(cli, text, tmp_path):
    inputs = "float6e3m2[3] x, opaque(com.acme, Table) t, opaque() u"
    signature = f"({inputs}) => (float[3] y) <float6e2m3[3] w = {{1, 2, 63}}>"
    source = text(signature, "a = Cast<to = 1>(x)\nb = Cast<to = 1>(w)\ny = GeGLU(a, b)")
    for name in ("first.onnx", "second.onnxtxt", "third.textproto", "fourth.onnx"):
        cli.run("apply", source, "sort", "-o", tmp_path / name, code=0)
        source = tmp_path / name
    graph = onnx.load(source).graph
    assert graph.input[0].type.tensor_type.elem_type == 28
    assert graph.input[1].type.opaque_type == onnx.TypeProto.Opaque(domain="com.acme", name="Table")
    assert (graph.initializer[0].data_type, graph.initializer[0].int32_data) == (27, [1, 2, 63])
