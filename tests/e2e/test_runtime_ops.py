"""Holds the rules for onnxruntime's own ops to what onnxruntime computes, and to what it refuses."""

import itertools
import os
import random

import numpy as np
import pytest
from equivalence import open_session, parse
from runtime_op_variants import NO, SEEDS, case, f, flag, i8, i16, i32, i64, u8, variants, verdicts

# A scale and a zero point.
Q = (f(), u8())


def gqa(query, key, past, outputs="ykv", **attributes):
    lengths = np.full(1, 7 if past is not None else 2, np.int32)
    attributes = {"num_heads": 4, "kv_num_heads": 2} | attributes
    inputs = (query, key, key, past, past, lengths, np.array(lengths[0] + 1, np.int32))
    return case("GroupQueryAttention", *inputs, outputs=outputs, open_axis=2, **attributes)


def nbits(a, packed, scales, *rest, **attributes):
    return case("MatMulNBits", a, packed, scales, *rest, **{"K": 48, "N": 5, "block_size": 32} | attributes)


X = f(2, 3, 8)
IDS = i32(2, 3)
EMBEDDINGS = (IDS, IDS, f(9, 8), f(5, 8), f(2, 8))
WEIGHTS = (f(8, 24), f(24))

VALID = [
    case("Attention", X, *WEIGHTS, num_heads=2),
    case("Attention", X, *WEIGHTS, outputs="yp", num_heads=2),
    case("Attention", X, *WEIGHTS, NO, f(2, 2, 2, 5, 4), outputs="yp", num_heads=2, unidirectional=1),
    case("Attention", X, f(8, 14), f(14), num_heads=2, qkv_hidden_sizes=[4, 4, 6]),
    case(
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
    case("MultiHeadAttention", X, f(2, 5, 8), f(2, 5, 12), num_heads=2),
    case("MultiHeadAttention", X, f(2, 2, 5, 4), f(2, 2, 5, 4), num_heads=2),
    case("MultiHeadAttention", X, X, X, outputs="ykv", num_heads=2),
    case("MultiHeadAttention", X, X, X, NO, NO, NO, f(2, 2, 5, 4), f(2, 2, 5, 4), outputs="ykv", num_heads=2),
    gqa(f(1, 3, 32), f(1, 3, 16), f(1, 2, 5, 8)),
    gqa(f(1, 3, 64), NO, f(1, 2, 20, 8)),
    gqa(f(1, 3, 32), f(1, 3, 16), NO),
    case("RotaryEmbedding", X, i64(2, 3), f(9, 2), f(9, 2)),
    case("RotaryEmbedding", f(2, 2, 3, 4), i64(1), f(9, 2), f(9, 2)),
    case("SkipLayerNormalization", X, X, f(8), f(8), f(8), outputs="y--s"),
    case("SkipLayerNormalization", X, f(3, 8), f(8)),
    case("SkipSimplifiedLayerNormalization", f(3, 8), f(3, 8), f(8), f(8), outputs="y--s"),
    case("SimplifiedLayerNormalization", X, f(8), outputs="yv"),
    case("SimplifiedLayerNormalization", X, f(3, 8), outputs="yv", axis=1),
    case("EmbedLayerNormalization", *EMBEDDINGS, f(8), f(8), IDS, outputs="yms"),
    case(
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
    case("Gelu", X),
    case("QuickGelu", X),
    case("FastGelu", X),
    case("BiasGelu", X, f(8)),
    case("FusedMatMul", X, f(8, 5)),
    case("FusedMatMul", f(8), f(2, 5, 8), transA=1, transB=1),
    case("FusedMatMul", f(2, 8, 3), f(5, 8), transA=1, transB=1),
    case("FusedMatMul", f(3, 2, 6, 8), f(5, 2, 6, 8), transBatchA=1, transBatchB=1, transB=1),
    case("TransposeMatMul", X, f(5, 8), transB=1),
    case("FusedGemm", f(3, 8), f(5, 8), f(5), transB=1, activation="Relu"),
    case("FusedConv", f(1, 4, 9, 7), f(6, 2, 3, 3), f(6), group=2, strides=[2, 1], activation="Relu"),
    nbits(f(2, 3, 48), u8(5, 2, 16), f(5, 2)),
    nbits(f(3, 48), u8(5, 2, 32), f(10), NO, NO, f(5), bits=8),
    case("MatMulBnb4", f(2, 3, 16), u8(32), f(4), K=16, N=4, block_size=16, quant_type=1),
    case("GatherBlockQuantized", u8(9, 16), i64(2, 3), f(9, 2), block_size=16),
    case("GatherBlockQuantized", u8(9, 16), i64(3), f(9, 1), block_size=16, bits=8),
    case("MatMulIntegerToFloat", u8(2, 3, 8), i8(8, 5), f(1), f(5)),
    case("DynamicQuantizeMatMul", X, i8(8, 5), f(1)),
    case(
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
    case("QuantizeLinear", X, f()),
    case("QuantizeLinear", X, f(), i16()),
    case("DequantizeLinear", i16(2, 3), f()),
    case("QGemm", u8(3, 8), *Q, u8(8, 5), *Q),
    case("QGemm", u8(8, 3), *Q, u8(8, 5), *Q, i32(5), *Q, transA=1),
    case("QLinearAdd", u8(2, 1, 4), *Q, u8(3, 1), *Q, *Q),
    case("QLinearMul", u8(4), *Q, u8(3, 1), *Q, *Q),
    case("QLinearWhere", flag(2, 1, 1), u8(3, 1), *Q, u8(4), *Q, *Q),
    case("QLinearSigmoid", u8(2, 3), *Q, *Q),
    case("QLinearLeakyRelu", u8(2, 3), *Q, *Q),
    case("QLinearSoftmax", u8(2, 3), *Q, *Q, opset=13),
    case("QLinearConcat", *Q, u8(2, 3), *Q, u8(2, 4), *Q, axis=-1),
    case("QLinearGlobalAveragePool", u8(1, 3, 5, 7), *Q, *Q),
    case("QLinearGlobalAveragePool", u8(1, 5, 7, 3), *Q, *Q, channels_last=1),
    case("QLinearAveragePool", u8(1, 3, 6, 7), *Q, *Q, kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1),
    case("QLinearAveragePool", u8(1, 6, 7, 3), *Q, *Q, kernel_shape=[3, 2], channels_last=1),
    case("QLinearConv", u8(1, 9, 7, 4), *Q, u8(6, 4, 3, 2), *Q, *Q, channels_last=1),
    case("NhwcMaxPool", u8(1, 6, 7, 3), kernel_shape=[3, 2]),
    case("MoE", X, f(6, 2), f(2, 32, 8), NO, f(2, 8, 16), k=1, activation_type="swiglu", swiglu_fusion=1),
    case("CDist", f(3, 8), f(5, 8), metric="euclidean"),
    case("Inverse", np.eye(3, dtype=np.float32)),
]

BROKEN = [
    case("Attention", f(3, 8), *WEIGHTS, num_heads=2),
    case("Attention", f(2, 3, 6), *WEIGHTS, num_heads=2),
    case("Attention", X, f(8, 24), f(12), num_heads=2),
    case("Attention", X, f(8, 25), f(25), num_heads=2),
    case("Attention", X, *WEIGHTS, num_heads=0),
    case("Attention", X, *WEIGHTS, num_heads=2, qkv_hidden_sizes=[4, 4, 6]),
    case("Attention", X, *WEIGHTS, num_heads=2, qkv_hidden_sizes=[7, 7, 10]),
    case("Attention", X, *WEIGHTS, NO, f(2, 2, 4, 5, 2), outputs="yp", num_heads=2),
    case("MultiHeadAttention", X, f(2, 5, 6), f(2, 5, 8), num_heads=2),
    case("MultiHeadAttention", X, X, X, num_heads=3),
    gqa(f(1, 3, 32), f(1, 3, 24), NO, kv_num_heads=3),
    gqa(f(1, 3, 32), f(1, 3, 32), NO),
    gqa(f(1, 3, 32), f(1, 3, 16), f(1, 4, 5, 8)),
    case("RotaryEmbedding", X, i64(2, 3), f(9, 2), f(9, 4)),
    case("RotaryEmbedding", f(3, 8), i64(1), f(9, 2), f(9, 2)),
    case("SkipLayerNormalization", X, X, f(7)),
    case("SkipLayerNormalization", X, X, f(8), f(8), f(1, 8)),
    case("SkipSimplifiedLayerNormalization", X, f(2, 3, 4), f(8)),
    case("SimplifiedLayerNormalization", X, f(7)),
    case("SimplifiedLayerNormalization", X, f(8), axis=3),
    case("EmbedLayerNormalization", *EMBEDDINGS, f(7), f(8), outputs="ym"),
    case("EmbedLayerNormalization", IDS, NO, f(9, 8), f(5, 6), NO, f(8), f(8), outputs="ym"),
    case("BiasGelu", X, f(1)),
    case("FastGelu", X, f(1, 8)),
    case("FusedMatMul", X, f(8, 5), transB=1),
    case("FusedConv", f(1, 4, 9, 7), f(6, 3, 3, 3), activation="Relu"),
    nbits(f(3, 40), u8(5, 2, 16), f(5, 2)),
    nbits(f(3, 48), u8(5, 1, 16), f(5, 2)),
    nbits(f(3, 48), u8(5, 2, 16), f(5, 1)),
    nbits(f(3, 48), u8(5, 2, 16), f(5, 2), NO, NO, f(4)),
    case("MatMulBnb4", f(3, 8), u8(32), f(4), K=16, N=4, block_size=16, quant_type=1),
    case("QGemm", u8(3, 8), *Q, u8(7, 5), *Q),
    case("QLinearAdd", u8(2, 4), *Q, u8(3), *Q, *Q),
    case("QLinearConcat", *Q, u8(2, 3), *Q, u8(2, 4), axis=1),
    case("QLinearConv", u8(1, 4, 9, 7), *Q, u8(6, 4, 3, 2), *Q, *Q, channels_last=1),
    case("CDist", f(3, 8), f(5, 7), metric="euclidean"),
]


def errors(rpc, path):
    # Under this target, outputs need no stated type, so all that is known of them is inferred.
    found = rpc.call("model/check", path=path, target="onnxruntime")["diagnostics"]
    return [d for d in found if d["severity"] == "error"]


@pytest.mark.parametrize("each", VALID, ids=lambda each: each.op)
def test_types_are_those_that_onnxruntime_computes(rpc, save, each):
    computed = each.run()
    path = save(each.model)
    assert errors(rpc, path) == []
    inferred = [value for value in rpc.call("model/node", path=path, name="node")["outputs"] if value["name"]]
    for value, array in zip(inferred, computed, strict=True):
        shape = list(array.shape)
        if each.open_axis is not None and value["name"] != "y":
            shape[each.open_axis] = None
        assert (value["dtype"], value["shape"]) == (array.dtype.name, shape)


@pytest.mark.parametrize("each", BROKEN, ids=lambda each: each.op)
def test_a_fault_is_one_that_onnxruntime_refuses(rpc, save, each):
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        each.run()
    assert [d["node"] for d in errors(rpc, save(each.model))] == ["node"]


def test_variants_are_judged_as_onnxruntime_judges_them(rpc, save):
    """A sample; with GRAPHLENS_ALL_VARIANTS set, all."""
    changed = [(seed.op, *variant) for seed in SEEDS for variant in variants(seed)]
    if "GRAPHLENS_ALL_VARIANTS" not in os.environ:
        changed = random.Random(0).sample(changed, 300)
    false_errors, missed, refused = [], [], 0
    for (op, change, each), verdict in zip(changed, verdicts([each for *_, each in changed]), strict=True):
        found, is_refused = errors(rpc, save(each.model)), isinstance(verdict, str)
        refused += is_refused
        if found and not is_refused:
            false_errors.append((op, change, found[0]["message"]))
        if is_refused and not found:
            missed.append((op, change, verdict[-100:]))
    print(f"{len(changed)} variants, {refused} refused, {len(missed)} missed", *missed, sep="\n")
    assert false_errors == []
    assert len(missed) <= 0.02 * refused


HEADER = '<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>'
DECODER_STEP = """g (float[batch, new, 32] q, float[batch, new, 16] k, float[batch, 2, past, 8] cache,
  int32[batch, total] mask) => (y) <int64[1] one = {1}, int32 less = {-1}> {
  sum = ReduceSum(mask, one)  lengths = Add(sum, less)
  shape = Shape(mask)  size = Gather(shape, one)  count = Cast<to = 6>(size)
  y, keys, values = com.microsoft.GroupQueryAttention<num_heads = 4, kv_num_heads = 2>
    (q, k, k, cache, cache, lengths, count) }"""
MASKED = """g (float[batch, new, 8] q, float[batch, 2, past, 4] cache, int32[rows, total] mask) => (y) {
  y, keys, values = com.microsoft.MultiHeadAttention<num_heads = 2>(q, q, q, "", mask, "", cache, cache) }"""
ROTATED = """g (float[batch, new, 4] x, float[3, 2] table, float[past] earlier) => (y)
  <int64 zero = {0}, int64 one = {1}, int64[1] first = {0}> {
  shape = Shape(x)  length = Gather(shape, one)  start = Size(earlier)  end = Add(start, length)
  row = Range(start, end, one)  positions = Unsqueeze(row, first)
  y = com.microsoft.RotaryEmbedding(x, positions, table, table) }"""


@pytest.mark.parametrize("text", [DECODER_STEP, MASKED, ROTATED], ids=["grouped", "masked", "rotated"])
def test_the_conditions_on_sizes_are_those_of_onnxruntime(rpc, save, text):
    model = parse(HEADER + text)
    path = save(model)
    sizes, session = rpc.call("model/sizes", path=path), open_session(path)
    assert sizes["undecided"] == []
    outcomes = set()
    for numbers in itertools.product((1, 2, 3), repeat=len(sizes["symbols"])):
        point = dict(zip(sizes["symbols"], numbers, strict=True))
        feeds = {
            each.name: np.ones(
                [point.get(size, size) for size in each.shape], each.type[7:-1].replace("float", "f")
            )
            for each in session.get_inputs()
        }
        try:
            runs = bool(session.run(None, feeds))
        except Exception:
            runs = False
        outcomes.add(runs)
        assert all(eval(each["holds"], point) for each in sizes["conditions"]) == runs, numbers
    assert outcomes == {False, True}
