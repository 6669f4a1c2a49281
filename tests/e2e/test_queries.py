import json
import re

import numpy as np
import onnx
import pytest
from harness import ROOT, RpcError, is_readable, most_of
from onnx import TensorProto, helper, numpy_helper

NET = """
<ir_version: 10, opset_import: ["": 21]>
net (float[batch, 4] x, bool flag) => (float[?] y)
<float[4, 3] w = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, int64[1] shape = {-1}>
{
  [dense] h = MatMul(x, w)
  [branch] r = If(flag) <
    then_branch = yes () => (float[?, ?] t) { t = LeakyRelu<alpha = 0.1>(h) },
    else_branch = no () => (float[?, ?] e) { e = Clip(h, , ) }
  >
  [flatten] y = Reshape(r, shape)
}
"""


@pytest.fixture
def net(save):
    model = onnx.parser.parse_model(NET)
    model.graph.node[1].attribute[1].g.node[0].input[:] = ["h", "", ""]
    return save(model)


def model_of(nodes=(), weights=(), inputs=(), outputs=(), **graph_fields):
    declared = [
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, [2]) for n in ns] for ns in (inputs, outputs)
    ]
    graph = helper.make_graph(nodes, "g", *declared, weights, **graph_fields)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def chain(length):
    nodes = [helper.make_node("Relu", [f"v{i}"], [f"v{i + 1}"], f"n{i}") for i in range(length)]
    return model_of(nodes, inputs=["v0"], outputs=[f"v{length}"])


def names(result):
    return [node["name"] or node["nodeId"] for node in result["nodes"]]


class TestPrint:
    def test_is_as_documented(self, cli, net):
        documented = re.search(
            r"```text\n(model onnx.*?)```", (ROOT / "docs/queries.md").read_text(), re.DOTALL
        )
        assert cli.run("print", net, code=0).out == documented[1]

    def test_pages_join_to_the_whole(self, rpc, net):
        whole = rpc.call("model/text", path=net)
        text, offset = "", 0
        while offset is not None:
            page = rpc.call("model/text", path=net, offset=offset, limit=3)
            text, offset = text + page["text"], page["nextOffset"]
        assert text == whole["text"]
        assert whole["total"] == text.count("\n")
        assert rpc.call("model/text", path=net, offset=2**40)["text"] == ""

    def test_the_command_prints_every_page(self, cli, save):
        path = save(chain(25_000))
        lines = cli.run("print", path, code=0).out.splitlines()
        assert [line.split("# ")[1] for line in lines[3:-1]] == [f"n{i}" for i in range(25_000)]
        assert cli.run("print", path, "--offset", 5, "--limit", 2).out.splitlines() == lines[5:7]

    def test_a_line_stays_one_line(self, cli, save):
        node = helper.make_node("Relu", ["a b"], ["größe"], 'x\n"y"\x1b[31m')
        model = model_of([node], inputs=["a b"], outputs=["größe"])
        assert cli.run("print", save(model)).out.splitlines()[3] == (
            r'  größe: float32[2] = Relu("a b")  # "x\n\"y\"\x1b[31m"'
        )


class TestInfo:
    def test_sums_up_a_model(self, cli, net):
        info = cli.json("info", net, code=0)
        assert info["nodes"] == 5
        assert info["ops"] == {"MatMul": 1, "If": 1, "LeakyRelu": 1, "Clip": 1, "Reshape": 1}
        assert info["opsets"] == {"": 21}
        assert info["inputs"][0] == {"name": "x", "dtype": "float32", "shape": ["batch", 4]}
        assert (info["parameters"], info["weightBytes"]) == (13, 56)
        assert [weight["name"] for weight in info["largestWeights"]] == ["w", "shape"]
        assert info["multiplyAdds"] == "12*batch"
        assert not any(info["uncounted"].values())
        assert re.search(r"multiply-adds +12,000\n", cli.run("info", net, "--input-shape", "x=1000,4").out)

    def test_constants_are_weights(self, cli, save):
        nodes = [
            helper.make_node(
                "Constant", [], ["big"], value=numpy_helper.from_array(np.ones(5000, np.float32))
            ),
            helper.make_node("Constant", [], ["list"], value_ints=[1, 2, 3]),
        ]
        path = save(model_of(nodes))
        info = cli.json("info", path)
        assert (info["weights"], info["parameters"], info["weightBytes"]) == (2, 5003, 20_024)
        assert cli.json("tensor", path, "list")["values"] == [1, 2, 3]
        assert cli.json("tensor", path, "big")["statistics"]["mean"] == 1

    def test_says_what_it_could_not_count(self, cli, save):
        path = save("""
            <ir_version: 10, opset_import: ["": 21, "local": 1, "other": 1]>
            g (float[2, 2] x, float[] u, bool c) => (float[2, 2] y) {
              a = local.Square(x)
              b = local.Square(a)
              d = MatMul(u, u)
              e = other.Mystery(x)
              y = If(c) <then_branch = t () => (float[2, 2] p) { p = MatMul(b, b) },
                         else_branch = f () => (float[2, 2] q) { q = Neg(b) }>
            }
            <domain: "local", opset_import: ["": 21]>
            Square (m) => (n) { n = MatMul(m, m) }
        """)
        info = cli.json("info", path)
        assert info["multiplyAdds"] == 24
        assert info["uncounted"] == {"unknownShapes": 1, "unknownOps": 1, "controlFlow": 0}
        assert info["nodes"] == 7
        assert "at least 24 (not counted: " in cli.run("info", path).out


class TestNode:
    def test_by_name_id_or_value(self, cli, net):
        node = cli.json("node", net, "dense", code=0)
        assert node == cli.json("node", net, "h") == cli.json("node", net, node["nodeId"])
        assert (node["op"], node["domain"], node["graph"], node["controlInputs"]) == (
            "MatMul",
            "",
            "main",
            [],
        )
        assert [(i["port"], i["origin"], i["producer"]) for i in node["inputs"]] == [
            ("A", "input", None),
            ("B", "weight", None),
        ]
        assert node["outputs"][0]["shape"] == ["batch", 3]

    def test_unnamed_consumers_can_be_asked_for(self, cli, net):
        consumers = [cli.json("node", net, c) for c in cli.json("node", net, "h")["outputs"][0]["consumers"]]
        assert [(c["op"], c["name"], c["inputs"][0]["producer"]) for c in consumers] == [
            ("LeakyRelu", None, "dense"),
            ("Clip", None, "dense"),
        ]
        assert consumers[0]["attributes"] == {"alpha": 0.1}
        assert consumers[1]["inputs"][1]["origin"] == "absent"

    def test_a_name_that_two_nodes_share_gives_way_to_the_id(self, cli, save):
        model = chain(3)
        model.graph.node[2].name = "n0"
        assert cli.json("node", save(model), "n1")["outputs"][0]["consumers"] == ["main#2"]

    def test_inputs_weights_and_subgraphs(self, cli, net):
        x, shape, branch = (cli.json("node", net, name) for name in ("x", "shape", "branch"))
        assert (x["kind"], x["shape"], x["outputs"][0]["consumers"]) == ("input", ["batch", 4], ["dense"])
        assert (shape["kind"], shape["outputs"][0]["contents"]) == ("weight", [-1])
        assert branch["captures"] == ["h"]
        assert branch["attributes"]["then_branch"] == {"graph": "main/branch.then_branch"}
        assert "graph main/branch.else_branch  1 node" in cli.run("node", net, "branch", code=0).out

    def test_on_a_terminal(self, cli, net):
        assert cli.run("node", net, "y", code=0).out == (
            "Reshape flatten  (main#2)\n\n"
            "inputs\n"
            "  data   r      float32[batch, 3]  from branch\n"
            "  shape  shape  int64[1] {-1}      weight\n\n"
            "outputs\n"
            "  reshaped  y  float32[3*batch]  graph output\n"
        )

    def test_shows_the_python_line(self, cli, save):
        model = chain(1)
        trace = '  File "/src/net.py", line 31, in forward\n    return self.act(x)\n'
        model.graph.node[0].metadata_props.add(key="pkg.torch.onnx.stack_trace", value=trace)
        assert "net.py:31\n    return self.act(x)" in cli.run("node", save(model), "n0").out

    @pytest.mark.parametrize("command", ["node", "trace", "tensor"])
    def test_a_mistyped_name_gets_the_nearest(self, cli, net, command):
        assert "'flatten'" in cli.run(command, net, "flaten", code=1).err


class TestFind:
    @pytest.mark.parametrize(
        ("flags", "expected"),
        [
            (["--op", "MatMul"], ["dense"]),
            (["--name", "*an*"], ["branch"]),
            (["--name", "t"], ["graph1#0"]),
            (["--attr", "alpha=0.1"], ["graph1#0"]),
            (["--attr", "then_branch", "--dtype", "float32"], ["branch"]),
        ],
    )
    def test_filters(self, cli, net, flags, expected):
        assert names(cli.json("find", net, *flags, code=0)) == expected

    @pytest.mark.parametrize(
        ("condition", "total"),
        [
            ("pads=1,2", 1),
            ("pads=[1, 2]", 1),
            ("pads=1", 0),
            ("pads=1,2x", 0),
            ("mode=a,b", 1),
            ("mode=a", 0),
        ],
    )
    def test_lists_and_strings(self, rpc, save, condition, total):
        path = save(model_of([helper.make_node("Op", [], ["y"], domain="d", pads=[1, 2], mode="a,b")]))
        assert rpc.call("model/find", path=path, op="d::Op", attr=condition)["total"] == total

    def test_pages(self, cli, save):
        path = save(chain(250))
        pages = [cli.json("find", path, "--offset", offset) for offset in (0, 100, 200)]
        assert [page["nextOffset"] for page in pages] == [100, 200, None]
        assert [name for page in pages for name in names(page)] == [f"n{i}" for i in range(250)]
        outcome = cli.run("find", path, "--limit", 2, code=0)
        assert (outcome.out.count("\n"), outcome.err) == (
            2,
            "2 of 250 nodes; --offset 2 shows the next page\n",
        )

    def test_no_match_and_bad_conditions(self, cli, net):
        assert "--op 'MatMul'" in cli.run("find", net, "--op", "matmul", code=1).err
        assert "--name '*dens*'" in cli.run("find", net, "--name", "dens", code=1).err
        assert "float32" in cli.run("find", net, "--dtype", "real", code=2).err


class TestTrace:
    def test_neighbourhood(self, cli, save):
        path = save(chain(9))
        around = cli.json("trace", path, "n4", code=0)
        assert [(n["name"], n["distance"]) for n in around["nodes"]] == [
            (f"n{4 + d}", d) for d in range(-2, 3)
        ]
        assert names(cli.json("trace", path, "n4", "--up", 1)) == ["n3", "n4"]
        assert names(cli.json("trace", path, "v0", "--down", 2)) == ["n0", "n1"]
        assert names(cli.json("trace", path, "n4", "--up", 9, "--down", 9, "--limit", 3)) == [
            "n3",
            "n4",
            "n5",
        ]

    def test_a_path_goes_through_subgraphs_either_way(self, cli, net):
        path = ["dense", "graph1#0", "branch", "flatten"]
        assert names(cli.json("trace", net, "x", "--to", "y", code=0)) == path
        assert names(cli.json("trace", net, "y", "--to", "x", code=0)) == path
        assert "no path" in cli.run("trace", net, "flag", "--to", "dense", code=1).err

    def test_a_deep_graph_with_a_cycle(self, rpc, save):
        model = chain(30_000)
        model.graph.node[0].input[0] = "v30000"
        assert rpc.call("model/trace", path=save(model), name="n1", to="n0", limit=1)["total"] == 30_000


NUMERIC = sorted(set(TensorProto.DataType.values()) - {TensorProto.UNDEFINED, TensorProto.STRING})


class TestTensor:
    @pytest.mark.parametrize("code", NUMERIC, ids=TensorProto.DataType.Name)
    @pytest.mark.parametrize("raw", [True, False], ids=["raw", "typed"])
    def test_every_dtype_agrees_with_numpy(self, rpc, save, code, raw):
        dtype = helper.tensor_dtype_to_np_dtype(code)
        array = np.random.default_rng(code).choice([1, 1, 2, 4, -1, -2, 0], 5001)
        array = (np.abs(array) + 1 if "e8m0" in dtype.name else array).astype(dtype)
        tensor = (
            numpy_helper.from_array(array, "w") if raw else helper.make_tensor("w", code, array.shape, array)
        )
        result = rpc.call("model/tensor", path=save(model_of(weights=[tensor])), name="w", offset=4990)

        stored = numpy_helper.to_array(tensor)
        if dtype.kind == "c":
            numbers = np.abs(stored).astype(np.float64)
            assert result["values"] == [[z.real, z.imag] for z in stored[4990:]]
        else:
            numbers = stored.astype(np.float64)
            assert [float(value) for value in result["values"]] == numbers[4990:].tolist()
        expected = {"min": numbers.min(), "max": numbers.max(), "mean": numbers.mean(), "std": numbers.std()}
        expected |= {"zeros": (numbers == 0).sum(), "nans": 0, "infinities": 0}
        assert result["statistics"] == pytest.approx(expected)
        assert result["dtype"] == dtype.name

    def test_json_stays_valid_and_integers_exact(self, cli, save):
        weights = [
            numpy_helper.from_array(np.array([np.nan, np.inf, -np.inf, 2], np.float32), "odd"),
            numpy_helper.from_array(np.array([2**64 - 1, 3], np.uint64), "huge"),
            numpy_helper.from_array(np.zeros((0, 3), np.float32), "empty"),
        ]
        path = save(model_of(weights=weights))
        odd = json.loads(cli.run("tensor", path, "odd", "--format", "json").out, parse_constant=pytest.fail)
        assert odd["values"] == ["NaN", "Infinity", "-Infinity", 2]
        assert [odd["statistics"][field] for field in ("min", "nans", "infinities")] == [2, 1, 2]
        assert cli.json("tensor", path, "huge")["statistics"]["max"] == 2**64 - 1
        assert cli.json("tensor", path, "empty")["statistics"]["mean"] is None
        assert "0 elements" in cli.run("tensor", path, "empty", code=0).out

    def test_strings(self, cli, save):
        words = [f"word\n{i}" for i in range(3000)]
        tensor = helper.make_tensor("w", TensorProto.STRING, [3000], [word.encode() for word in words])
        result = cli.json("tensor", save(model_of(weights=[tensor])), "w", "--offset", 2998)
        assert (result["values"], result["statistics"]) == (words[2998:], None)

    @pytest.mark.parametrize("indices", [[1, 5], [[0, 1], [1, 2]]], ids=["flat", "coordinates"])
    def test_sparse(self, cli, save, indices):
        values = numpy_helper.from_array(np.array([3, 9], np.float32), "w")
        sparse = helper.make_sparse_tensor(
            values, numpy_helper.from_array(np.array(indices, np.int64)), [2, 3]
        )
        result = cli.json("tensor", save(model_of(sparse_initializer=[sparse])), "w")
        assert (result["values"], result["storedElements"]) == ([0, 3, 0, 0, 0, 9], 2)
        assert (result["statistics"]["mean"], result["statistics"]["zeros"]) == (2, 4)

    def test_external_data_across_pieces(self, cli, tmp_path):
        array = np.arange(600_000, dtype=np.float32).reshape(2, -1)
        path = tmp_path / "model.onnx"
        model = model_of(weights=[numpy_helper.from_array(array, "w")])
        onnx.save(model, path, save_as_external_data=True, location="w.bin")
        result = cli.json("tensor", path, "w", "--offset", 2**18 - 1, "--limit", 2)
        assert (result["values"], result["externalFile"]) == ([2**18 - 1, 2**18], "w.bin")
        assert result["statistics"]["max"] == 599_999
        assert "[1, 0]       300000" in cli.run("tensor", path, "w", "--offset", 299_999, "--limit", 2).out

        (tmp_path / "w.bin").unlink()
        assert "w.bin" in cli.run("tensor", path, "w", code=2).err

    def test_what_is_no_weight(self, rpc, net):
        with pytest.raises(RpcError, match="computed by MatMul 'dense'"):
            rpc.call("model/tensor", path=net, name="h")


def test_every_query_answers_on_every_case(rpc, shared):
    paths = sorted((shared / "cases" / "onnx").glob("*.onnx"))
    for path in most_of(paths, lambda path: is_readable(rpc, path)):
        text = rpc.call("model/text", path=path)["text"]
        found = rpc.call("model/find", path=path)
        assert found["total"] >= rpc.call("model/info", path=path)["nodes"]
        assert not rpc.call("model/diff", path=path, newPath=path)["different"]
        for node in found["nodes"]:
            assert node["text"] in text
            assert rpc.call("model/node", path=path, name=node["nodeId"])["op"] == node["op"]
            assert rpc.call("model/trace", path=path, name=node["nodeId"])["total"] >= 1
