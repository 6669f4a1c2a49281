"""TensorRT and onnxruntime's CUDA provider. Neither runs without a GPU, so the cases follow their source."""

# A case reads best on one line.
# ruff: noqa: E501

import json

import pytest

IMAGE = "float[1, 2, 4, 4] x"
SEQUENCE = "float[3, 1, 2] x, float[2, 2, 2] w, float[2, 2, 2] r"
LSTM = "float[1, 1, 2] x, float[1, 8, 2] w, float[1, 8, 2] r"
HEADS = "float[1, 2, 3, 4] x"
QUANTIZED = "q = QuantizeLinear(x, s, z) y = DequantizeLinear(q, s, z)"
BRANCHES = """y = If(c) <then_branch = a () => (t) { t = %s(x) }, else_branch = b () => (e) { e = Abs(x) }>"""
LOOP = "y = Loop(n, c, x) <body = b (int64 i, bool go, float[?] s) => (bool on, float[?] t) { on = Identity(go) t = %s }>"

# Each has a rule, a model that breaks it, and the change that mends that. `<…>` holds the initializers.
TENSORRT = [
    ("uint8-inside-graph", IMAGE, "b = Cast<to = 2>(x) y = Cast<to = 1>(b)", "to = 2", "to = 6"),
    ("rank-above-8", "float[1, 1, 1, 1, 1, 1, 1, 1, 2] x", "y = Abs(x)", "1, 2]", "2]"),
    ("computed-axes", IMAGE + " <int64[1] a = {1}>", "b = Abs(a) y = ReduceSum(x, b)", "(x, b)", "(x, a)"),
    ("computed-axes", IMAGE + ", int64[1] a <int64[1] b = {0}>", "y = Squeeze(x, a)", "(x, a)", "(x, b)"),
    ("computed-axes", IMAGE + ", int64 a <int64 b = {0}>", "y = CumSum(x, a)", "(x, a)", "(x, b)"),
    ("squeeze-without-axes", "float[n, 1] x", "y = Squeeze(x)", "[n,", "[3,"),
    ("squeeze-without-axes", "float[?, 1] x", "y = Squeeze(x)", "[?,", "[3,"),
    ("open-size", "float[n, 2] x", "y = EyeLike(x)", "[n,", "[3,"),
    ("open-size", "float[n, 2] x", "y = Hardmax<axis = 0>(x)", "axis = 0", "axis = 1"),
    ("computed-depth", "int64[2] x, int64 d, float[2] v <int64 e = {3}>", "y = OneHot(x, d, v)", "(x, d", "(x, e"),
    ("stft-inputs", "float[1, 16, 2] x <int64 s = {4}>", 'y = STFT<onesided = 0>(x, s, "", s)', "16, 2", "16, 1"),
    ("scale-not-positive", IMAGE + " <float s = {0}, int8 z = {0}>", QUANTIZED, "s = {0}", "s = {1}"),
    ("zero-point-not-zero", IMAGE + " <float s = {1}, int8 z = {3}>", QUANTIZED, "{3}", "{0}"),
    ("uint8-quantization", IMAGE + " <float s = {1}, uint8 z = {0}>", QUANTIZED, "uint8", "int8"),
    ("dilated-pool", IMAGE, "y = MaxPool<kernel_shape = [2, 2], dilations = [1, 2]>(x)", "[1, 2]>", "[1, 1]>"),
    ("window-rank", "float[1, 1, 1, 1, 1, 1] x", "y = Conv(x, x)", "[1, ", "["),
    ("deform-conv-form", IMAGE + ", float[1, 2, 1, 1] w, float[1, 2, ?, ?] o", "y = DeformConv<pads = [1, 1, 0, 0]>(x, w, o)", "0, 0", "1, 1"),
    ("norm-order", IMAGE, "y = LpPool<kernel_shape = [2, 2], p = 3>(x)", "p = 3", "p = 1"),
    ("resize-coordinates", IMAGE + ", float[4] s", 'y = Resize<coordinate_transformation_mode = "half_pixel_symmetric">(x, "", s)', "_symmetric", ""),
    ("resize-antialias", IMAGE + ", float[4] s", 'y = Resize<mode = "linear", antialias = 1>(x, "", s)', "s = 1", "s = 0"),
    ("resize-aspect-ratio", IMAGE + ", int64[4] s", 'y = Resize<keep_aspect_ratio_policy = "not_larger">(x, "", "", s)', "not_larger", "stretch"),
    ("linear-resize-axes", IMAGE + " <float[4] s = {2, 2, 1, 1}>", 'y = Resize<mode = "linear">(x, "", s)', "{2,", "{1,"),
    ("cubic-resize-axes", IMAGE + " <float[4] s = {1, 2, 2, 1}>", 'y = Resize<mode = "cubic">(x, "", s)', "{1, 2", "{1, 1"),
    ("computed-scales-with-axes", IMAGE + ", float[?] s", 'y = Resize<axes = [2, 3]>(x, "", s)', "[2, 3]", "[0, 1, 2, -1]"),
    ("grid-sample-rank@10", "float[1, 1, 3, 3, 3] x", "y = GridSample(x, x)", "3, 3, 3", "2, 2"),
    ("grid-sample-mode@10", "float[1, 2, 2, 2] x", 'y = GridSample<mode = "linear">(x, x)', '<mode = "linear">', ""),
    ("roi-align-default", IMAGE + ", float[1, 4] r, int64[1] b", "y = RoiAlign(x, r, b)", "Align", "Align<sampling_ratio = 0>"),
    ("rnn-directions-differ", SEQUENCE, 'y = RNN<hidden_size = 2, direction = "bidirectional", activations = ["Tanh", "Relu"]>(x, w, r)', "Relu", "Tanh"),
    ("lstm-input-forget", LSTM, "y = LSTM<hidden_size = 2, input_forget = 1>(x, w, r)", "t = 1", "t = 0"),
    ("batch-first-rnn", LSTM, "y = LSTM<hidden_size = 2, layout = 1>(x, w, r)", "t = 1", "t = 0"),
    ("attention-cache", HEADS, 'y, k, v = Attention(x, x, x, "", x, x)', ', k, v = Attention(x, x, x, "", x, x)', " = Attention(x, x, x)"),
    ("other-op-of-that-name", HEADS + ", int64[1, 3] p, float[8, 2] c", "y = com.microsoft.RotaryEmbedding(x, p, c, c)", "com.microsoft.RotaryEmbedding(x, p, c, c)", "RotaryEmbedding(x, c, c, p)"),
    ("attention-options", HEADS, "y = Attention<softcap = 2.0>(x, x, x)", "2.0", "0.0"),
    ("attention-lengths", HEADS + ", int64[1] n", 'y = Attention(x, x, x, "", "", "", n)', ', "", "", "", n', ""),
    ("tensor-scatter-form", HEADS, 'y = TensorScatter<mode = "circular">(x, x)', "circular", "linear"),
    ("branch-ranks-differ", IMAGE + ", bool c", BRANCHES % "Flatten", "Flatten", "Neg"),
    ("loop-state-changes-shape", "float[2] x, int64 n, bool c <float[3] w = {1, 2, 3}>", LOOP % "Abs(w)", "Abs(w)", "Abs(s)"),
    ("top-k-limit", "float[4096] x <int64[1] k = {3841}>", "y, i = TopK(x, k)", "3841", "3840"),
    ("scatter-nd-reduction", "float[2] x, int64[2, 1] i", 'y = ScatterND<reduction = "add">(x, i, x)', "add", "none"),
    ("scatter-nd-reduction@10.8", "float[2] x, int64[2, 1] i", 'y = ScatterND<reduction = "none">(x, i, x)', '<reduction = "none">', ""),
    ("trilu-default", IMAGE, "y = Trilu(x)", "Trilu", "Trilu<upper = 1>"),
    ("second-output", IMAGE, "y, i = MaxPool<kernel_shape = [2, 2]>(x)", "y, i", "y"),
    ("training-mode", IMAGE + " <float p = {0.5}, bool t = {1}>", "y = Dropout(x, p, t)", "t = {1}", "t = {0}"),
    ("einsum-capitals", "float[2, 2] x", 'y = Einsum<equation = "iJ->Ji">(x)', "iJ->Ji", "ij->ji"),
    ("missing-op@10.14", IMAGE + ", float[4] s", "y = RMSNormalization(x, s)", "RMS", "Layer"),
]  # fmt: skip

CUDA = [
    ("falls-back", "float[2, 2] x", "y = Det(x)", "Det", "Abs"),
    ("op-dtype", "double[2] x", "y = Acos(x)", "Acos", "Abs"),
    ("pool-pad-reaches-kernel", IMAGE, "y = MaxPool<kernel_shape = [2, 2], pads = [2, 0, 0, 0]>(x)", "[2, 0", "[1, 0"),
    ("rnn-beyond-cudnn", LSTM, "y = LSTM<hidden_size = 2, clip = 1.0>(x, w, r)", ", clip = 1.0", ""),
    ("gru-default", LSTM.replace("8", "6"), "y = GRU<hidden_size = 2>(x, w, r)", "2>", "2, linear_before_reset = 1>"),
    ("uneven-deconv-pads", IMAGE + ", float[2, 1, 2, 2] w", "y = ConvTranspose<pads = [1, 1, 0, 0]>(x, w)", "0, 0", "1, 1"),
    ("last-index", IMAGE, "y = ArgMax<select_last_index = 1>(x)", "x = 1", "x = 0"),
]  # fmt: skip


def model(inputs, body, opset):
    inputs, _, weights = inputs.partition(" <")
    header = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]>'
    return f"{header} g ({inputs}) => (int64 size) {'<' * bool(weights)}{weights} {{ {body} size = Size(y) }}"


@pytest.mark.parametrize(
    ("target", "opset", "cases"),
    [("tensorrt", 24, TENSORRT), ("onnxruntime-cuda", 19, CUDA)],
    ids=["tensorrt", "cuda"],
)
def test_each_rule_fires_on_its_fault_and_not_on_the_mended_model(rpc, save, target, opset, cases):
    found, expected = [], []
    for number, (rule, inputs, body, fault, mend) in enumerate(cases):
        name, at, version = rule.partition("@")
        faulty = model(inputs, body, opset)
        for text, reasons in ((faulty, {name}), (faulty.replace(fault, mend), set())):
            path = save(text, f"{number}-{len(reasons)}.onnx")
            result = rpc.call("model/check", path=path, target=target + at + version)
            found.append(
                (
                    text,
                    {
                        d.get("rule", d["code"])
                        for d in result["diagnostics"]
                        if "rule" in d or d["severity"] == "error"
                    }
                    - {"opset-version"},
                )
            )
            expected.append((text, reasons))
    assert [pair for pair, wanted in zip(found, expected, strict=True) if pair != wanted] == []


def test_an_op_that_only_cuda_has(rpc, save):
    path = save(model("float[2, 4] x", "y = com.microsoft.Rfft(x)", 19))
    result = rpc.call("model/check", path=path, target=["onnxruntime", "onnxruntime-cuda"])
    assert [each["verdict"] for each in result["targets"]] == ["refuses", "takes"]


def test_the_reported_refusals_of_tensorrt_are_foreseen(rpc, shared):
    folder = shared / "cases/targets"
    cases = [
        case for case in json.loads((folder / "cases.json").read_text()) if "tensorrt" in case["verdicts"]
    ]
    assert cases
    for case in cases:
        for target in ("tensorrt", "tensorrt@10.1"):
            found = rpc.call("model/check", path=folder / case["file"], target=target)["diagnostics"]
            assert case["node"] in [d["node"] for d in found if d["severity"] == "error"], case["file"]
