"""One-node models of the ops that language models ship with, and each model that is one change away."""

import faulthandler
import multiprocessing
from dataclasses import dataclass, field, replace

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper


def ones(dtype):
    return lambda *shape: np.ones(shape, dtype)


f, u8, i8, i16, i32, i64, flag = map(ones, ["float32", "uint8", "int8", "int16", "int32", "int64", "bool"])
NO = None


@dataclass
class Case:
    op: str
    inputs: tuple
    outputs: str = "y"
    """A letter for each output, or '-' if it is absent."""
    attributes: dict = field(default_factory=dict)
    constants: tuple = ()
    """The slots that are initializers."""
    open_axis: int | None = None
    """The one axis of the later outputs that stays unknown."""

    @property
    def feeds(self):
        present = {slot: array for slot, array in enumerate(self.inputs) if array is not None}
        return {f"x{slot}": array for slot, array in present.items() if slot not in self.constants}

    @property
    def model(self):
        names = [f"x{slot}" if array is not None else "" for slot, array in enumerate(self.inputs)]
        domain = "" if self.op == "SimplifiedLayerNormalization" else "com.microsoft"
        results = [name.strip("-") for name in self.outputs]
        node = helper.make_node(self.op, names, results, "node", domain=domain, **self.attributes)
        declared = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
            for name, array in self.feeds.items()
        ]
        stored = [numpy_helper.from_array(self.inputs[at], names[at]) for at in self.constants if names[at]]
        outputs = [onnx.ValueInfoProto(name=name) for name in results if name]
        imports = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        graph = helper.make_graph([node], "g", declared, outputs, stored)
        return helper.make_model(graph, opset_imports=imports, ir_version=8)

    def run(self):
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = 1
        model = self.model.SerializeToString()
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]).run(None, self.feeds)


def case(op, *inputs, outputs="y", constants=(), open_axis=None, **attributes):
    return Case(op, inputs, outputs, attributes, constants, open_axis)


def cached_gqa(batch, sequence, past, total, *rest, width=32, **attributes):
    """Four heads of the query, and two of the cache. The total length is a constant."""
    key, cache = f(batch, sequence, 2 * width), None if past is None else f(batch, 2, past, width)
    inputs = (f(batch, sequence, 4 * width), key, key, cache, cache, i32(batch) * (total - 1), i32() * total)
    heads = {"num_heads": 4, "kv_num_heads": 2}
    return case("GroupQueryAttention", *inputs, *rest, outputs="ykv", constants=(6,), **heads | attributes)


def with_inputs(seed, **changes):
    inputs = (changes.get(f"x{slot}", array) for slot, array in enumerate(seed.inputs))
    return replace(seed, inputs=tuple(inputs))


X, Y, PAST = f(2, 3, 8), f(2, 5, 8), f(2, 2, 6, 4)
PROJECTED = (X, f(8, 24), f(24))
ROTARY = (f(12, 8), f(12, 8))
NBITS = {"K": 80, "N": 5, "block_size": 32, "bits": 4}
SEEDS = [
    case("Attention", *PROJECTED, i32(2), num_heads=2),
    case("Attention", *PROJECTED, i32(2, 3), NO, f(1, 2, 3, 3), num_heads=2),
    case("Attention", *PROJECTED, i32(2, 3, 8), f(2, 2, 2, 5, 4), outputs="yp", num_heads=2),
    case("Attention", X, f(8, 14), f(14), num_heads=2, qkv_hidden_sizes=[4, 4, 6]),
    case("QAttention", u8(2, 3, 8), i8(8, 24), f(24), f(), f(24), i32(2, 3), u8(), i8(24), num_heads=2),
    case("MultiHeadAttention", X, Y, f(2, 5, 12), f(28), i32(2, 5), f(2, 1, 3, 5), num_heads=2),
    case("MultiHeadAttention", X, PAST, PAST, NO, i32(2), num_heads=2),
    case(
        "MultiHeadAttention", X, X, X, NO, i32(2, 3, 9), f(1, 2, 3, 9), PAST, PAST, outputs="ykv", num_heads=2
    ),
    case("MultiHeadAttention", X, X, X, f(24), i32(2, 9), NO, PAST, PAST, outputs="ykv", num_heads=2),
    cached_gqa(2, 3, NO, 3),
    cached_gqa(1, 3, 5, 8, *ROTARY, i64(1, 3), f(1, 4, 3, 8), f(4), do_rotary=1),
    cached_gqa(3, 1, 9, 6, *ROTARY, NO, f(3, 1, 1, 6), do_rotary=1),
    cached_gqa(2, 3, 0, 3, *ROTARY, i64(2, 3), do_rotary=1),
    cached_gqa(1, 2, 5, 7, *ROTARY, i64(1, 2)),
    with_inputs(cached_gqa(2, 1, 5, 6, width=8), x0=f(2, 1, 64), x1=NO, x2=NO),
    case("RotaryEmbedding", X, i64(2, 3), f(9, 2), f(9, 2)),
    case("RotaryEmbedding", f(2, 3, 16), i64(1), f(9, 2), f(9, 2), num_heads=2, rotary_embedding_dim=4),
    case("RotaryEmbedding", f(2, 5, 3, 8), i64(2, 3), f(9, 4), f(9, 4)),
    case("RotaryEmbedding", f(2, 2, 3, 8), i64(), f(9, 2), f(9, 2), num_heads=2, rotary_embedding_dim=4),
    case("RotaryEmbedding", f(2, 3, 16), i64(2, 3), f(9, 4), f(9, 4), num_heads=2),
    case("MatMulNBits", f(2, 80), u8(5, 3, 16), f(5, 3), u8(5, 2), NO, f(5), **NBITS),
    case("MatMulNBits", f(2, 80), u8(5, 3, 16), f(15), u8(10), constants=(1, 2, 3), **NBITS),
    case("MatMulNBits", f(2, 80), u8(5, 3, 16), f(5, 3), f(5, 3), i32(80), **NBITS),
    case("MatMulBnb4", f(2, 3, 16), u8(32), f(4), K=16, N=4, block_size=16, quant_type=1),
    case("GatherBlockQuantized", u8(9, 24), i64(2, 3), f(9, 3), u8(9, 2), block_size=16, bits=4),
    case("MatMulIntegerToFloat", u8(2, 3, 8), i8(8, 5), f(1), f(5), u8(), i8(5), f(5)),
    case("DynamicQuantizeMatMul", X, i8(8, 5), f(5), i8(5), f(5)),
    case("QGemm", u8(3, 8), f(), u8(), u8(8, 5), f(5), u8(5), i32(5), f(), u8()),
    case("SkipLayerNormalization", X, X, f(8), f(8), f(8)),
    case("SkipSimplifiedLayerNormalization", f(3, 8), f(3, 8), f(8), f(8)),
    case("SimplifiedLayerNormalization", X, f(8)),
    case("SimplifiedLayerNormalization", X, f(3, 8), axis=1),
    case(
        "EmbedLayerNormalization",
        *(i32(2, 3), i32(2, 3), f(9, 8), f(5, 8), f(4, 8), f(8), f(8), i32(2, 3), i32(2, 3)),
        outputs="ym",
    ),
]


def other_shapes(shape):
    for axis, size in enumerate(shape):
        for other in sorted({1, size // 3 or 1, size + 1, size * 2} - {size}):
            yield (*shape[:axis], other, *shape[axis + 1 :])
    yield (1, *shape)
    if shape:
        yield shape[1:]


def variants(seed):
    """Pairs of a change, in words, and the case that it makes."""
    yield "none", seed
    for slot, array in enumerate(seed.inputs):
        if array is None:
            continue
        yield f"x{slot} absent", with_inputs(seed, **{f"x{slot}": NO})
        # Keys and values, or cosines and sines, also change together.
        twins = [at for at, other in enumerate(seed.inputs) if at in (slot, slot + 1) and other is not None]
        is_pair = len(twins) == 2 and seed.inputs[slot + 1].shape == array.shape
        for shape in other_shapes(array.shape):
            for slots in [[slot], twins][: 1 + is_pair]:
                changes = {f"x{at}": np.resize(seed.inputs[at], shape) for at in slots}
                yield f"{'+'.join(changes)} {array.shape} to {shape}", with_inputs(seed, **changes)
        if slot in seed.constants and array.shape == ():
            for number in (0, array - 1, array + 1, array + 10):
                yield f"x{slot} = {number}", with_inputs(seed, **{f"x{slot}": np.array(number, array.dtype)})
    for name, value in seed.attributes.items():
        for other in {0, value + 1, value * 2} - {value} if isinstance(value, int) else [value[::-1]]:
            yield f"{name} = {other}", replace(seed, attributes=seed.attributes | {name: other})


def _answer(cases, pipe):
    faulthandler.disable()
    for each in cases:
        try:
            pipe.send([list(output.shape) for output in each.run()])
        except Exception as refusal:
            pipe.send(str(refusal))


def verdicts(cases):
    """For each, its outputs' shapes or why onnxruntime fails. It runs apart, as a few sizes crash it."""
    found, forking = [], multiprocessing.get_context("fork")
    while len(found) < len(cases):
        ours, theirs = forking.Pipe(duplex=False)
        process = forking.Process(target=_answer, args=(cases[len(found) :], theirs))
        process.start()
        theirs.close()
        try:
            while len(found) < len(cases):
                found.append(ours.recv())
        except EOFError:
            found.append("crash")
        process.join()
    return found
