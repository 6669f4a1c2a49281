"""`graphlens cost`, against counts that are worked out in the tests."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

HEADER = '<ir_version: 10, opset_import: ["": 21, "local": 1, "com.microsoft": 1]>\n'
RANDOM = np.random.default_rng(0)


def model(text, **weights):
    """A weight is an array, or the shape of a random one."""
    proto = onnx.parser.parse_model(HEADER + text)
    for name, given in weights.items():
        array = RANDOM.normal(size=given).astype(np.float32) if isinstance(given, tuple) else given
        proto.graph.initializer.append(numpy_helper.from_array(array, name))
    return proto


def at(amount, **sizes):
    return (
        eval(amount, {"__builtins__": {"max": max, "min": min}}, sizes) if isinstance(amount, str) else amount
    )


def by_name(cost, field):
    return {group["name"]: group[field] for group in cost["groups"]}


@pytest.fixture
def blocks(save):
    proto = model(
        """g (int64[batch, length] ids) => (float[batch, length, 50] y) {
          e = Gather(table, ids)
          a = MatMul(e, up)
          b = Relu(a)
          t = Transpose(down)
          c = MatMul(b, t)
          y = MatMul(c, head)
        }""",
        table=(table := RANDOM.normal(size=(50, 8)).astype(np.float32)),
        up=(8, 32),
        down=(8, 32),
        head=table.T.copy(),
        spare=(3,),
    )
    scopes = ["embed", "body/body.0/up", "body/body.0", "body/body.1", "body/body.1/down", "head"]
    for node, scope in zip(proto.graph.node, scopes, strict=True):
        node.name = f"/{scope}/{node.op_type}"
    return save(proto)


def test_modules_are_cut_at_the_numbered_blocks(cli, blocks):
    cost = cli.json("cost", blocks, "--dim", "batch=2,length=5", code=0)
    assert [(each["name"], each["parameters"], each["multiplyAdds"]) for each in cost["groups"]] == [
        ("embed", 400, 0),
        ("body.0", 256, 2560),
        ("body.1", 256, 2560),
        ("head", 400, 4000),
        ("(unread weights)", 3, 0),
    ]
    assert by_name(cli.json("cost", blocks, "--depth", 1), "parameters")["body"] == 512
    assert "body.1.down" in by_name(cli.json("cost", blocks, "--depth", 3), "parameters")


@pytest.mark.parametrize("by", ["module", "op", "node"])
def test_groups_add_up_and_info_agrees(rpc, blocks, by):
    cost, info = rpc.call("model/cost", path=blocks, by=by), rpc.call("model/info", path=blocks)
    for field, total in {"parameters": 1315, "weightBytes": 5260, "multiplyAdds": 912 * 21}.items():
        assert sum(at(group[field], batch=3, length=7) for group in cost["groups"]) == total
        assert at(cost[field], batch=3, length=7) == total
        assert cost[field] == info[field]
    assert cost["dtypes"] == {"float32": {"parameters": 1315, "weightBytes": 5260}}


def test_a_weight_is_charged_to_the_node_that_applies_it(rpc, blocks):
    assert by_name(rpc.call("model/cost", path=blocks, by="op"), "parameters")["MatMul"] == 912
    nodes = rpc.call("model/cost", path=blocks, by="node")["groups"]
    assert {each.get("nodeId"): each["weightBytes"] for each in nodes}["main#4"] == 1024


def test_duplicates_include_a_transpose_but_no_other_order(cli, save, blocks):
    [tied] = cli.json("cost", blocks)["duplicates"]
    assert (tied["name"], tied["copies"]) == ("table", [{"name": "head", "transposed": True}])
    square = RANDOM.normal(size=(40, 40)).astype(np.float32)
    swapped = square.copy()
    swapped[30, [1, 2]] = square[30, [2, 1]]
    proto = model("g (float x) => (float y) { y = Neg(x) }", a=square, b=swapped, c=square, d=square.T.copy())
    cost = cli.json("cost", save(proto, "squares.onnx"))
    assert [each["copies"] for each in cost["duplicates"]] == [
        [{"name": "c", "transposed": False}, {"name": "d", "transposed": True}]
    ]
    assert cost["duplicateBytes"] == 2 * 6400


def test_weights_that_cannot_be_read_are_not_called_unique(cli, tmp_path):
    proto = model("g (float x) => (float y) { y = Neg(x) }", a=(40, 40), b=(40, 40))
    onnx.save(proto, tmp_path / "m.onnx", save_as_external_data=True, location="gone")
    (tmp_path / "gone").unlink()
    assert "Duplicates among 2 weights are unknown" in cli.run("cost", tmp_path / "m.onnx", code=0).out


def test_the_peak_is_the_greatest_of_what_may_be(rpc, save):
    text = """g (float[n, 4] x) => (float[n, 4] y) {
      wide = MatMul(x, up)
      h = MatMul(wide, down)
      t = Transpose(h)
      square = MatMul(h, t)
      y = MatMul(square, x)
    }"""
    path = save(model(text, up=(4, 100), down=(100, 4)))
    formula = rpc.call("model/cost", path=path)["peakActivationBytes"]
    for n, elements, node in ((2, 2 * (4 + 100 + 4), "main#1"), (500, 500 * (4 + 4 + 4 + 500), "main#3")):
        cost = rpc.call("model/cost", path=path, dims={"n": n})
        assert at(formula, n=n) == cost["peakActivationBytes"] == 4 * elements
        assert cost["peakAt"]["nodeId"] == node


def test_what_is_unknown_is_said_to_be(cli, save):
    text = """g (float[4, 4] x) => (float y) {
      a = MatMul(x, x)
      u = local.Mystery(a)
      y = MatMul(u, u)
    }"""
    path = save(model(text.replace("float y", "float[] y")))
    cost = cli.json("cost", path)
    assert [(each["op"], each["reason"]) for each in cost["uncountedNodes"]] == [
        ("Mystery", "unknownOps"),
        ("MatMul", "unknownShapes"),
    ]
    assert (cost["multiplyAdds"], cost["uncountedValues"]) == (64, 2)
    shown = cli.run("cost", path)
    assert "at least 64 (not counted" in shown.out
    assert "at least 128 B" in shown.out
    assert "no open size named 'bach'" in cli.run("cost", path, "--dim", "bach=1", code=2).err


def test_a_size_without_a_name_gets_one(rpc, save):
    path = save(model("g (float[?, 4] x) => (float[?, 4] y) { y = MatMul(x, w) }", w=(4, 4)))
    assert rpc.call("model/cost", path=path)["multiplyAdds"] == "16*x_0"
    assert rpc.call("model/cost", path=path, dims={"x_0": 3})["multiplyAdds"] == 48


BRANCHES = """g (float[n, 4] x, bool c) => (float[n, 4] y) {
  %s
  y = If(chosen) <then_branch = t () => (float[n, 4] p) { p = MatMul(x, w) },
                  else_branch = f () => (float[n, 4] q) { h = MatMul(x, w) q = MatMul(h, w) }>
}"""


def test_of_branches_that_data_picks_the_most_costly_counts(rpc, save):
    cost = rpc.call("model/cost", path=save(model(BRANCHES % "chosen = Not(c)", w=(4, 4))))
    assert (cost["multiplyAdds"], cost["parameters"]) == ("32*n", 16)
    assert [(each["multiplyAdds"], each["runs"], each["worstCase"]) for each in cost["subgraphs"]] == [
        ("16*n", 0, True),
        ("32*n", 1, True),
    ]


def test_of_branches_that_sizes_pick_the_taken_one_counts(rpc, save):
    condition = "s = Size(x) limit = Constant<value_int = 40>() chosen = Greater(s, limit)"
    path = save(model(BRANCHES % condition, w=(4, 4)))
    formula = rpc.call("model/cost", path=path)["multiplyAdds"]
    for n, count in ((5, 160), (20, 320), (30, 480)):
        assert at(formula, n=n) == rpc.call("model/cost", path=path, dims={"n": n})["multiplyAdds"] == count


@pytest.mark.parametrize(
    ("trips", "go_on", "count"),
    [
        ("Constant<value_int = 7>()", "Identity(go)", 7 * 48),
        ("Size(x)", "Identity(go)", 12 * 48),
        ("Identity(asked)", "Identity(go)", "48*iterations"),
        ("Constant<value_int = 7>()", "Identity(c)", "48*iterations"),
    ],
)
def test_a_loop_counts_each_iteration(rpc, save, trips, go_on, count):
    text = f"""g (float[3, 4] x, int64 asked, bool c) => (float[3, 4] y) {{
      trips = {trips}
      y = Loop(trips, "", x) <body = b (int64 i, bool go, float[3, 4] h) => (bool more, float[3, 4] next) {{
        more = {go_on}
        next = MatMul(h, w)
      }}>
    }}"""
    path = save(model(text, w=(4, 4)))
    assert rpc.call("model/cost", path=path)["multiplyAdds"] == count
    if isinstance(count, str):
        assert rpc.call("model/cost", path=path, dims={"iterations": 2})["multiplyAdds"] == 96


def test_a_scan_counts_each_step(rpc, save):
    text = """g (float[2, steps, 4] x) => (float[steps, 2, 4] y) {
      y = Scan(x) <num_scan_inputs = 1, scan_input_axes = [-2],
                   body = b (float[2, 4] row) => (float[2, 4] out) { out = MatMul(row, w) }>
    }"""
    assert rpc.call("model/cost", path=save(model(text, w=(4, 4))))["multiplyAdds"] == "32*steps"


def test_each_call_of_a_function_counts_at_its_own_shapes(rpc, save):
    text = """g (float[2, 4] x) => (float[2, 3] y) {
      [first] h = local.Linear(x, a)
      [second] y = local.Linear(h, b)
    }
    <domain: "local", opset_import: ["": 21]>
    Linear (v, w) => (out) { out = MatMul(v, w) }"""
    cost = rpc.call("model/cost", path=save(model(text, a=(4, 8), b=(8, 3))), by="node")
    assert by_name(cost, "multiplyAdds") == {"first": 64, "second": 48}
    assert by_name(cost, "parameters") == {"first": 32, "second": 24}
    assert cost["peakActivationBytes"] == 4 * (8 + 16)


def test_fused_attention_counts_as_its_products_do(rpc, save):
    text = """g (float[1, 5, 16] x, float[1, 1, 3, 8] past) => (float[1, 5, 16] y) {
      [fused] a = com.microsoft.Attention<num_heads = 2>(x, qkv, bias)
      [heads] b = com.microsoft.MultiHeadAttention<num_heads = 2>(a, a, a)
      k = MatMul(b, narrow)
      [grouped] y, pk, pv = com.microsoft.GroupQueryAttention<num_heads = 2, kv_num_heads = 1>(
          b, k, k, past, past, lengths, total)
    }"""
    proto = model(text, qkv=(16, 48), bias=(48,), narrow=(16, 8), lengths=np.int32([7]), total=np.int32([8]))
    counts = by_name(rpc.call("model/cost", path=save(proto), by="node"), "multiplyAdds")
    per_key = 5 * 16 * 2
    assert (counts["fused"], counts["heads"]) == (5 * 16 * 48 + 5 * per_key, 5 * per_key)
    assert counts["grouped"] == 8 * per_key


def test_packed_weights_count_as_the_matrix_that_they_stand_for(rpc, save):
    text = """g (float[1, 40] x) => (float[1, 6] y) {
      h = com.microsoft.MatMulNBits<K = 40, N = 32, bits = 4, block_size = 32>(x, packed, scales)
      w = DequantizeLinear<axis = 0, block_size = 16>(nibbles, steps)
      y = MatMul(h, w)
    }"""
    proto = model(text, packed=np.zeros((32, 2, 16), np.uint8), scales=(64,), steps=(2, 6))
    proto.graph.initializer.append(helper.make_tensor("nibbles", onnx.TensorProto.INT4, [32, 6], [1] * 192))
    cost = rpc.call("model/cost", path=save(proto))
    assert cost["parameters"] == cost["multiplyAdds"] == 40 * 32 + 32 * 6
    assert {dtype: each["weightBytes"] for dtype, each in cost["dtypes"].items()} == {
        "uint8": 1024,
        "int4": 96,
        "float32": 4 * (64 + 12),
    }
    assert cost["quantization"]["weightsOnly"]["share"] == 1


QUANTIZED = """g (float[1, 300] x) => (float[1, 100] y) {
  [quantize] q = QuantizeLinear(x, step)
  d = DequantizeLinear(q, step)
  [weight] w = DequantizeLinear(stored, steps)
  h = MatMul(d, w)
  [left] y = MatMul(h, plain)
}"""


def quantized(step=0.1, last_step=0.1):
    steps = np.float32([*[0.1] * 299, last_step])
    stored = np.ones((300, 300), np.int8)
    return model(QUANTIZED, step=np.array(step, np.float32), stored=stored, steps=steps, plain=(300, 100))


def test_the_share_that_is_quantized(cli, save, blocks):
    found = cli.json("cost", save(quantized(last_step=0), "q.onnx"))["quantization"]
    assert (found["quantized"]["share"], found["float"]["multiplyAdds"]) == (0.75, 30_000)
    assert ([each["node"] for each in found["floatNodes"]], found["brokenScales"]) == (["left"], [])
    assert cli.json("cost", blocks)["quantization"] is None


@pytest.mark.parametrize(
    ("scales", "node", "needs_weights"),
    [
        ({"step": 1.3e36}, "quantize", False),
        ({"step": 0}, "quantize", False),
        ({"step": np.inf}, "quantize", False),
        ({"last_step": 1.3e36}, "weight", True),
    ],
)
def test_a_broken_scale_is_one_warning_and_no_advice_on_float16(cli, rpc, save, scales, node, needs_weights):
    path = save(quantized(**scales))

    def warnings(**params):
        found = rpc.call("model/check", path=path, **params)["diagnostics"]
        return [each for each in found if each["code"] != "unused-opset"]

    assert [(each["code"], each["node"]) for each in warnings(weights=True)] == [("quantization", node)]
    assert len(warnings()) == (0 if needs_weights else 1)
    assert warnings(weights=True)[0]["message"] in cli.run("cost", path).out


def test_every_real_model_adds_up(rpc, shared):
    paths = [*shared.glob("corpus/exports/*.onnx"), *sorted(shared.glob("corpus/onnx/*.onnx"))[::3]]
    for path in [*paths, *sorted(shared.glob("corpus/tensorflow/*.pb"))[::4], *shared.glob("corpus/ge/*.om")]:
        cost = rpc.call("model/cost", path=path)
        for field in ("parameters", "weightBytes", "multiplyAdds"):
            total = sum(at(group[field], **cost["sampleSizes"]) for group in cost["groups"])
            assert total == at(cost[field] or 0, **cost["sampleSizes"]), path
