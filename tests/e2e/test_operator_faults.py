"""Each fault of an op, beside a twin without it. «bad|good» marks where the two differ.

ONNX's checker and onnxruntime judge the table itself:
one of them must refuse the fault, and the twin must run.
"""

import re

import numpy as np
import onnx
import onnxruntime
import pytest

SHAPE, TYPE, ATTRIBUTE, QUANTIZATION = "shape-mismatch", "type-mismatch", "invalid-attribute", "quantization"
SIGNATURE, INVALID_SHAPE = "subgraph-signature", "invalid-shape"
IMAGE = "float[1,4,8,8] x"
STATISTICS = "float[4] s, float[4] b, float[4] m"
BRANCH = "g () => (float[2] r) { r = Relu(x) }"
LOOP = "Loop(n, c, x) <body = g (int64 i, bool go, "

# Code, inputs and initializers, the node at fault, and the opset if it is not 21.
FAULTS = [
    ("unknown-op", "float[2] x", "«Rleu|Relu»(x)"),
    ("opset-mismatch", "float[2] x", "«Gelu|Relu»(x)", 17),
    ("opset-mismatch", f"{IMAGE}, float[4] s = {{1,1,2,2}}", '«Upsample(x, s)|Resize(x, "", s)»', 13),
    ("arity", "float[2] x", "Add(x«|, x»)"),
    ("arity", "float[2] x", "Relu(x«, x|»)"),
    ("arity", "float[2] x", 'Add(«""|x», x)'),
    ("arity", f"{IMAGE}, float[4] s = {{1,1,2,2}}, int64[4] z = {{1,4,2,2}}", 'Resize(x, "", s«, z|»)'),
    ("missing-attribute", "float[2] x", "Concat«|<axis=0>»(x, x)"),
    ("missing-attribute", IMAGE, "MaxPool«|<kernel_shape=[2,2]>»(x)"),
    (ATTRIBUTE, "float[2] x", "Concat<«axsi|axis»=0>(x, x)"),
    (ATTRIBUTE, "float[2] x", "LeakyRelu<alpha=«[0.1]|0.1»>(x)"),
    (ATTRIBUTE, "float[2,3] x", "ReduceMean«<axes=[1]>|»(x)"),
    (ATTRIBUTE, "float[2,3] x", "Softmax<axis=«2|1»>(x)"),
    (ATTRIBUTE, "float[2,3] x", "Concat<axis=«-3|-2»>(x, x)"),
    (ATTRIBUTE, "float[2,3] x", "ArgMax<axis=«2|1»>(x)"),
    (ATTRIBUTE, "float[2,3] x", "Flatten<axis=«3|2»>(x)"),
    (ATTRIBUTE, "float[2,3] x", "Transpose<perm=[1,«1|0»]>(x)"),
    (ATTRIBUTE, "float[2,3] x", "Transpose<perm=[1,0«,2|»]>(x)"),
    (ATTRIBUTE, "float[2,3] x", "Mod<fmod=«0|1»>(x, x)"),
    (ATTRIBUTE, "float[2,3] x", 'Einsum<equation="ij->«k|j»">(x)'),
    (ATTRIBUTE, "float[2] x, int64[2] p = {1,1}", 'Pad<mode="«mirror|reflect»">(x, p)'),
    (ATTRIBUTE, f"{IMAGE}, float[2,4,3,3] w", "Conv<strides=[1«|,1»]>(x, w)"),
    (ATTRIBUTE, f"{IMAGE}, float[2,4,3,3] w", "Conv<pads=[1,1«|,1,1»]>(x, w)"),
    (ATTRIBUTE, IMAGE, "AveragePool<kernel_shape=[2«|,2»]>(x)"),
    (ATTRIBUTE, f"{IMAGE}, float[4] s = {{1,1,2,2}}", 'Resize<mode="«bilinear|linear»">(x, "", s)'),
    ("invalid-dtype", "float[2] x", "Cast<to=«99|7»>(x)"),
    (TYPE, "float[2] x, «int64|float»[2] w", "Add(x, w)"),
    (TYPE, "«int64|float»[2] x", "Sqrt(x)"),
    (TYPE, "float[2] x, «int32|int64»[1] s = {2}", "Reshape(x, s)"),
    (TYPE, "float[2] x, «float|bool»[2] c", "Where(c, x, x)"),
    (TYPE, "float[2] x, «double|float»[2] w", "Concat<axis=0>(x, x, w)"),
    (SHAPE, "float[2,3] x, float[«2|3»] w", "Mul(x, w)"),
    (SHAPE, "bool[3] c, float[1] x, float[«2|3»] w", "Where(c, x, w)"),
    (SHAPE, "float[2,3] x, float[«4,3|3,4»] w", "MatMul(x, w)"),
    (SHAPE, "float[2,2,3] x, float[«3|2»,3,4] w", "MatMul(x, w)"),
    (SHAPE, "float[2,3] x, float[4,3] w", "Gemm«|<transB=1>»(x, w)"),
    (SHAPE, "float[2,3] x, float[3,4] w, float[«3|4»] b", "Gemm(x, w, b)"),
    (SHAPE, "float[«1,|»2,3] x, float[3,4] w", "Gemm(x, w)"),
    (SHAPE, "float[2,3] x, float[«4|3»,5] w", 'Einsum<equation="ij,jk->ik">(x, w)'),
    (SHAPE, "float[«1|3»,3] x", 'Einsum<equation="ii->i">(x)'),
    (SHAPE, f"{IMAGE}, float[2,«3|4»,3,3] w", "Conv(x, w)"),
    (SHAPE, f"{IMAGE}, float[2,«4|2»,3,3] w", "Conv<group=2>(x, w)"),
    (SHAPE, f"{IMAGE}, float[«3|4»,2,3,3] w", "Conv<group=2>(x, w)"),
    (SHAPE, f"{IMAGE}, float[2,4,3,3] w, float[«4|2»] b", "Conv(x, w, b)"),
    (SHAPE, f"{IMAGE}, float[2,4,3,3] w", "Conv<kernel_shape=[«5,5|3,3»]>(x, w)"),
    (SHAPE, f"{IMAGE}, float[2,4,3«|,3»] w", "Conv(x, w)"),
    (SHAPE, f"{IMAGE}, float[2,4,«11|7»,3] w", "Conv(x, w)"),
    (SHAPE, f"{IMAGE}, float[«2,4|4,2»,3,3] w", "ConvTranspose(x, w)"),
    (SHAPE, f"{IMAGE}, {STATISTICS}, float[«3|4»] v", "BatchNormalization(x, s, b, m, v)"),
    (SHAPE, f"{IMAGE}, float[«8|4»] s, float[4] b", "InstanceNormalization(x, s, b)"),
    (SHAPE, f"{IMAGE}, float[«4|8»] s", "LayerNormalization(x, s)"),
    (SHAPE, f"{IMAGE}, float[4] s", "GroupNormalization<num_groups=«3|2»>(x, s, s)"),
    (SHAPE, f"{IMAGE}, float[«4|4,1,1»] s", "PRelu(x, s)"),
    (SHAPE, IMAGE, "DepthToSpace<blocksize=«3|2»>(x)"),
    (SHAPE, IMAGE, "SpaceToDepth<blocksize=«3|2»>(x)"),
    (SHAPE, f"{IMAGE}, float[«2|4»] s = {{«|1,1,»2,2}}", 'Resize(x, "", s)'),
    (SHAPE, f"{IMAGE}, float[1,5,5,«3|2»] g", "GridSample(x, g)"),
    (SHAPE, "float[2,6] x, int64[2] s = {«5|4»,3}", "Reshape(x, s)"),
    (SHAPE, "float[2,6] x, int64[2] s = {«5|4»,-1}", "Reshape(x, s)"),
    (SHAPE, "float[n,6] x, int64[3] s = {0,«4|3»,2}", "Reshape(x, s)"),
    (SHAPE, "float[6] x, int64[2] s = {6,«0|1»}", "Reshape(x, s)"),
    (INVALID_SHAPE, "float[2,6] x, int64[2] s = {«-1|2»,-1}", "Reshape(x, s)"),
    (INVALID_SHAPE, "float[2,6] x, int64[2] s = {«-2|2»,6}", "Reshape(x, s)"),
    (INVALID_SHAPE, "int64[2] s = {«-1|1»,2}", "ConstantOfShape(s)"),
    (INVALID_SHAPE, "int64 a = {0}, int64 b = {4}, int64 d = {«0|1»}", "Range(a, b, d)"),
    (INVALID_SHAPE, "float[4] x, int64[1] z = {0}, int64[1] d = {«0|1»}", "Slice(x, z, z, z, d)"),
    (SHAPE, "float[4] x, int64[1] z = {0}, int64[1] a = {«1|0»}", "Slice(x, z, z, a)"),
    (SHAPE, "float[1,3] x, int64[1] a = {«1|0»}", "Squeeze(x, a)"),
    (SHAPE, "float[3] x, int64[1] a = {«2|1»}", "Unsqueeze(x, a)"),
    (SHAPE, "float[3] x, int64[1] a = {«1|0»}", "ReduceSum(x, a)"),
    (SHAPE, "float[2,3] x, int64[2] s = {2,«4|3»}", "Expand(x, s)"),
    (SHAPE, "float[2,3] x, int64[«1|2»] r = {2«|,2»}", "Tile(x, r)"),
    (SHAPE, "float[2,3] x, float[«3|2»,3] w", "Concat<axis=1>(x, w)"),
    (SHAPE, "float[2,3] x, float[«|1,»3] w", "Concat<axis=0>(x, w)"),
    (SHAPE, "float[2,3] x, int64[«2|4»] p = {1,1«|,1,1»}", "Pad(x, p)"),
    (SHAPE, "float[5,3] x, int64[2] i = {0,«5|-5»}", "Gather(x, i)"),
    (SHAPE, "float[2,3] x, int64[1,1] i = {«3|2»}", "GatherElements<axis=1>(x, i)"),
    (SHAPE, "float[2,3] x, int64[1,2] i = {1,«3|2»}", "GatherND(x, i)"),
    (SHAPE, "float[2,3] x, int64[1,1] i = {1}, float[1,«2|3»] u", "ScatterND(x, i, u)"),
    (SHAPE, "float[2,3] x, int64[1,2] i = {0,1}, float[1,«3|2»] u", "ScatterElements(x, i, u)"),
    (SHAPE, "float[3] x, int64[1] k = {«4|3»}", "y, i = TopK(x, k)"),
    (SHAPE, "float[5] x, int64[2] s = {2,«2|3»}", "y, z = Split(x, s)"),
    (SHAPE, "float[5] x, int64[«3|2»] s = {2,«2,1|3»}", "y, z = Split(x, s)"),
    (SHAPE, "float[«5|6»] x", "y, z = Split(x)", 13),
    (SHAPE, "float[3] x, float«[3]|» low", "Clip(x, low)"),
    (SHAPE, "float[«|3,»3] x", "Trilu(x)"),
    (SHAPE, "float[2,1,«4|3»] x, float[1,8,3] w, float[1,8,2] r", "LSTM<hidden_size=2>(x, w, r)"),
    (SHAPE, "float[2,1,3] x, float[1,«8|6»,3] w, float[1,6,2] r", "GRU<hidden_size=2>(x, w, r)"),
    (SHAPE, "float[«|2,»2] x", "Det(x)"),
    (QUANTIZATION, "int8[2,3] x, float[2] s", "DequantizeLinear<axis=«1|0»>(x, s)"),
    (QUANTIZATION, "int8[2,3] x, float[2] s", "DequantizeLinear<axis=«2|0»>(x, s)"),
    (QUANTIZATION, "int8[2,3] x, float[3] s, int8[«2|3»] z", "DequantizeLinear(x, s, z)"),
    (QUANTIZATION, "int8[2,3] x, float s, «uint8|int8» z", "DequantizeLinear(x, s, z)"),
    (QUANTIZATION, "int8[2,8] x, float[2,«3|2»] s", "DequantizeLinear<block_size=4>(x, s)"),
    (QUANTIZATION, "float[2,3] x, float s, «int32|int8» z", "QuantizeLinear(x, s, z)"),
    (QUANTIZATION, "float[2,3] x, float s, int8 z", "QuantizeLinear<output_dtype=«2|3»>(x, s, z)"),
    (QUANTIZATION, "uint8[1,1,2,2] x, uint8[3,1,1,1] w, float s, uint8 z, float[«2|3»] t",
     "QLinearConv(x, s, z, w, t, z, s, z)"),
    (SHAPE, "bool[«2|1»] c, float[2] x", f"If(c) <then_branch = {BRANCH}, else_branch = {BRANCH}>"),
    (SHAPE, "float[4] x, int64«|[1]» k = {2}", "y, at = TopK(x, k)"),
    (SHAPE, "float[2,3] x, int64«|[1]» axes = {1}", "ReduceMean(x, axes)"),
    (SHAPE, "float[2,1] x, int64«|[1]» axes = {1}", "Squeeze(x, axes)"),
    (SHAPE, "float[1,«4,9|9,4»] boxes, float[1,2,9] scores", "NonMaxSuppression(boxes, scores)"),
    (SHAPE, "float[1,9,4] boxes, float[1,«9,2|2,9»] scores", "NonMaxSuppression(boxes, scores)"),
    (SHAPE, "float[2,4,8,8] x, float[3,«5|4»] rois, int64[3] at", "RoiAlign(x, rois, at)"),
    (SHAPE, "float[2,3,4] x, float[4«,1|»] scale", "LayerNormalization(x, scale)"),
    (SHAPE, "float[3,5] x, int64[3«,1|»] labels", "SoftmaxCrossEntropyLoss(x, labels)"),
    (ATTRIBUTE, f"{IMAGE}, float[4,1,3,3] w", "ConvTranspose<strides=[2,2], output_padding=[«2|1»,1]>(x, w)"),
    (SIGNATURE, "bool c, float[2] x", f"If(c) <then_branch = {BRANCH}, else_branch = g ()"
    f" => (float[2] r«, float[2] q|») {{ r = Neg(x) «q = Neg(x)|» }}>"),
    (SIGNATURE, "bool c, float[2] x", f"If(c) <then_branch = {BRANCH},"
    f" else_branch = g («float[2] q|») => (float[2] r) {{ r = Neg(x) }}>"),
    (TYPE, "bool c, float[2] x", f"If(c) <then_branch = {BRANCH}, else_branch = g () => (r)"
    f" {{ r = Cast<to=«7|1»>(x) }}>"),
    (SIGNATURE, "int64 n, bool c, float[2] x", f"{LOOP}float[2] a«, float[2] q|»)"
    f" => (bool on, float[2] r) {{ on = Not(go) r = Neg(a) }}>"),
    (SIGNATURE, "int64 n, bool c, float[2] x", f"{LOOP}float[2] a) => («|bool on, »float[2] r)"
    f" {{ on = Not(go) r = Neg(a) }}>"),
    (TYPE, "int64 n, bool c, «double|float»[2] x", f"{LOOP}float[2] a) => (bool on, float[2] r)"
    f" {{ on = Not(go) r = Neg(a) }}>"),
    (SIGNATURE, "float[3,2] x", "Scan(x) <num_scan_inputs = 1,"
    " body = g (float[2] a«, float[2] q|») => (float[2] r) { r = Neg(a) }>"),
    (SHAPE, "float[3,2] x, float[«4|3»,2] w", "Scan(x, w) <num_scan_inputs = 2,"
    " body = g (float[2] a, float[2] b) => (float[2] r) { r = Add(a, b) }>"),
]  # fmt: skip


def twins(inputs, node, opset=21):
    statement = node if node.startswith("y,") else f"y = {node}"
    text = f"""<ir_version: 10, opset_import: ["" : {opset}]>
        net ({inputs}) => (int64[?] size) {{ [culprit] {statement} size = Shape(y) }}"""
    return [re.sub(r"«(.*?)\|(.*?)»", side, text) for side in (r"\1", r"\2")]


def runs(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    defaults = {tensor.name for tensor in model.graph.initializer}
    tensors = {
        value.name: value.type.tensor_type for value in model.graph.input if value.name not in defaults
    }
    feed = {
        name: np.ones(
            [dim.dim_value or 2 for dim in tensor.shape.dim],
            onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type),
        )
        for name, tensor in tensors.items()
    }
    try:
        onnx.checker.check_model(model, full_check=True)
        onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feed)
    except Exception:  # The two have no base class in common.
        return False
    return True


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault[0]}-{fault[2][:30]}")
def test_a_fault_is_one_error_at_its_node_and_its_twin_has_none(rpc, save, fault):
    code, *parts = fault
    bad, good = (onnx.parser.parse_model(text) for text in twins(*parts))
    assert (runs(bad), runs(good)) == (False, True)

    for model, expected in ((bad, [(code, "culprit")]), (good, [])):
        found = rpc.call("model/check", path=save(model))["diagnostics"]
        assert [(each["code"], each["node"]) for each in found if each["severity"] == "error"] == expected, (
            found
        )


@pytest.mark.parametrize(
    ("constant", "node", "shape", "codes"),
    [
        ("int64 to = {3}", "Expand(x, to)", [2, 3], [SHAPE]),
        ("int64[1,2] to = {4,4}", "ConstantOfShape(to)", [4, 4], [SHAPE]),
        ("int64[1] axes = {1}", "ReduceMax<keepdims=2>(x, axes)", [2], []),
    ],
)
def test_what_runtimes_tolerate_is_no_error(rpc, save, constant, node, shape, codes):
    model = onnx.parser.parse_model(f"""<ir_version: 10, opset_import: ["" : 21]>
        net (float[2,1] x) => (int64[?] size) <{constant}> {{ y = {node} size = Shape(y) }}""")
    assert runs(model)
    path = save(model)
    found = [(d["code"], d["severity"]) for d in rpc.call("model/check", path=path)["diagnostics"]]
    assert [each for each in found if each[0] == SHAPE or each[1] == "error"] == [
        (c, "warning") for c in codes
    ]
    assert rpc.call("model/node", path=path, name="y")["outputs"][0]["shape"] == shape
