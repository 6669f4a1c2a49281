import json
import struct

import pytest
import sketches
from equivalence import apply_and_verify
from harness import ROOT

CORPUS = ROOT.parent / "shared" / "corpus"


def corpus(kind):
    manifest = CORPUS / kind / "manifest.json"
    entries = json.loads(manifest.read_text()) if manifest.exists() else []
    absent = pytest.param(None, marks=pytest.mark.skip(reason="../shared is absent"))
    return [pytest.param(CORPUS / kind / entry["file"], id=entry["file"]) for entry in entries] or [absent]


def faults(rpc, path, severity="error"):
    found = rpc.call("model/check", path=path)["diagnostics"]
    return [fault for fault in found if fault["severity"] == severity]


@pytest.fixture
def mapped(rpc, tmp_path):
    """Maps a sketch, and gives a way to look at the nodes of the written file."""

    def map_sketch(sketch, passes="tf-to-ge"):
        applied = apply_and_verify(rpc, sketches.save(sketch, tmp_path), passes, tmp_path / "mapped.air")
        return lambda name: rpc.call("model/node", path=applied["output"], name=name)

    return map_sketch


@pytest.fixture
def refusal(cli, tmp_path):
    """Why a sketch is refused."""

    def refuse(sketch, passes="tf-to-ge"):
        output = tmp_path / "refused.air"
        applied = cli.json("apply", sketches.save(sketch, tmp_path), passes, "-o", output, code=1)
        assert applied["steps"] == []
        assert not output.exists()
        (skip,) = applied["skipped"]
        assert skip["refused"]
        return skip["reason"]

    return refuse


@pytest.mark.parametrize("path", corpus("tensorflow"))
def test_a_real_graph_is_mapped_and_reads_back(rpc, tmp_path, path):
    output = tmp_path / "mapped.air"
    passes = ["fuse-scopes", "tf-to-ge", "infer-layouts"]
    applied = rpc.call("pass/apply", path=path, passes=passes, output=output, brief=True)
    refusals = [skip["reason"] for skip in applied["skipped"] if skip["refused"]]
    if faults(rpc, path):
        return  # TensorFlow refuses it too, so it only has to be survived.
    assert (refusals, applied["errors"]) == ([], 0)
    assert faults(rpc, output) == []
    info = rpc.call("model/info", path=output)
    assert (info["format"], info["nodes"]) == ("ge", applied["steps"][-1]["nodes"])
    assert rpc.call("pass/preview", path=output, passes=passes, brief=True)["steps"] == []


@pytest.mark.parametrize(
    "name", ["made_cond_v2.pbtxt", "made_while_v2.pbtxt", "tfnet_cond.meta", "kws_cnn_s.pb"]
)
@pytest.mark.parametrize("output", ["mapped.air", "mapped.txt"])
def test_a_preview_shows_what_is_written(rpc, shared, tmp_path, name, output):
    apply_and_verify(
        rpc, shared / "corpus" / "tensorflow" / name, "tf-to-ge,infer-layouts", tmp_path / output
    )


@pytest.mark.parametrize("path", corpus("ge"))
def test_the_passes_bring_no_error_into_a_real_dump(rpc, path):
    passes = ["fuse-scopes", "infer-layouts", "merge-to-stream", "switch-to-stream"]
    assert rpc.call("pass/preview", path=path, passes=passes, brief=True)["errors"] == 0


def test_each_kind_of_attribute(mapped):
    node = mapped("""
        x: float32[2] = Placeholder()
        y = Neg(x) _s="text", _i=-3, _f=0.5, _b=True, _type=int64, _ints=[1, 2], _types=[bool], _empty=[]
        shapes = Neg(x) _one=raw("shape { dim { size: 2 } dim { size: -1 } }")
        open = Neg(x) _open=raw("shape { unknown_rank: true }")
        lists = Neg(x) _many=raw("list { shape { dim { size: 2 } } shape { } }")
        call = Neg(x) _call=raw('func { name: "f" attr { key: "n" value { i: 1 } } }')
    """)
    assert node("y")["attributes"] == {
        "T": "float32",
        "_s": "text",
        "_i": -3,
        "_f": 0.5,
        "_b": True,
        "_type": "int64",
        "_ints": [1, 2],
        "_types": ["bool"],
    }
    assert node("shapes")["attributes"] == {"T": "float32", "_one": [2, -1]}
    assert node("open")["attributes"]["_open"] == [-1]
    assert node("lists")["attributes"]["_many"] == [[2], []]
    assert node("call")["attributes"]["_call"] == {"group": "f", "attributes": {"n": 1}}


def test_ports_get_names_types_and_layouts(mapped):
    node = mapped("""
        x: float32[1, 3, 2, 2] = Placeholder()
        bias: float32[3] = Const() value=[1.0]
        biased = BiasAdd(x, bias, ^x) data_format="NCHW"
        sum = AddN(x, x, biased)
        order: int32[4] = Const() value=[1]
        permuted = DataFormatVecPermute(order) src_format="NCHW", dst_format="NHWC"
    """)

    def ports(name, side="inputs"):
        return [
            (port["port"], port["shape"], port["layout"], port["originLayout"]) for port in node(name)[side]
        ]

    assert ports("biased") == [("x", [1, 3, 2, 2], "NCHW", "NCHW"), ("bias", [3], "NCHW", "NCHW")]
    assert node("biased")["controlInputs"] == ["x"]
    assert ports("sum") == [(f"x{i}", [1, 3, 2, 2], "ND", "ND") for i in range(3)]
    assert (ports("permuted")[0][2], ports("permuted", "outputs")[0][2]) == ("NCHW", "NHWC")


def test_a_large_weight_is_carried_over(rpc, tmp_path):
    values = [float(i) for i in range(600)]
    path = sketches.save(f"w: float32[600] = Const() value={values}, packed=True\ny = Neg(w)", tmp_path)
    binary = rpc.call("pass/apply", path=path, passes=["sort"], output=tmp_path / "weights.pb")["output"]
    apply_and_verify(rpc, binary, "tf-to-ge", tmp_path / "weights.air")
    assert struct.pack("<600f", *values) in (tmp_path / "weights.air").read_bytes()


def test_an_op_that_the_user_declares_is_not_listed_as_unmapped(rpc, tmp_path):
    path = sketches.save(
        "x: float32[2] = Placeholder()\na = Digamma(x)\nb = Lgamma(a)\nc = Lgamma(b)\nd = Snapshot(c)",
        tmp_path,
    )

    def listed():
        introduced = rpc.call("pass/preview", path=path, passes=["tf-to-ge"])["introduced"]
        (hazard,) = (fault for fault in introduced if fault["code"] == "converter-hazard")
        assert hazard["severity"] == "warning"
        return hazard["message"].rpartition(": ")[2]

    assert listed() == "Digamma, Lgamma"
    declaration = (
        '[[op]]\nformat = "ge"\nname = "Lgamma"\ninputs = [{ name = "x" }]\noutputs = [{ name = "y" }]\n'
    )
    (tmp_path / "graphlens.toml").write_text(declaration)
    assert listed() == "Digamma"


def noted(*dims, dtype=1):
    """A port as TensorFlow's adapter for Ascend notes it on a node."""
    attributes = sketches.entries({"serialize_datatype": dtype, "serialize_shape": list(dims)})
    return f"raw('list {{ func {{ name: \"0\" {attributes} }} }}')"


def squeeze(attributes):
    return f"x: float32[2, 1, 3] = Placeholder()\ny = Squeeze(x) {attributes}"


def test_squeeze_gets_descriptors_only_in_training(mapped):
    ports = f"input_tensor_desc={noted(-1, 1, 3)}, output_tensor_desc={noted(-2, dtype=9)}"
    sketch = squeeze(f"squeeze_dims=[1], {ports}")
    assert mapped(sketch)("y")["attributes"] == {"T": "float32", "axis": [1], "squeeze_dims": [1]}
    assert mapped(squeeze(ports), "tf-to-ge:training")("y")["attributes"] == {"T": "float32"}

    attributes = mapped(sketch, "tf-to-ge:training")("y")["attributes"]
    described = [attributes[f"{side}_desc_reshape"] for side in ("input", "output")]
    assert [(port["dtype"], port["shape"], port["layout"], port["attributes"]) for port in described] == [
        ("float32", [None, 1, 3], "ND", {"real_dim_cnt": 3, "size": 12}),
        ("int64", None, "ND", {"real_dim_cnt": 1, "size": 16}),
    ]


@pytest.mark.parametrize(
    ("port", "reason"),
    [(noted(2**40, 2**40), "overflows 64 bits"), (noted(2, dtype=7), "no dtype of a known size")],
)
def test_squeeze_is_refused_if_its_size_cannot_be_told(refusal, port, reason):
    assert reason in refusal(squeeze(f"squeeze_dims=[1], input_tensor_desc={port}"), "tf-to-ge:training")


def test_an_overflow_that_ge_misses_is_a_hazard(rpc, tmp_path):
    path = sketches.save(squeeze(f"squeeze_dims=[1], input_tensor_desc={noted(2**40, -(2**40))}"), tmp_path)
    (hazard,) = rpc.call("pass/preview", path=path, passes=["tf-to-ge:training"])["introduced"]
    assert (hazard["code"], hazard["severity"], hazard["node"]) == ("converter-hazard", "warning", "y")
    assert hazard["rule"] == "squeeze-descriptor"


@pytest.mark.parametrize(("axis", "codes"), [("[1]", ["converter-hazard"]), ("[1, -1]", [])])
def test_an_axis_that_only_ge_obeys_is_a_hazard(rpc, tmp_path, axis, codes):
    path = sketches.save(f"x: float32[2, 1, 1] = Placeholder()\ny = Squeeze(x) axis={axis}", tmp_path)
    introduced = rpc.call("pass/preview", path=path, passes=["tf-to-ge"])["introduced"]
    assert [fault["code"] for fault in introduced] == codes


def test_a_refused_squeeze_writes_nothing(refusal):
    assert "both 'axis' and 'squeeze_dims'" in refusal(squeeze("axis=[1], squeeze_dims=[1]"))


def with_function(op):
    typed = "" if op == "f" else 'attr { key: "T" value { type: DT_FLOAT } }'
    return f"""
        x: float32[2] = Placeholder()
        first = f(x) typed=False
        second = f(first) typed=False
--- raw
        library {{ function {{
          signature {{
            name: "f" input_arg {{ name: "a" type: DT_FLOAT }} output_arg {{ name: "b" type: DT_FLOAT }}
          }}
          node_def {{ name: "inner" op: "{op}" input: "a" {typed} }}
          ret {{ key: "b" value: "inner:{"b" if op == "f" else "y"}:0" }}
        }} }}
    """


def test_each_call_of_a_function_gets_a_subgraph(rpc, mapped, tmp_path):
    node = mapped(with_function("Neg"))
    assert [node(name)["op"] for name in ("first", "second")] == ["PartitionedCall"] * 2
    assert node("first")["subgraphNames"] != node("second")["subgraphNames"]
    ops = rpc.call("model/info", path=tmp_path / "mapped.air")["ops"]
    assert ops == {"Data": 3, "PartitionedCall": 2, "Neg": 2, "NetOutput": 2}


def test_recursion_is_refused(refusal):
    assert "cannot recurse" in refusal(with_function("f"))
