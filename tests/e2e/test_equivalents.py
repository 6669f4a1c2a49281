"""Each rewrite of `fix --target` cures what it is for, and keeps what onnxruntime computes."""

# ruff: noqa: E501 (a case a line)

import functools
import os
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from equivalence import Original, assert_close, parse, run
from limited_targets import fix_for, op_types, rule, target_file
from test_passes_onnx_data import FOLDER, is_parameter, load_case, with_constants

SPELL = "Decompose it into other ops"
IMAGE = "float[n, 2, 5, 6] x"
FILTER = f"{IMAGE}, float[4, 2, 3, 2] w"
LSTM = "float[n, 3, 2] x, float[1, 16, 2] w, float[1, 16, 4] r"
HEADS = "float[n, 4, s, 6] q, float[n, 2, t, 6] k, float[n, 2, t, 3] v"

# By the title of the rewrite: what the target refuses of the last op, the inputs, the nodes, and the opset.
CASES = {
    "State its defaults": [
        ("not alpha.given", IMAGE, "y = LeakyRelu(x)"),
        ("not (alpha.given and gamma.given)", IMAGE, "y = Selu(x)"),
        ("not value.given", IMAGE, "s = Shape(x) y = ConstantOfShape(s)"),
    ],
    "State its axes": [
        ("not perm.given", IMAGE, "y = Transpose(x)"),
        ("not axes.given", IMAGE, "y = ReduceSum(x)"),
        ("not axes.given", "float[1, 3, 1] x", "y = Squeeze(x)", 11),
    ],
    "Leave out its defaults": [("dilations.given", IMAGE, "y = MaxPool<kernel_shape=[2,2], dilations=[1,1]>(x)")],
    "Give it the inputs that it omits": [
        ("not min.given", "float[9] x, float m", 'y = Clip(x, "", m)'),
        ("not max.given", "int32[9] x, int32 m", "y = Clip(x, m)"),
        ("not steps.given", IMAGE, "a = Constant<value_ints=[0,1]>() b = Constant<value_ints=[1,2]>() y = Slice(x, a, b)"),
        ("not B.given", FILTER, "y = Conv(x, w)"),
        ("not B.given", f"{IMAGE}, float[2, 3, 2, 2] w", "y = ConvTranspose<group=2>(x, w)"),
        ("not B.given", f"{IMAGE}, float[5, 6] s", "y = LayerNormalization<axis=2>(x, s)"),
        ("not C.given", "float[n, 3] a, float[4, 3] b", "y = Gemm<transB=1>(a, b)"),
        ("not B.given or not initial_c.given", "float[3, n, 2] x, float[1, 16, 2] w, float[1, 16, 4] r", "y = LSTM<hidden_size=4>(x, w, r)"),
        ("not cond.given", "float[2] x", 'm = Constant<value_int=3>() y = Loop(m, "", x) <body = b (int64 i, bool c, float[2] v) => (bool d, float[2] u) { d = Identity(c) u = Add(v, v) }>'),
    ],
    "Count its axes from the start": [
        ("axis < 0", IMAGE, "y = Flatten<axis=-3>(x)"),
        ("axis < 0", IMAGE, "y = Softmax(x)"),
        ("axes.values != sorted(axes.values)", IMAGE, "a = Constant<value_ints=[-1,1]>() b = Constant<value_ints=[-1,-4]>() y = Unsqueeze(x, b)"),
    ],
    "Store its known inputs as constants": [
        ("not shape.initializer", "float[6] x, float[2, 3] like", "s = Shape(like) y = Reshape(x, s)")
    ],
    "Store its target as a constant": [("not shape.initializer", IMAGE, "s = Shape(x) y = Reshape(x, s)")],
    "Do without allowzero": [
        ("allowzero == 1", IMAGE, "s = Constant<value_ints=[-1,6]>() y = Reshape<allowzero=1>(x, s)")
    ],
    "List an amount for every axis": [
        ("axes.given", IMAGE, 'p = Constant<value_ints=[1,2,3,0]>() a = Constant<value_ints=[-1,1]>() y = Pad(x, p, "", a)'),
        ("axes.given", IMAGE, 's = Constant<value_floats=[2.0,3.0]>() y = Resize<axes=[3,2]>(x, "", s)'),
        ("axes.given", IMAGE, 's = Constant<value_ints=[7,9]>() y = Resize<axes=[3,2]>(x, "", "", s)'),
    ],
    "Leave out its empty inputs": [
        ("scales.given", IMAGE, 'e = Constant<value=float[0]{}>() s = Shape(x) y = Resize(x, "", e, s)')
    ],
    "State the sizes of its parts": [("not split.given", IMAGE, "z, y = Split<axis=2, num_outputs=2>(x)")],
    "Hold its value as a tensor": [("value_float.given", "", "y = Constant<value_float=2.5>()")],
    "Leave out the outputs that nothing reads": [("len(outputs) > 1", IMAGE, "y, i = MaxPool<kernel_shape=[2,2]>(x)")],
    "Name the outputs that it omits": [("not Y.given or not Y_c.given", LSTM, '"", y = LSTM<hidden_size=4>(x, w, r)')],
    "State its window": [("not strides.given", FILTER, "y = Conv(x, w)")],
    "State its pads": [
        ("auto_pad != 'NOTSET'", FILTER, 'y = Conv<auto_pad="SAME_LOWER", strides=[2,3]>(x, w)'),
        ("auto_pad != 'NOTSET'", "float[n, 2, h, v] x, float[4, 2, 3, 2] w", 'y = Conv<auto_pad="SAME_UPPER">(x, w)'),
        ("auto_pad != 'NOTSET'", IMAGE, 'y = AveragePool<auto_pad="SAME_LOWER", kernel_shape=[2,3], strides=[2,2]>(x)'),
        ("auto_pad != 'NOTSET'", f"{IMAGE}, float[2, 3, 3, 4] w", 'y = ConvTranspose<auto_pad="SAME_UPPER", strides=[2,2]>(x, w)'),
        ("output_shape.given", f"{IMAGE}, float[2, 3, 3, 4] w", "y = ConvTranspose<output_shape=[10,11], strides=[2,2]>(x, w)"),
    ],
    "Leave out the options that change nothing": [
        ("ceil_mode == 1", IMAGE, "y = MaxPool<kernel_shape=[3,2], strides=[2,2], ceil_mode=1>(x)")
    ],
    "Pad with a Pad node": [
        ("any(p > 0 for p in pads)", FILTER, "y = Conv<pads=[1,0,2,3]>(x, w)"),
        ("any(p > 0 for p in pads)", IMAGE, "y = MaxPool<kernel_shape=[3,2], pads=[2,1,0,1]>(x)"),
        ("count_include_pad == 1", IMAGE, "y = AveragePool<kernel_shape=[3,2], pads=[2,1,0,1], count_include_pad=1>(x)"),
    ],
    "Give its input four axes": [
        ("X.rank != 4", "float[n, 1, 7] x", "w = Constant<value=float[1,1,2]{1,2}>() y = Conv<pads=[1,0], strides=[2]>(x, w)"),
        ("input.rank != 4", "float[n, 2, 7] x, float[2] s", "y = InstanceNormalization(x, s, s)"),
    ],
    "Take its range with a Slice": [
        ("start != 0", IMAGE, "y = Shape<start=-3, end=-1>(x)"),
        ("start != 0", IMAGE, "y = Shape<start=2>(x)"),
    ],
    "Fold its factors into its inputs": [
        ("alpha != 1 or beta != 1", "float[n, 3] a, float[3, 2] b, float[2] c", "y = Gemm<alpha=0.3, beta=2.0>(a, b, c)"),
        ("alpha != 1 or beta != 1", "float[n, 1] a, float[2] c", "b = Constant<value=float[1,2]{1,2}>() y = Gemm<alpha=0.3, beta=0.0>(a, b, c)"),
    ],
    "Run it forwards on the reversed sequence": [
        ("direction == 'reverse'", LSTM, 'y = LSTM<hidden_size=4, direction="reverse">(x, w, r)')
    ],
    "Make it work on the last axis": [
        ("input.rank == 4", IMAGE, "y = Softmax(x)", 11),
        ("axis == 1", IMAGE, "y = LogSoftmax<axis=1>(x)"),
    ],
    "Make its vectors matrices": [
        ("A.rank == 1", f"{IMAGE}, float[5] v", "y = MatMul(v, x)"),
        ("B.rank == 1", f"{IMAGE}, float[6] v", "y = MatMul(x, v)"),
        ("B.rank == 1", "float[6] v", "y = MatMul(v, v)"),
    ],
    "Crop with a Slice": [("min(pads.values) < 0", IMAGE, "p = Constant<value_ints=[0,0,-1,2,0,0,1,-3]>() y = Pad(x, p)")],
    "Write it as a Reshape": [("True", IMAGE, "y = Flatten<axis=2>(x)"), ("True", IMAGE, "y = Flatten(x)")],
    "Count its indices from the start": [
        ("min(indices.values) < 0", IMAGE, "i = Constant<value_ints=[-1,0]>() y = Gather<axis=2>(x, i)"),
        ("min(indices.values) < 0", IMAGE, "i = Constant<value_int=-2>() y = Gather(x, i)"),
    ],
    "Split a power of 2 off its input": [
        ("input.producer.op == 'Exp' and output.is_output", "float[40] x", "k = Constant<value_float=30.0>() t = Mul(x, k) e = Exp(t) y = Log(e)")
    ],
    "Negate around the opposite reduction": [("True", IMAGE, "a = Constant<value_ints=[1]>() y = ReduceMax(x, a)")],
    "Give its inputs one rank": [("A.rank != B.rank", f"{IMAGE}, float[6] b", "y = Sub(b, x)")],
    "Broadcast its inputs with Expand": [
        ("condition.producer.op != 'Expand'", "bool[n, 1] c, float[1, m] a, float[1, 1] b", "y = Where(c, a, b)")
    ],
    "Run it in int32, between Casts": [
        ("A.dtype == 'int8'", "int8[40] x", "y = Mul(x, x)"),
        ("data.dtype == 'bool'", "bool[n, 4] x", "y = Transpose(x)"),
    ],
    "Run it in float32, between Casts": [
        ("inputs[0].dtype != 'float32'", "int8[9] x", "y = Relu(x)"),
        ("inputs[0].dtype != 'float32'", "uint8[9] x", "w = Cast<to=7>(x) k = Constant<value_int=7>() y = Min(w, k)"),
        ("inputs[0].dtype != 'float32'", "float16[9] x", "y = Tanh(x)"),
    ],
    "Run it in float64, between Casts": [("inputs[0].dtype != 'float64'", "int32[9] x", "y = ArgMax(x)")],
    "Cast its indices to int32": [
        ("indices.dtype == 'int64'", IMAGE, "i = Constant<value_ints=[1,0]>() y = Gather(x, i)")
    ],
    "Cast by way of float32": [
        ("input.dtype != 'float32' and to != 1", "uint8[40] x", "y = Cast<to=7>(x)")
    ],
    SPELL: [
        ("True", "int64[40] x", "y = Cast<to=9>(x)"),
        ("True", "bool[9] c, int64[9] a, int64[1] b", "y = Where(c, a, b)"),
        ("True", "int32[40] a, int32[40] b", "y = Mod(a, b)"),
        ("True", "int32[40] a, int32[40] b", "y = Min(a, b)"),
        ("True", "int32[40] a", "y = Sign(a)"),
        ("True", "float[9] x", "k = Constant<value_float=200.0>() big = Mul(x, k) y = Softplus(big)"),
        ("True", "float[3, 9] x", "k = Constant<value_float=900.0>() big = Mul(x, k) y = ReduceLogSumExp(big)"),
        ("True", f"{IMAGE}, float[6] s", "k = Constant<value_float=300.0>() far = Add(x, k) y = LayerNormalization(far, s)"),
        ("True", f"{IMAGE}, float[6] s", "z, m, y = LayerNormalization(x, s)"),
        ("True", f"{IMAGE}, float[2] s", "y = GroupNormalization<num_groups=2>(x, s, s)"),
        ("True", "float[n, 8, h, w] x", 'y = DepthToSpace<blocksize=2, mode="CRD">(x)'),
        ("True", "float[n, 2, h, w] x", "y = MaxPool<kernel_shape=[2,2], dilations=[2,1], strides=[1,2], pads=[1,0,0,1]>(x)"),
        ("True", "float[n, m] x", "k = Constant<value_int=1>() y = Trilu<upper=0>(x, k)"),
        ("True", "float[n, 2, 3, 4] a, float[4, 2, m] b", 'y = Einsum<equation="bhqd,dhk->kqb">(a, b)'),
        ("True", "float[n, 3] a, float[3, 4] b, float[4] c", 'y = Einsum<equation="...i,ij,j">(a, b, c)'),
        ("True", HEADS, "y = Attention<is_causal=1>(q, k, v)", 23),
        ("True", "float[n, h, s, d] q, float[n, g, t, d] k, bool[s, t] m", "y = Attention(q, k, k, m)", 24),
        ("True", "float[n, s, 8] q, float[n, t, 4] k", "y = Attention<q_num_heads=4, kv_num_heads=2, softcap=0.5>(q, k, k)", 23),
        ("True", "float[n, h, s, d] x, float[n, s, 3] c, float[n, s, 3] e", "y = RotaryEmbedding<interleaved=1>(x, c, e)", 23),
        ("True", f"{IMAGE}, float[5, 6] s", "y = RMSNormalization<axis=2>(x, s)", 23),
        ("True", f"{IMAGE}, float[6] b", "y = com.microsoft.FastGelu(x, b)"),
        ("True", f"{IMAGE}, float[6] b", "y = com.microsoft.BiasGelu(x, b)"),
        ("True", IMAGE, "y = com.microsoft.QuickGelu(x)"),
        ("True", "float[n, 3, 6] x, float[6] a, float[6] b", "y = com.microsoft.SkipLayerNormalization(x, x, a, b, a)"),
        ("True", "float[n, 3, 6] x, float[6] a, float[6] b", 'z, "", "", s = com.microsoft.SkipSimplifiedLayerNormalization(x, x, a, b) y = Add(z, s)'),
        ("True", IMAGE, "y = Mish(x)"),
        ("True", "float[2, 2, 3] t", "s = Constant<value_ints=[2,1,3,4]>() y = AffineGrid(t, s)"),
        ("True", IMAGE, "y = MeanVarianceNormalization(x)"),
        ("True", "float[3, 3] x", "k = Constant<value_int=9223372036854775807>() y = Trilu(x, k)"),
        ("True", "float[3, 1] a, float[n, 2] b", 'y = Einsum<equation="ij,jk->ik">(a, b)'),
        ("True", "float16[9] x", "y = Selu<alpha=0.5>(x)", 11),
    ],
}  # fmt: skip
# Expansions of ONNX's own; and hidden scores, for which onnxruntime gives the lowest float and ONNX says -inf.
LEFT_OUT = re.compile("expanded|qk_matmul_bias_.*causal")
SIZES = {"n": 2, "h": 4, "g": 2, "d": 6, "s": 3, "t": 5}


def one_output_model(inputs, nodes, opset=21):
    text = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]> g ({inputs}) => (float y) {{ {nodes} }}'
    model = parse(text)
    model.graph.output[0].ClearField("type")
    return onnx.shape_inference.infer_shapes(model)


def refused_op(model):
    """The last node's, unless one is of another domain."""
    node = next((node for node in model.graph.node if node.domain), model.graph.node[-1])
    return f"{node.domain}::{node.op_type}".removeprefix("::")


def random_feeds(model):
    """Integers come from their whole range, so that an overflow or a rounding shows."""
    random = np.random.default_rng(0)

    def feed(stated):
        shape = [dim.dim_value or SIZES.get(dim.dim_param, 7) for dim in stated.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(stated.elem_type)
        if dtype.kind in "iu":
            return np.asarray(random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype))
        values = np.asarray(random.uniform(-2, 2, shape))
        return np.asarray(values > 0 if dtype.kind == "b" else values, dtype)

    return {value.name: feed(value.type.tensor_type) for value in model.graph.input}


@pytest.mark.parametrize(
    ("title", "case"),
    [
        pytest.param(title, case, id=f"{title}-{i}")
        for title, cases in CASES.items()
        for i, case in enumerate(cases)
    ],
)
def test_rewrite(rpc, save, tmp_path, title, case):
    model = one_output_model(*case[1:])
    path = save(model)
    result = fix_for(rpc, path, target_file(tmp_path, rule(refused_op(model), case[0])))
    assert title in [fix["title"] for fix in result["applied"]], result
    assert (result["uncured"], result["errors"]) == ([], 0)
    Original(path, random_feeds(model)).assert_same_meaning(result["output"])


def fixed_run(rpc, save, limit, inputs, nodes, **feeds):
    """The output of the model once it is rewritten, and the original's."""
    path = save(one_output_model(inputs, nodes))
    result = fix_for(rpc, path, limit if limit.startswith("mindspore") else target_file(path.parent, limit))
    assert result["applied"]
    assert result["uncured"] == []
    return run(result["output"], feeds)["y"], run(path, feeds)["y"]


@pytest.mark.parametrize(
    ("op", "nodes", "values"),
    [
        ("Softplus", "y = Softplus(x)", np.float32([-80, -20, -17, 0, 200, np.inf, -np.inf])),
        ("Clip", "k = Constant<value_float=1.0>() y = Clip(x, k)", np.float32([np.inf, -np.inf, 3])),
    ],
)
def test_extreme_values_keep_their_digits(rpc, save, op, nodes, values):
    fixed, original = fixed_run(rpc, save, rule(op, "True"), "float[n] x", nodes, x=values)
    np.testing.assert_allclose(fixed, original, rtol=1e-5)


def test_a_variance_beside_a_large_mean(rpc, save):
    """onnxruntime's own result has only two digits here, so the judge is NumPy."""
    x = np.random.default_rng(0).uniform(299, 301, (2, 1, 4, 4)).astype(np.float32)
    op = "MeanVarianceNormalization"
    fixed, _ = fixed_run(rpc, save, rule(op, "True"), "float[2, 1, 4, 4] x", f"y = {op}(x)", x=x)
    np.testing.assert_allclose(fixed, (x - x.mean(dtype=float)) / x.std(dtype=float), atol=1e-3)


def test_the_buckets_of_t5(rpc, save, tmp_path):
    nodes = """k = Constant<value_float=8.0>() span = Constant<value_float=2.7725887>()
        ratio = Div(x, k) l = Log(ratio) part = Div(l, span) scaled = Mul(part, k) y = Floor(scaled)"""
    x = np.float32([*range(5000), -1, np.inf, np.nan, 1e-30, 3e38])
    np.testing.assert_array_equal(*fixed_run(rpc, save, "mindspore-lite", "float[n] x", nodes, x=x))
    # A Log in float64 would escape the rule, but MindSpore Lite computes that in float32.
    assert "Cast" not in op_types(tmp_path / "fixed.onnx")


def test_casts_are_kept_apart(rpc, save, tmp_path):
    nodes = "whole = Cast<to=7>(x) y = Cast<to=1>(whole)"
    fixed, _ = fixed_run(rpc, save, "mindspore-lite", "float[2] x", nodes, x=np.float32([1.5, -2.5]))
    assert fixed.tolist() == [1, -2]
    assert op_types(tmp_path / "fixed.onnx") == ["Cast", "Add", "Cast"]


def test_pads_on_which_runtimes_differ_are_not_stated(rpc, save, tmp_path):
    conv = 'y = Conv<auto_pad="SAME_UPPER", strides=[4]>(x, w)'
    path = save(one_output_model("float[1, 1, 8] x, float[1, 1, 1] w", conv))
    result = fix_for(rpc, path, target_file(tmp_path, rule("Conv", "auto_pad != 'NOTSET'")))
    assert result["applied"] == []
    assert "runtimes differ" in result["uncured"][0]["reasons"][0]


def test_time_first(rpc, save, tmp_path):
    """onnxruntime has no layout 1, so the judge is the same LSTM on arrays that NumPy has transposed."""
    inputs = "float[3, 3, 2] x, float[2, 16, 2] w, float[2, 16, 4] r, float[{}, 4] h"

    def lstm(layout, states):
        node = (
            f'y, last = LSTM<hidden_size=4, direction="bidirectional", layout={layout}>(x, w, r, "", "", h)'
        )
        model = one_output_model(inputs.format(states), node)
        model.graph.output.extend(model.graph.value_info)
        return model

    model = lstm(1, "3, 2")
    result = fix_for(rpc, save(model), target_file(tmp_path, rule("LSTM", "layout == 1")))
    assert [fix["title"] for fix in result["applied"]] == ["Put time first"]
    feeds = random_feeds(model)
    turned = feeds | {name: feeds[name].swapaxes(0, 1).copy() for name in "xh"}
    plain = run(save(lstm(0, "2, 3"), "plain.onnx"), turned)
    expected = {"y": plain["y"].transpose(2, 0, 1, 3), "last": plain["last"].swapaxes(0, 1)}
    assert_close(run(result["output"], feeds), expected, "output")


def limits_of(node):
    """Conditions that refuse this node, each for another reason."""
    yield "True"
    yield " or ".join(["False", *(f"{attribute.name}.given" for attribute in node.attribute)])
    yield "inputs[0].dtype not in ['float32', 'int64']"


def test_onnx_one_node_tests(rpc, save, tmp_path):
    """GRAPHLENS_EVERY_CASE=1 tries all of them."""
    step = 1 if os.environ.get("GRAPHLENS_EVERY_CASE") else 23
    folders = [folder for folder in sorted(FOLDER.iterdir()) if not LEFT_OUT.search(folder.name)][::step]
    target_with = functools.cache(lambda limit: target_file(tmp_path, limit, name=f"limit{abs(hash(limit))}"))
    rewritten, failures = set(), []
    for folder, case in ((folder, case) for folder in folders if (case := load_case(folder))):
        frozen = with_constants(case, save, is_parameter)
        node = onnx.load(frozen.path).graph.node[0]
        own = [target_with(rule(node.op_type, when)) for when in limits_of(node) if not node.domain]
        for target in [*own, "onnxruntime@1.15", "mindspore-lite@2.0"]:
            result = fix_for(rpc, frozen.path, target)
            written = (folder.name, hash(Path(result["output"]).read_bytes()))
            if not result["applied"] or written in rewritten:
                continue
            rewritten.add(written)
            try:
                frozen.assert_same_meaning(result["output"])
            except Exception as error:
                # Another target may have a kernel that this onnxruntime lacks, as it does many for float64.
                is_absent = "NOT_IMPLEMENTED" in str(error) or "not support double" in str(error)
                if not (is_absent and (target not in own or "float64" in str(result["applied"]))):
                    titles = [fix["title"] for fix in result["applied"]]
                    failures.append(f"{folder.name}, {titles}: {' '.join(str(error).split())[:200]}")
    assert not failures, "\n".join(failures)
    assert len(rewritten) * step > 1000
