"""Holds the rules for onnxruntime's own ops to what onnxruntime computes, and to what it refuses."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper


def ones(dtype):
    return lambda *shape: np.ones(shape, dtype)


f, u8, i8, i16, i32, i64, flag = map(ones, ["float32", "uint8", "int8", "int16", "int32", "int64", "bool"])
# A scale and a zero point.
Q = (f(), u8())
NO = None


class Case:
    def __init__(self, op, *inputs, outputs="y", open_axis=None, **attributes):
        """`outputs` has a letter for each output, or '-' if absent. Only `open_axis` stays unknown."""
        self.op, self.open_axis = op, open_axis
        self.feeds = {f"x{i}": array for i, array in enumerate(inputs) if array is not None}
        names = [f"x{i}" if array is not None else "" for i, array in enumerate(inputs)]
        domain = "" if op == "SimplifiedLayerNormalization" else "com.microsoft"
        results = [name.strip("-") for name in outputs]
        node = helper.make_node(op, names, results, "node", domain=domain, **attributes)
        declared = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
            for name, array in self.feeds.items()
        ]
        graph = helper.make_graph([node], "g", declared, [onnx.ValueInfoProto(name=n) for n in results if n])
        imports = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        self.model = helper.make_model(graph, opset_imports=imports, ir_version=8)

    def run(self):
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = 1
        model = self.model.SerializeToString()
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]).run(None, self.feeds)


def gqa(query, key, past, outputs="ykv", **attributes):
    lengths = np.full(1, 7 if past is not None else 2, np.int32)
    attributes = {"num_heads": 4, "kv_num_heads": 2} | attributes
    inputs = (query, key, key, past, past, lengths, np.array(lengths[0] + 1, np.int32))
    return Case("GroupQueryAttention", *inputs, outputs=outputs, open_axis=2, **attributes)


def nbits(a, packed, scales, *rest, **attributes):
    return Case("MatMulNBits", a, packed, scales, *rest, **{"K": 48, "N": 5, "block_size": 32} | attributes)


X = f(2, 3, 8)
IDS = i32(2, 3)
EMBEDDINGS = (IDS, IDS, f(9, 8), f(5, 8), f(2, 8))
WEIGHTS = (f(8, 24), f(24))

VALID = [
    Case("Attention", X, *WEIGHTS, num_heads=2),
    Case("Attention", X, *WEIGHTS, outputs="yp", num_heads=2),
    Case("Attention", X, *WEIGHTS, NO, f(2, 2, 2, 5, 4), outputs="yp", num_heads=2, unidirectional=1),
    Case("Attention", X, f(8, 14), f(14), num_heads=2, qkv_hidden_sizes=[4, 4, 6]),
    Case(
        "QAttention",
        u8(2, 3, 8),
        i8(8, 24),
        f(24),
        f(),
        f(),
        NO,
        u8(),
        i8(),
        f(2, 2, 2, 5, 4),
        outputs="yp",
        num_heads=2,
    ),
    Case("MultiHeadAttention", X, f(2, 5, 8), f(2, 5, 12), num_heads=2),
    Case("MultiHeadAttention", X, f(2, 2, 5, 4), f(2, 2, 5, 4), num_heads=2),
    Case("MultiHeadAttention", X, X, X, outputs="ykv", num_heads=2),
    Case("MultiHeadAttention", X, X, X, NO, NO, NO, f(2, 2, 5, 4), f(2, 2, 5, 4), outputs="ykv", num_heads=2),
    gqa(f(1, 3, 32), f(1, 3, 16), f(1, 2, 5, 8)),
    gqa(f(1, 3, 64), NO, f(1, 2, 20, 8)),
    gqa(f(1, 3, 32), f(1, 3, 16), NO),
    Case("RotaryEmbedding", X, i64(2, 3), f(9, 2), f(9, 2)),
    Case("RotaryEmbedding", f(2, 2, 3, 4), i64(1), f(9, 2), f(9, 2)),
    Case("SkipLayerNormalization", X, X, f(8), f(8), f(8), outputs="y--s"),
    Case("SkipLayerNormalization", X, f(3, 8), f(8)),
    Case("SkipSimplifiedLayerNormalization", f(3, 8), f(3, 8), f(8), f(8), outputs="y--s"),
    Case("SimplifiedLayerNormalization", X, f(8), outputs="yv"),
    Case("SimplifiedLayerNormalization", X, f(3, 8), outputs="yv", axis=1),
    Case("EmbedLayerNormalization", *EMBEDDINGS, f(8), f(8), IDS, outputs="yms"),
    Case(
        "QEmbedLayerNormalization",
        IDS,
        IDS,
        u8(9, 8),
        u8(5, 8),
        u8(2, 8),
        u8(8),
        u8(8),
        IDS,
        *[f()] * 5,
        *[u8()] * 5,
        outputs="ym",
    ),
    Case("Gelu", X),
    Case("QuickGelu", X),
    Case("FastGelu", X),
    Case("BiasGelu", X, f(8)),
    Case("FusedMatMul", X, f(8, 5)),
    Case("FusedMatMul", f(8), f(2, 5, 8), transA=1, transB=1),
    Case("FusedMatMul", f(2, 8, 3), f(5, 8), transA=1, transB=1),
    Case("FusedMatMul", f(3, 2, 6, 8), f(5, 2, 6, 8), transBatchA=1, transBatchB=1, transB=1),
    Case("TransposeMatMul", X, f(5, 8), transB=1),
    Case("FusedGemm", f(3, 8), f(5, 8), f(5), transB=1, activation="Relu"),
    Case("FusedConv", f(1, 4, 9, 7), f(6, 2, 3, 3), f(6), group=2, strides=[2, 1], activation="Relu"),
    nbits(f(2, 3, 48), u8(5, 2, 16), f(5, 2)),
    nbits(f(3, 48), u8(5, 2, 32), f(10), NO, NO, f(5), bits=8),
    Case("MatMulBnb4", f(2, 3, 16), u8(32), f(4), K=16, N=4, block_size=16, quant_type=1),
    Case("GatherBlockQuantized", u8(9, 16), i64(2, 3), f(9, 2), block_size=16),
    Case("GatherBlockQuantized", u8(9, 16), i64(3), f(9, 1), block_size=16, bits=8),
    Case("MatMulIntegerToFloat", u8(2, 3, 8), i8(8, 5), f(1), f(5)),
    Case("DynamicQuantizeMatMul", X, i8(8, 5), f(1)),
    Case(
        "DynamicQuantizeLSTM",
        X,
        i8(2, 8, 20),
        i8(2, 5, 20),
        *[NO] * 5,
        f(2),
        i8(2),
        f(2),
        i8(2),
        outputs="yhc",
        hidden_size=5,
        direction="bidirectional",
    ),
    Case("QuantizeLinear", X, f()),
    Case("QuantizeLinear", X, f(), i16()),
    Case("DequantizeLinear", i16(2, 3), f()),
    Case("QGemm", u8(3, 8), *Q, u8(8, 5), *Q),
    Case("QGemm", u8(8, 3), *Q, u8(8, 5), *Q, i32(5), *Q, transA=1),
    Case("QLinearAdd", u8(2, 1, 4), *Q, u8(3, 1), *Q, *Q),
    Case("QLinearMul", u8(4), *Q, u8(3, 1), *Q, *Q),
    Case("QLinearWhere", flag(2, 1, 1), u8(3, 1), *Q, u8(4), *Q, *Q),
    Case("QLinearSigmoid", u8(2, 3), *Q, *Q),
    Case("QLinearLeakyRelu", u8(2, 3), *Q, *Q),
    Case("QLinearSoftmax", u8(2, 3), *Q, *Q, opset=13),
    Case("QLinearConcat", *Q, u8(2, 3), *Q, u8(2, 4), *Q, axis=-1),
    Case("QLinearGlobalAveragePool", u8(1, 3, 5, 7), *Q, *Q),
    Case("QLinearGlobalAveragePool", u8(1, 5, 7, 3), *Q, *Q, channels_last=1),
    Case("QLinearAveragePool", u8(1, 3, 6, 7), *Q, *Q, kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1),
    Case("QLinearAveragePool", u8(1, 6, 7, 3), *Q, *Q, kernel_shape=[3, 2], channels_last=1),
    Case("QLinearConv", u8(1, 9, 7, 4), *Q, u8(6, 4, 3, 2), *Q, *Q, channels_last=1),
    Case("NhwcMaxPool", u8(1, 6, 7, 3), kernel_shape=[3, 2]),
    Case("MoE", X, f(6, 2), f(2, 32, 8), NO, f(2, 8, 16), k=1, activation_type="swiglu", swiglu_fusion=1),
    Case("CDist", f(3, 8), f(5, 8), metric="euclidean"),
    Case("Inverse", np.eye(3, dtype=np.float32)),
]

BROKEN = [
    Case("Attention", f(3, 8), *WEIGHTS, num_heads=2),
    Case("Attention", f(2, 3, 6), *WEIGHTS, num_heads=2),
    Case("Attention", X, f(8, 24), f(12), num_heads=2),
    Case("Attention", X, f(8, 25), f(25), num_heads=2),
    Case("Attention", X, *WEIGHTS, num_heads=0),
    Case("Attention", X, *WEIGHTS, num_heads=2, qkv_hidden_sizes=[4, 4, 6]),
    Case("Attention", X, *WEIGHTS, num_heads=2, qkv_hidden_sizes=[7, 7, 10]),
    Case("Attention", X, *WEIGHTS, NO, f(2, 2, 4, 5, 2), outputs="yp", num_heads=2),
    Case("MultiHeadAttention", X, f(2, 5, 6), f(2, 5, 8), num_heads=2),
    Case("MultiHeadAttention", X, X, X, num_heads=3),
    gqa(f(1, 3, 32), f(1, 3, 24), NO, kv_num_heads=3),
    gqa(f(1, 3, 32), f(1, 3, 32), NO),
    gqa(f(1, 3, 32), f(1, 3, 16), f(1, 4, 5, 8)),
    Case("RotaryEmbedding", X, i64(2, 3), f(9, 2), f(9, 4)),
    Case("RotaryEmbedding", f(3, 8), i64(1), f(9, 2), f(9, 2)),
    Case("SkipLayerNormalization", X, X, f(7)),
    Case("SkipLayerNormalization", X, X, f(8), f(8), f(1, 8)),
    Case("SkipSimplifiedLayerNormalization", X, f(2, 3, 4), f(8)),
    Case("SimplifiedLayerNormalization", X, f(7)),
    Case("SimplifiedLayerNormalization", X, f(8), axis=3),
    Case("EmbedLayerNormalization", *EMBEDDINGS, f(7), f(8), outputs="ym"),
    Case("EmbedLayerNormalization", IDS, NO, f(9, 8), f(5, 6), NO, f(8), f(8), outputs="ym"),
    Case("BiasGelu", X, f(1)),
    Case("FastGelu", X, f(1, 8)),
    Case("FusedMatMul", X, f(8, 5), transB=1),
    Case("FusedConv", f(1, 4, 9, 7), f(6, 3, 3, 3), activation="Relu"),
    nbits(f(3, 40), u8(5, 2, 16), f(5, 2)),
    nbits(f(3, 48), u8(5, 1, 16), f(5, 2)),
    nbits(f(3, 48), u8(5, 2, 16), f(5, 1)),
    nbits(f(3, 48), u8(5, 2, 16), f(5, 2), NO, NO, f(4)),
    Case("MatMulBnb4", f(3, 8), u8(32), f(4), K=16, N=4, block_size=16, quant_type=1),
    Case("QGemm", u8(3, 8), *Q, u8(7, 5), *Q),
    Case("QLinearAdd", u8(2, 4), *Q, u8(3), *Q, *Q),
    Case("QLinearConcat", *Q, u8(2, 3), *Q, u8(2, 4), axis=1),
    Case("QLinearConv", u8(1, 4, 9, 7), *Q, u8(6, 4, 3, 2), *Q, *Q, channels_last=1),
    Case("CDist", f(3, 8), f(5, 7), metric="euclidean"),
]


def errors(rpc, path):
    # Under this target, outputs need no stated type, so all that is known of them is inferred.
    found = rpc.call("model/check", path=path, target="onnxruntime")["diagnostics"]
    return [d for d in found if d["severity"] == "error"]


@pytest.mark.parametrize("case", VALID, ids=lambda case: case.op)
def test_types_are_those_that_onnxruntime_computes(rpc, save, case):
    computed = case.run()
    path = save(case.model)
    assert errors(rpc, path) == []
    inferred = [value for value in rpc.call("model/node", path=path, name="node")["outputs"] if value["name"]]
    for value, array in zip(inferred, computed, strict=True):
        shape = list(array.shape)
        if case.open_axis is not None and value["name"] != "y":
            shape[case.open_axis] = None
        assert (value["dtype"], value["shape"]) == (array.dtype.name, shape)


@pytest.mark.parametrize("case", BROKEN, ids=lambda case: case.op)
def test_a_fault_is_one_that_onnxruntime_refuses(rpc, save, case):
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        case.run()
    assert [d["node"] for d in errors(rpc, save(case.model))] == ["node"]
