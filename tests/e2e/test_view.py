"""What the daemon puts into a picture of the graph."""

import graphlib
import itertools
import json
import random
import re
from collections import Counter

import numpy as np
import pytest
from harness import RpcError
from onnx import TensorProto, helper, numpy_helper
from samples import adder, chain, model_of

BRANCHES = """
<ir_version: 10, opset_import: ["": 18, "local": 1]>
net (float[2] x, bool go) => (float[2] y) {
  [outer] a = Relu(x)
  [branch] b = If(go) <
    then_branch = yes () => (float[2] t) { [inner] t = Neg(a) },
    else_branch = no () => (float[2] e) { [other] e = Abs(x) }>
  [call] y = local.Twice(b)
}
<domain: "local", opset_import: ["": 18]>
Twice (v) => (w) { [double] w = Add(v, v) }
"""

WITH_IDENTITY = """
<ir_version: 10, opset_import: ["": 18]>
net (float[2] x) => (float[2] y) {
  [first] a = Relu(x)
  [idle] b = Identity(a)
  [last] y = Neg(b)
}
"""


class View:
    def __init__(self, rpc, path, **params):
        self.result = rpc.call("model/view", path=path, **params)
        self.boxes = {box["id"]: box for box in self.result["boxes"]}
        self.open = [box["id"] for box in self.boxes.values() if box.get("open")]

    def __getitem__(self, name):
        (box,) = (box for box in self.boxes.values() if name in (box.get("name"), box["title"]))
        return box

    def name_of(self, box_id):
        return self.boxes[box_id].get("name") or self.boxes[box_id]["title"]

    def titles(self, kind):
        return [box["title"] for box in self.boxes.values() if box["kind"] == kind]

    def edges(self, field="label"):
        edges = self.result["edges"]
        return {(self.name_of(edge["from"]), self.name_of(edge["to"])): edge.get(field) for edge in edges}

    def assert_is_sound(self, nodes):
        """Each node is counted once, parents come first, and folding has made no cycle."""
        assert len(self.boxes) == len(self.result["boxes"])
        seen, held = set(), Counter()
        for box in self.boxes.values():
            assert "parent" not in box or (box["parent"] in seen and self.boxes[box["parent"]]["open"])
            seen.add(box["id"])
            held[box.get("parent")] += box.get("nodes", 0)
        assert held[None] == nodes
        for box in map(self.boxes.get, self.open):
            assert held[box["id"]] + (box["kind"] == "node") == box.get("nodes", 0)
        order = graphlib.TopologicalSorter()
        for edge in self.result["edges"]:
            assert {edge["from"], edge["to"]} <= seen
            order.add(edge["to"], edge["from"])
        order.prepare()


def named_chain(names):
    nodes = [
        helper.make_node("Relu", [f"v{at - 1}" if at else "x"], [f"v{at}"], name)
        for at, name in enumerate(names)
    ]
    return model_of(nodes, output=f"v{len(names) - 1}")


def layers(count):
    parts = [f"{part}/op{at}" for part in ("attention", "mlp") for at in range(10)]
    return named_chain([f"/layers.{layer}/{part}" for layer in range(count) for part in parts])


def test_a_small_model_is_whole_with_shapes_on_its_edges(rpc, save):
    view = View(rpc, save(adder()))
    assert view.edges() == {("x", "negate"): "batch×4", ("negate", "sum"): "batch×4", ("sum", "y"): "batch×4"}
    assert view["x"]["subtitle"] == "float32 batch×4"
    assert (view["sum"]["id"], view["sum"]["title"], view["sum"]["category"]) == ("main#1", "Add", "math")


def test_constants_are_labels(rpc, save):
    weight = numpy_helper.from_array(np.ones((4, 6), np.float32), "w")
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["h"], "dense"),
        helper.make_node("Constant", [], ["to"], "literal", value_ints=[-1, 3]),
        helper.make_node("Reshape", ["h", "to"], ["y"], "reshape"),
    ]
    path = save(model_of(nodes, initializers=[weight]))
    view = View(rpc, path)
    assert view.titles("node") == ["MatMul", "Reshape"]
    assert view["dense"]["labels"] == [{"kind": "constant", "key": "B", "text": "4×6"}]
    assert view["reshape"]["labels"] == [{"kind": "constant", "key": "shape", "text": "= [-1, 3]"}]
    for name, reader in {"w": "dense", "literal": "reshape"}.items():
        assert View(rpc, path, reveal=name).result["focus"] == view[reader]["id"]


def test_an_edge_says_what_a_computed_shape_holds(rpc, save):
    nodes = [
        helper.make_node("Shape", ["x"], ["s"], "shape"),
        helper.make_node("ReduceMax", ["x"], ["top"], "max", keepdims=0),
        helper.make_node("Expand", ["top", "s"], ["y"], "expand"),
    ]
    edges = View(rpc, save(model_of(nodes))).edges()
    assert (edges["shape", "expand"], edges["max", "expand"]) == ("= [batch, 4]", "scalar")


def test_long_symbols_are_shortened_before_the_rank_is(rpc, save):
    model = model_of([helper.make_node("Relu", ["x"], ["y"])])
    dims = [f"a_very_long_name_that_an_exporter_made_up_{at}" for at in range(3)]
    model.graph.input[0].CopyFrom(helper.make_tensor_value_info("x", TensorProto.FLOAT, dims))
    shown = View(rpc, save(model))["x"]["subtitle"].split("×")
    assert [(dim.count("…"), dim[-1]) for dim in shown] == [(1, "0"), (1, "1"), (1, "2")]


def test_a_folded_group_of_inputs_is_a_label_in_its_readers(rpc, save):
    nodes = [
        helper.make_node("Add", [f"v{at - 1}" if at else "x", f"w{at}"], [f"v{at}"], f"n{at}")
        for at in range(20)
    ]
    model = model_of(nodes, output="v19")
    model.graph.input.extend(
        helper.make_tensor_value_info(f"w{at}", TensorProto.FLOAT, [4]) for at in range(20)
    )
    view = View(rpc, save(model), open=[])
    assert len(view.edges()) == 21
    assert [(label["key"], label["text"]) for label in view["n9"]["labels"]] == [("w9", "[4]")]


def test_a_widely_shared_value_is_a_label_in_all_but_its_first_reader(rpc, save):
    nodes = [helper.make_node("Neg", ["x"], ["mask"], "source")]
    nodes += [
        helper.make_node("Add", [f"v{at - 1}" if at else "x", "mask"], [f"v{at}"], f"n{at}")
        for at in range(10)
    ]
    view = View(rpc, save(model_of(nodes, output="v9")))
    assert [to for source, to in view.edges() if source == "source"] == ["n0"]
    assert view["source"]["hiddenReaders"] == 9
    assert view["n9"]["labels"] == [{"kind": "shared", "key": "mask", "text": "batch×4", "source": "main#0"}]


@pytest.mark.parametrize(("stride", "edges"), [(5, 4), (35, 1)])
def test_a_value_that_is_read_again_far_apart_is_a_label(rpc, save, stride, edges):
    model = named_chain([f"n{at}" for at in range(120)])
    for node in model.graph.node[1 : 2 + 3 * stride : stride]:
        node.op_type = "Add"
        node.input.append("mask")
    model.graph.node.insert(0, helper.make_node("Neg", ["x"], ["mask"], "source"))
    view = View(rpc, save(model))
    assert [source for source, _ in view.edges()].count("source") == edges
    assert view["source"].get("hiddenReaders", 0) == 4 - edges


def test_scopes_fold_and_open(rpc, save):
    path = save(layers(30))
    first = View(rpc, path)
    assert first.titles("scope") == [f"layers.{at}" for at in range(30)]
    assert first["layers.3"]["subtitle"] == "20 nodes · Relu"

    opened = View(rpc, path, open=[first["layers.3"]["id"]])
    assert opened["attention"]["parent"] == opened["mlp"]["parent"] == first["layers.3"]["id"]
    assert ("/layers.2", "/layers.3/attention") in opened.edges()
    deeply = View(rpc, path, open=[], openDeeply=first["layers.3"]["id"])
    assert len(deeply.titles("node")) == 20
    for view in (first, opened, deeply):
        view.assert_is_sound(600)


def test_a_groups_id_outlasts_a_save(rpc, save):
    before = View(rpc, save(layers(30)))["layers.7"]["id"]
    model = layers(30)
    model.graph.node.insert(0, helper.make_node("Neg", ["x"], ["spare"], "/stem/Neg"))
    assert View(rpc, save(model), open=[before])["layers.7"]["open"]


def test_recorded_modules_are_groups_and_take_in_nodes_without_one(rpc, save):
    model = named_chain([f"node_{at}" for at in range(100)])
    for at, node in enumerate(model.graph.node):
        if at % 10 != 0:
            scopes = ["", "encoder", f"encoder.block.{at // 10}", node.name]
            node.metadata_props.add(key="pkg.torch.onnx.name_scopes", value=str(scopes))
    view = View(rpc, save(model))
    assert view.titles("scope") == [f"block.{at}" for at in range(10)]
    assert view["block.4"]["nodes"] == 10


def test_interleaved_scopes_are_gathered(rpc, save):
    nodes = [
        helper.make_node("Relu", [f"{side}{at - 1}" if at else "x"], [f"{side}{at}"], f"{side}/op{at}")
        for at in range(5)
        for side in "ab"
    ]
    view = View(rpc, save(model_of([*nodes, helper.make_node("Add", ["a4", "b4"], ["y"])])), open=[])
    assert view.titles("scope") == ["a", "b"]


def test_a_scope_that_is_left_and_entered_again_comes_in_parts(rpc, save):
    view = View(rpc, save(named_chain([f"{scope}/{at}" for at, scope in enumerate("aaaabbbbaaaa")])), open=[])
    assert view.titles("scope") == ["a", "b", "a"]
    view.assert_is_sound(12)


def test_a_large_model_without_scopes_is_cut_into_runs(rpc, save):
    path = save(chain(20_000))
    first = View(rpc, path)
    assert len(first.boxes) < 120
    assert first["n0"]["kind"] == "node"
    deep = View(rpc, path, open=first.open, reveal="n12345")
    assert deep.result["focus"] == deep["n12345"]["id"] == "main#12345"
    assert len(deep.boxes) < 200
    everything = View(rpc, path, open=[], openDeeply="")
    assert everything.result["cutShort"]
    for view in (first, deep, everything):
        view.assert_is_sound(20_000)


def test_past_the_limit_the_earlier_wishes_win(rpc, save):
    path = save(chain(1000))
    runs = [box["id"] for box in View(rpc, path, open=[]).boxes.values() if box["kind"] == "run"]
    view = View(rpc, path, open=runs[::-1], limit=130)
    assert (view.open, view.result["cutShort"]) == (runs[-2:], True)


def test_wide_nodes_and_many_inputs_stay_small(rpc, save):
    names = [f"x{at}" for at in range(3000)]
    model = model_of([helper.make_node("Sum", names + [f"lost{at}" for at in range(3000)], ["y"], "sum")])
    model.graph.input.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 1]) for name in names)
    view = View(rpc, save(model))
    assert len(view.boxes) < 70
    assert "3,001 inputs" in [box.get("subtitle") for box in view.boxes.values()]


@pytest.mark.parametrize("seed", range(8))
def test_any_folding_of_any_graph_is_sound(rpc, save, seed):
    chance = random.Random(seed)
    values, nodes, scope = ["x"], [], ""
    for at in range(400):
        if chance.random() < 0.15:
            scope = "".join(f"{chance.choice('abc')}/" for _ in range(chance.randrange(4)))
        nodes.append(helper.make_node("Add", chance.choices(values[-12:], k=2), [f"v{at}"], f"{scope}n{at}"))
        values.append(f"v{at}")
    if seed % 2:
        chance.shuffle(nodes)
    path = save(model_of(nodes, output="v399"))
    view = View(rpc, path)
    for _ in range(4):
        view.assert_is_sound(400)
        wanted = [box["id"] for box in view.boxes.values() if "open" in box and chance.random() < 0.7]
        view = View(rpc, path, open=wanted)


def test_subgraphs_lie_in_their_owner_with_edges_from_what_they_capture(rpc, save):
    path = save(BRANCHES)
    view = View(rpc, path)
    assert view["inner"]["parent"] == view["then_branch"]["id"]
    assert view["then_branch"]["parent"] == view["branch"]["id"]
    assert {("outer", "inner"), ("x", "other"), ("go", "branch"), ("branch", "call")} <= set(view.edges())
    folded = View(rpc, path, open=[])
    assert {("outer", "branch"), ("x", "branch")} <= set(folded.edges())
    folded.assert_is_sound(5)


def test_a_functions_body_is_a_picture_of_its_own(rpc, save):
    path = save(BRANCHES)
    body = rpc.call("model/viewNode", path=path, name="call")["function"]
    for view in (View(rpc, path, graph=body), View(rpc, path, reveal="double")):
        assert (view.result["graph"], set(view.edges())) == (
            "local::Twice",
            {("v", "double"), ("double", "w")},
        )


def test_a_neighbourhood_says_what_lies_beyond_it(rpc, save):
    view = View(rpc, save(chain(1000)), around="v500", radius=2)
    assert [box["name"] for box in view.boxes.values()] == ["n498", "n499", "n500", "n501", "n502"]
    assert view.result["focus"] == "main#500"
    assert view["n498"]["labels"] == [
        {"kind": "outside", "key": "v497", "text": "batch×4", "source": "main#497"}
    ]
    assert view["n502"]["hiddenReaders"] == 1


def test_a_neighbourhood_in_a_subgraph_stays_there(rpc, save):
    view = View(rpc, save(BRANCHES), around="inner")
    assert (view.result["graph"], list(view.edges())) == ("main/branch.then_branch", [("inner", "t")])
    assert view["inner"]["labels"][0]["source"] == "main#0"


def test_the_first_error_is_in_sight_with_its_dangling_input(rpc, save):
    path = save(chain(5000, dangling={3210}))
    view = View(rpc, path)
    assert view.result["focus"] == view["n3210"]["id"] == view.result["faults"][0]["id"]
    assert (view["n3210"]["errors"], view["missing3210"]["kind"]) == (1, "missing")
    assert ("missing3210", "n3210") in view.edges()
    (group,) = (box for box in View(rpc, path, open=[]).boxes.values() if "errors" in box)
    assert (group["kind"], group["errors"]) == ("run", 1)


def test_a_cycle_is_drawn_as_it_is(rpc, save):
    nodes = [
        helper.make_node("Add", ["x", "y"], ["a"], "one"),
        helper.make_node("Add", ["a", "y"], ["y"], "two"),
    ]
    assert {("one", "two"), ("two", "one"), ("two", "two")} <= set(View(rpc, save(model_of(nodes))).edges())


def test_a_preview_shows_what_goes_beside_what_stays(rpc, save):
    path = save(WITH_IDENTITY)
    view = View(rpc, path, passes=["eliminate-identity"])
    assert [view[name].get("mark") for name in ("first", "idle", "last")] == [None, "removed", "changed"]
    # The ids are those of the file, in which `last` is still the third.
    assert (view["idle"]["id"], view["last"]["id"]) == ("main#1", "main#2")
    marks = view.edges("mark")
    assert (marks["first", "idle"], marks["idle", "last"], marks["first", "last"]) == (
        "removed",
        "removed",
        None,
    )
    details = rpc.call("model/viewNode", path=path, passes=["eliminate-identity"], name="main#2")
    assert [(each["old"], each["new"]) for each in details["details"]] == [("b", "a")]


def test_a_removed_constant_is_a_label_in_its_removed_reader(rpc, save):
    path = save(
        WITH_IDENTITY.replace(
            "[last]", "[one] c = Constant<value_float = 1.0>()\n[dead] d = Add(a, c)\n[last]"
        )
    )
    view = View(rpc, path, passes=["eliminate-dead"], reveal="one")
    assert "Constant" not in view.titles("node")
    assert (view["dead"]["mark"], view["dead"]["labels"][0]["text"]) == ("removed", "= 1")
    assert (view.result["focus"], view.result["comparison"]["removed"]) == (view["dead"]["id"], 2)


def test_a_diff_with_another_model_or_the_save_before(rpc, save):
    old = save(WITH_IDENTITY, "old.onnx")
    View(rpc, save(WITH_IDENTITY))
    path = save(WITH_IDENTITY.replace("[idle] b = Identity", "[squash] b = Tanh"))
    for view in (View(rpc, path, oldPath=old), View(rpc, path, previous=True)):
        assert (view["squash"]["id"], view["squash"]["mark"]) == ("main#1", "added")
        assert (view["idle"]["id"], view["idle"]["mark"]) == ("removed:main#1", "removed")
        assert view.edges("mark")["first", "squash"] == "added"
    assert rpc.call("model/viewNode", path=path, oldPath=old, name="removed:main#1")["op"] == "Identity"


def test_a_preview_is_made_anew_after_a_save(rpc, save):
    for text, removed in ((WITH_IDENTITY, 1), (WITH_IDENTITY.replace("Identity", "Tanh"), 0)):
        assert View(rpc, save(text), passes=["eliminate-identity"]).result["comparison"]["removed"] == removed


def test_details_link_to_both_sides(rpc, save):
    path = save(BRANCHES)
    details = rpc.call("model/viewNode", path=path, name="outer")
    assert "rectified linear" in details["doc"]
    assert details["inputs"][0]["source"] == {"id": "input:main#0", "title": "input", "name": "x"}
    assert [reader["name"] for reader in details["outputs"][0]["readers"]] == ["inner"]
    assert (
        rpc.call("model/viewNode", path=path, name="output:main#0")["inputs"][0]["source"]["name"] == "call"
    )


def test_search_puts_whole_matches_first(rpc, save):
    found = rpc.call(
        "model/viewSearch", path=save(named_chain(["a/head", "header", "Head", "tail"])), text="HEAD"
    )
    assert (found["total"], [match["name"] for match in found["matches"]]) == (
        3,
        ["Head", "header", "a/head"],
    )
    (match,) = rpc.call("model/viewSearch", path=save(adder("bais")), text="bais")["matches"]
    assert (match["name"], match["value"]) == ("sum", "bais")


@pytest.mark.parametrize(
    ("params", "code", "message"),
    [
        ({"around": "sun"}, 3, "did you mean 'sum'"),
        ({"reveal": "input:main#7"}, 3, "no node or value"),
        ({"graph": "nowhere"}, 3, "no function"),
        ({"around": "sum", "radius": 0}, -32602, "radius"),
        ({"passes": ["sort"], "previous": True}, -32602, "one comparison"),
        ({"previous": True}, -32803, "no earlier save"),
    ],
)
def test_bad_wishes_are_named(rpc, save, params, code, message):
    with pytest.raises(RpcError, match=message) as failure:
        View(rpc, save(adder()), **params)
    assert failure.value.code == code


def test_real_exports_open_to_their_layers(rpc, shared):
    for name in ("bert-dynamo", "bert-torchscript", "vit-dynamo"):
        view = View(rpc, shared / "corpus" / "exports" / f"{name}.onnx")
        assert len(view.boxes) <= 60
        assert "_empty_nn" not in str(view.boxes)
        assert {"layer.0", "layer.1"} <= set(view.titles("scope"))


def test_runs_that_are_cut_anew_stay_open_after_a_save(rpc, save):
    def negated(count):
        model = chain(2000)
        for node in model.graph.node:
            node.name = ""
        model.graph.node[0].input[0] = f"m{count - 1}"
        for at in reversed(range(count)):
            model.graph.node.insert(0, helper.make_node("Neg", [f"m{at - 1}" if at else "x"], [f"m{at}"]))
        return model

    first = View(rpc, save(negated(1)), open=[], reveal="v1200")
    nodes = [box["id"] for box in first.boxes.values() if box["kind"] == "node"]
    since = {"since": first.result["save"], "open": first.open}
    path = save(negated(131))
    second = View(rpc, path, **since)
    moved = [f"main#{int(each.split('#')[1]) + 130}" for each in nodes]
    assert [second.result["followed"][each] for each in nodes] == moved
    assert set(moved) <= set(second.boxes)
    assert len(second.boxes) < 3 * len(first.boxes)
    assert View(rpc, path, since=since["since"], around=nodes[0]).result["focus"] == moved[0]

    save(negated(2))
    with pytest.raises(RpcError, match="no longer known"):
        View(rpc, path, **since)


def assert_says_what_diff_says(view, diff):
    shown = view.result["comparison"]
    for field in ("added", "removed", "changed"):
        assert shown[field] == len(diff[field]), field
    assert (shown["otherCount"], shown["retyped"], shown["moved"]) == (
        len(diff["others"]),
        diff["retyped"],
        diff["moved"],
    )
    ports = [(each["change"], each["name"]) for each in diff["others"] if each["kind"] in {"input", "output"}]
    ports += [("renamed", each["new"]) for each in diff["renamed"]["ports"]]
    listed = [
        (each["change"], each["name"]) for each in shown["others"] if each["kind"] in {"input", "output"}
    ]
    assert sorted(listed) == sorted(ports) or len(shown["others"]) == 100


def test_comparisons_of_real_models_say_what_diff_says(rpc, shared):
    folder = shared / "corpus" / "onnx"
    small = sorted(path for path in folder.glob("*.onnx") if path.stat().st_size < 30_000)
    for path in [*small, folder / "silero_vad.onnx"]:
        passes = {"passes": ["simplify"]}
        assert_says_what_diff_says(View(rpc, path, **passes), rpc.call("pass/preview", path=path, **passes))
    for old, new in itertools.pairwise(small):
        assert_says_what_diff_says(View(rpc, new, oldPath=old), rpc.call("model/diff", path=old, newPath=new))


def test_the_nodes_of_a_removed_branch_are_counted_on_its_owner(rpc, save):
    flat = BRANCHES[: BRANCHES.index("[branch]")] + "b = Neg(a)" + BRANCHES[BRANCHES.index("[call]") - 1 :]
    view = View(rpc, save(flat), oldPath=save(BRANCHES, "old.onnx"))
    assert view["branch"]["removed"] == view.result["comparison"]["removed"] == 3


def test_a_preview_says_that_a_pass_did_not_run(rpc, save):
    path = save(WITH_IDENTITY.replace("float", "int32").replace("Neg", "BitwiseNot"))
    (skip, *_) = View(rpc, path, passes=["convert-opset:to=14"]).result["comparison"]["skipped"]
    assert (skip["pass"], skip["refused"]) == ("convert-opset", True)


def test_a_weight_is_read_from_the_model_that_its_box_is_of(rpc, save):
    def scaled(op):
        nodes = [
            helper.make_node("Neg", ["w"], ["minus"], "fold"),
            helper.make_node(op, ["x", "minus"], ["y"], "use"),
        ]
        model = model_of(nodes)
        model.graph.initializer.append(numpy_helper.from_array(np.full((100, 1, 4), 2, np.float32), "w"))
        model.graph.output[0].type.tensor_type.ClearField("shape")
        return model

    path = save(scaled("Add"))
    made = rpc.call("model/viewTensor", path=path, passes=["fold-constants"], name="use", value="minus")
    assert made["statistics"]["mean"] == -2
    save(chain(2))
    with pytest.raises(RpcError, match="overwritten"):
        rpc.call("model/viewTensor", path=path, previous=True, name="removed:main#0", value="w")


def test_a_neighbourhood_tells_the_nodes_of_one_module_apart(rpc, shared):
    path = shared / "corpus" / "exports" / "bert-dynamo.onnx"
    softmax = rpc.call("model/find", path=path, op="Softmax")["nodes"][0]["nodeId"]
    subtitles = Counter(box.get("subtitle") for box in View(rpc, path, around=softmax).boxes.values())
    assert max(subtitles.values()) <= 2


def test_a_written_page_has_the_faults_of_a_huge_model_and_is_full(rpc, save, tmp_path):
    faults = set(range(500, 30_000, 250))
    output = tmp_path / "page.html"
    drawn = rpc.call("model/draw", path=save(chain(30_000, dangling=faults)), output=output)["drawn"]
    setup = re.search(r'id="setup"[^>]*>(.*?)</script>', output.read_text())
    snapshot = json.loads(setup[1])["snapshot"]
    names = {box.get("name") for box in snapshot["picture"]["boxes"]}
    assert {f"n{at + step}" for at in faults for step in (0, 1)} <= names
    assert 9000 < drawn == 30_000 - snapshot["leftOut"]


@pytest.mark.parametrize(("cost", "field"), [("bytes", "weightBytes"), ("multiply-adds", "multiplyAdds")])
def test_a_heat_map_adds_up_to_what_cost_says(rpc, shared, cost, field):
    path = shared / "corpus" / "exports" / "bert-dynamo.onnx"
    dims = dict.fromkeys(rpc.call("model/sizes", path=path)["symbols"], 4)
    view = View(rpc, path, cost=cost, dims=dims, openDeeply="")
    counted = rpc.call("model/cost", path=path, by="node", dims=dims)
    shares = {group["nodeId"]: group[field] / counted[field] for group in counted["groups"] if group[field]}
    nodes = {box["id"]: box["heat"] for box in view.boxes.values() if box["kind"] == "node" and "heat" in box}
    assert nodes == pytest.approx(shares)
    assert sum(box.get("heat", 0) for box in view.boxes.values() if "parent" not in box) == pytest.approx(1)
