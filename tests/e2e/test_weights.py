import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

LOWEST = np.finfo(np.float32).min


def model_with(tensor, op="Add"):
    value = helper.make_tensor_value_info
    inputs = [value("x", tensor.data_type, ["n"] * len(tensor.dims))] if op != "Identity" else []
    node = helper.make_node(op, [*(x.name for x in inputs), "w"], ["y"])
    output = value("y", tensor.data_type, [None] * len(tensor.dims))
    graph = helper.make_graph([node], "g", inputs, [output], [tensor])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def weight(values, dtype=np.float32):
    return numpy_helper.from_array(np.asarray(values, dtype), "w")


def findings(cli, path):
    return [d for d in cli.check(path, "--weights")["diagnostics"] if d["code"] == "non-finite-weight"]


@pytest.mark.parametrize(
    "element_type",
    [
        "FLOAT",
        "DOUBLE",
        "FLOAT16",
        "BFLOAT16",
        "FLOAT8E4M3FN",
        "FLOAT8E4M3FNUZ",
        "FLOAT8E5M2",
        "FLOAT8E5M2FNUZ",
    ],
)
def test_nans_are_counted_and_placed_in_every_dtype(cli, save, element_type):
    dtype = helper.tensor_dtype_to_np_dtype(TensorProto.DataType.Value(element_type))
    values = np.ones((1201, 1001), dtype)
    assert findings(cli, save(model_with(weight(values, dtype), "Identity"))) == []
    values[1100, 7] = values[1200, 1000] = np.nan
    (found,) = findings(cli, save(model_with(weight(values, dtype), "Identity")))
    assert (found["severity"], found["value"]) == ("error", "w")
    assert "2 NaNs (first at [1100, 7])" in found["message"]


@pytest.mark.parametrize(
    ("values", "op", "severity"),
    [
        ([1, np.nan], "Add", "error"),
        ([[1, np.inf], [2, 3]], "MatMul", "error"),
        (np.nan, "Add", "warning"),
        ([-np.inf, 0.5, np.inf], "Max", "warning"),
        ([1, 65520], "Mul", "warning"),
        (1e6, "Mul", "warning"),
        ([[0, -np.inf], [0, 0]], "Add", "info"),
        ([[0, LOWEST], [0, 0]], "Add", "info"),
        (-1e9, "Mul", "info"),
        (np.inf, "Min", "info"),
        ([1, 65519.9, -65504], "Mul", None),
        ([], "Identity", None),
    ],
)
def test_only_what_cannot_be_meant_is_an_error(cli, save, values, op, severity):
    found = findings(cli, save(model_with(weight(values), op)))
    assert [d["severity"] for d in found] == ([severity] if severity else [])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_overflow_is_what_numpy_rounds_to_infinity(cli, save, dtype):
    values = np.random.default_rng(0).uniform(-65530, 65530, 100_000).astype(dtype)
    with np.errstate(over="ignore"):
        (places,) = np.nonzero(np.isinf(values.astype(np.float16)))
    (found,) = findings(cli, save(model_with(weight(values, dtype))))
    assert f"has {len(places)} values that overflow float16" in found["message"]
    assert f"at [{places[0]}]" in found["message"]


def test_an_unknown_op_may_want_infinity(cli, save):
    model = model_with(weight([0.5, np.inf]), "Bucketize")
    model.graph.node[0].domain = "com.acme"
    assert [d["severity"] for d in findings(cli, save(model))] == ["warning"]


def test_weights_are_read_only_when_asked_for(cli, save, tmp_path):
    path = save(model_with(weight([1, np.nan])))
    cli.run("check", path, code=0)
    cli.run("check", path, "--weights", code=1)
    (tmp_path / "graphlens.toml").write_text("weights = true")
    cli.run("check", path, code=1)


@pytest.mark.parametrize("element_type", [TensorProto.FLOAT, TensorProto.FLOAT16])
def test_data_in_typed_fields(cli, save, element_type):
    tensor = helper.make_tensor("w", element_type, [5000], [1.0] * 4999 + [np.nan])
    (found,) = findings(cli, save(model_with(tensor)))
    assert "1 NaN (at [4999])" in found["message"]


def test_constants_and_subgraphs(cli, save):
    path = save("""
        <ir_version: 8, opset_import: ["": 17]>
        g (bool c) => (float[2] y) {
          y = If(c) <
            then_branch = t () => (float[2] a) { [listed] a = Constant<value_floats = [1e9, 1.0]>() },
            else_branch = e () => (float[2] b) <float[2] w = {1.0, 1e9}> {
              [whole] k = Constant<value = float[2] {2.0, 1e9}>()
              b = Add(w, k)
            }>
        }""")
    places = {(d["node"], d["value"]) for d in findings(cli, path)}
    assert places == {("listed", "a"), ("whole", "k"), (None, "w")}


def test_external_data_is_read_afresh(cli, tmp_path):
    path, data = tmp_path / "model.onnx", tmp_path / "weights.bin"
    values = np.ones(4096, np.float32)
    onnx.save(model_with(weight(values)), path, save_as_external_data=True, location=data.name)
    assert findings(cli, path) == []
    values[9] = np.nan
    values.tofile(data)
    assert "at [9]" in findings(cli, path)[0]["message"]
    data.unlink()
    assert [d["code"] for d in cli.check(path, "--weights")["diagnostics"]] == ["external-data"]
