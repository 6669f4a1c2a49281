import random

import pytest
import sketches
from equivalence import apply_and_verify
from streams import MERGES, SWITCHES, Graph, assert_same_runs

ORDERS = ["merge-to-stream,switch-to-stream", "switch-to-stream,merge-to-stream"]
VARIABLES = "".join(f"{name}: float32[] = VariableV2()\n" for name in "xyz")

# The graphs of GE's own test of the pass. Each has its sketch; its nodes, data edges and control edges
# afterwards; the inputs of each node that changes or is a Cast; and how many ways it can run.
REFERENCES = {
    "simple": (
        VARIABLES
        + """
        Less: bool[] = Less(x, y)
        Add/Switch = Switch(x, Less)
        Add/Switch_1 = Switch(y, Less)
        Square/Switch = Switch(z, Less)
        Add = Add(Add/Switch:1, Add/Switch_1:1)
        Merge = Merge(Square/Switch, Add)
        NetOutput = NetOutput(Merge)
        """,
        (13, 12, 8),
        {
            "Less_Cast": "Less ^x ^y ^z",
            "Add": "x y ^Less/StreamSwitch_t",
            "Merge": "z Add ^Less/StreamSwitch_f",
        },
        2,
    ),
    "decay": (
        """
        x: float32[] = VariableV2()
        y: float32[] = Const() value=[0.0]
        z: float32[] = VariableV2(^switch_f)
        Const: float32[] = Const(^switch_t) value=[1.0]
        Equal: bool[] = Equal(x, y)
        identity = Identity(Equal)
        Switch = Switch(identity, identity)
        switch_t = Identity(Switch:1)
        switch_f = Identity(Switch)
        Switch_1 = Switch(x, identity)
        truediv = Mul(z, Switch_1)
        Ceil = Ceil(truediv)
        Merge = Merge(Ceil, Const)
        NetOutput = NetOutput(Merge)
        """,
        (18, 16, 10),
        {
            "identity_Cast": "identity ^identity ^x",
            "switch_t": "identity ^identity/StreamSwitch_t",
            "switch_f": "identity ^identity/StreamSwitch_f",
            "truediv": "z x ^identity/StreamSwitch_f",
        },
        2,
    ),
    "chained": (
        VARIABLES
        + """
        Less: bool[] = Less(x, y)
        Switch_f_1 = Switch(z, Less)
        Switch_t_1 = Switch(z, Less)
        Switch_f_2: float32[] = Switch(Merge1, Less)
        Switch_t_2 = Switch(z, Less)
        Square1 = Square(Switch_f_1)
        Square2 = Square(Switch_t_1:1)
        Square3 = Square(Switch_f_2)
        Square4 = Square(Switch_t_2:1)
        Merge1 = Merge(Square1, Square2)
        Merge2 = Merge(Square3, Square4)
        NetOutput = NetOutput(Merge2)
        """,
        (17, 16, 8),
        {
            "Less_Cast": "Less ^z",
            "Square1": "z ^Less/StreamSwitch_f",
            "Square2": "z ^Less/StreamSwitch_t",
            "Square3": "Merge1 ^Less/StreamSwitch_f",
            "Square4": "z ^Less/StreamSwitch_t",
        },
        2,
    ),
    "nested": (
        VARIABLES
        + """
        Greater: bool[] = Greater(x, y)
        Less: bool[] = Less(x, y)
        greater/Switch_t = Switch(x, Greater)
        greater/Switch_f = Switch(Less, Greater)
        less/Switch_t = Switch(y, greater/Switch_f)
        less/Switch_f = Switch(z, greater/Switch_f)
        Merge1 = Merge(less/Switch_t:1, less/Switch_f)
        Merge2 = Merge(greater/Switch_t:1, Merge1)
        NetOutput = NetOutput(Merge2)
        """,
        (20, 19, 14),
        {
            "Greater_Cast": "Greater ^Less ^x",
            "Less_Cast": "Less ^Greater/StreamSwitch_f ^y ^z",
            "Merge1": "y z ^Less/StreamSwitch_f ^Less/StreamSwitch_t",
            "Merge2": "x Merge1 ^Greater/StreamSwitch_t",
        },
        2,
    ),
}


def save_reference(name, kind, folder):
    sketch = REFERENCES[name][0]
    return sketches.save(sketch if kind == "ge" else sketch.replace("NetOutput(", "Identity("), folder, kind)


def edges_of(node):
    return " ".join(node.inputs + sorted(f"^{name}" for name in node.controls))


def lower(rpc, path, passes, output):
    """Gives the graph before and after."""
    apply_and_verify(rpc, path, passes, output)
    after = Graph(rpc, output)
    assert not {node.op for node in after.nodes.values()} & (SWITCHES | MERGES)
    return Graph(rpc, path), after


@pytest.mark.parametrize("kind", ["ge", "tensorflow"])
@pytest.mark.parametrize("name", REFERENCES)
def test_switches_are_lowered_as_ge_lowers_them(rpc, tmp_path, name, kind):
    _, counts, edges, _ = REFERENCES[name]
    path = save_reference(name, kind, tmp_path)
    applied = apply_and_verify(rpc, path, "switch-to-stream", tmp_path / "after.pbtxt")
    assert applied["introduced"] == []
    before, after = Graph(rpc, path).nodes, Graph(rpc, applied["output"]).nodes
    nodes = after.values()
    assert (len(nodes), sum(len(n.inputs) for n in nodes), sum(len(n.controls) for n in nodes)) == counts
    expected = {name: edges_of(node) for name, node in before.items() if node.op != "Switch"} | edges
    assert {name: edges_of(after[name]) for name in expected} == expected


@pytest.mark.parametrize("passes", ORDERS)
@pytest.mark.parametrize("kind", ["ge", "tensorflow"])
@pytest.mark.parametrize("name", REFERENCES)
def test_the_same_nodes_run(rpc, tmp_path, name, kind, passes):
    before, after = lower(rpc, save_reference(name, kind, tmp_path), passes, tmp_path / "after.pbtxt")
    assert len(assert_same_runs(before, after)) == REFERENCES[name][3]


def test_the_simulator_notices_a_lost_edge_and_swapped_branches(rpc, tmp_path):
    before, after = lower(rpc, save_reference("simple", "ge", tmp_path), ORDERS[0], tmp_path / "after.txt")
    for controls in ([], ["Less/StreamSwitch_f"]):
        after.nodes["Add"].controls = controls
        after.order.sort(key=lambda name: name.startswith(("Add", "Merge", "NetOutput")))
        with pytest.raises(AssertionError):
            assert_same_runs(before, after)


CORPUS = [
    "made_cond_v1.pbtxt",
    "made_polynomial_decay_cycle_cond_v1.pbtxt",
    "made_chained_conds_v1.pbtxt",
    "made_nested_case_v1.pbtxt",
    "made_while_v1.pbtxt",
    "kws_crnn_s.pb",
    "kws_gru_s.pb",
    "kws_lstm_s.pb",
    "mtcnn.pb",
    "tfnet_cond.meta",
    "tfnet_kmeans.meta",
    "tfnet_lstm_crf_ner.meta",
    "tfnet_vd_cnn.meta",
]


@pytest.mark.parametrize("name", CORPUS)
def test_the_same_nodes_run_in_real_graphs(rpc, shared, tmp_path, name):
    path = shared / "corpus" / "tensorflow" / name
    output = tmp_path / f"after{path.suffix}"
    ways = [*((passes, output) for passes in ORDERS), (f"tf-to-ge,{ORDERS[0]}", tmp_path / "after.air")]
    for passes, written in ways if name.startswith("made") else ways[:1]:
        before, after = lower(rpc, path, passes, written)
        assert len(assert_same_runs(before, after)) > 1


def random_flow(chance):
    """Switches, Merges and control edges in any arrangement, also those that no cond or case gives."""
    lines = ["x: float32[] = Placeholder()", *(f"p{i}: bool[] = Placeholder()" for i in range(3))]
    values, flags, nodes = ["x"], ["p0", "p1", "p2"], ["x"]
    for step in range(chance.randint(6, 22)):
        name = f"n{step}"
        kind = chance.choices(["switch", "flag", "merge", "add", "less", "copy"], [6, 2, 3, 5, 1, 1])[0]
        a, b = chance.choice(values[-6:]), chance.choice(values)
        control = f", ^{chance.choice(nodes)}" if chance.random() < 0.2 else ""
        flag, other = chance.choice(flags), chance.choice(flags)
        line, pool, outputs = {
            "switch": (f" = Switch({a}, {flag}{control})", values, [name, f"{name}:1"]),
            "flag": (f" = Switch({other}, {flag}{control})", flags, [name, f"{name}:1"]),
            "merge": (f" = Merge({a}, {b})", values, [name]),
            "add": (f" = AddV2({a}, {b}{control})", values, [name]),
            "less": (f": bool[] = Less({a}, {b})", flags, [name]),
            "copy": (f" = Identity({flag}{control})", flags, [name]),
        }[kind]
        lines.append(name + line)
        pool.extend(outputs)
        nodes.append(name)
    return "\n".join(lines)


def test_the_same_nodes_run_in_random_graphs(rpc, tmp_path, subtests):
    hazards = 0
    for seed in range(80):
        sketch = random_flow(random.Random(seed))
        with subtests.test(seed=seed):
            path, output = sketches.save(sketch, tmp_path), tmp_path / "after.pb"
            applied = rpc.call("pass/apply", path=path, passes=[ORDERS[seed % 2]], output=output, force=True)
            assert applied["errors"] == 0, sketch
            assert_same_runs(Graph(rpc, path), Graph(rpc, output))
            hazards += any(fault["code"] == "converter-hazard" for fault in applied["introduced"])
    assert 0 < hazards < 80


def test_a_switch_that_a_signature_fetches_is_refused(rpc, tmp_path):
    graph = sketches.save(
        "x: float32[] = Placeholder()\np: bool[] = Placeholder()\ns = Switch(x, p)", tmp_path
    )
    path = tmp_path / "model.meta.pbtxt"
    signature = 'signature_def { key: "serve" value { outputs { key: "y" value { name: "s:1" } } } }'
    path.write_text(f"graph_def {{\n{graph.read_text()}}}\n{signature}\n")
    preview = rpc.call("pass/preview", path=path, passes=["switch-to-stream"])
    assert preview["steps"] == []
    assert [(skip["node"], skip["refused"]) for skip in preview["skipped"]] == [("s", True)]
    assert "fetched by its name" in preview["skipped"][0]["reason"]


def test_a_function_is_lowered_too(rpc, tmp_path):
    typed = 'attr { key: "T" value { type: DT_FLOAT } }'
    two = sketches.entries({"N": 2})
    library = f"""library {{ function {{
      signature {{
        name: "f" input_arg {{ name: "a" type: DT_FLOAT }} input_arg {{ name: "p" type: DT_BOOL }}
        output_arg {{ name: "b" type: DT_FLOAT }}
      }}
      node_def {{ name: "s" op: "Switch" input: "a" input: "p" {typed} }}
      node_def {{ name: "n" op: "Neg" input: "s:output_true:0" {typed} }}
      node_def {{ name: "m" op: "Merge" input: ["s:output_false:0", "n:y:0"] {typed} {two} }}
      ret {{ key: "b" value: "m:output:0" }}
    }} }}"""
    graph = "x: float32[] = Placeholder()\nq: bool[] = Placeholder()\ny = f(x, q) typed=False"
    path, output = sketches.save(f"{graph}\n--- raw\n{library}", tmp_path), tmp_path / "after.pb"
    apply_and_verify(rpc, path, ORDERS[1], output)
    assert rpc.call("model/node", path=output, name="n")["controlInputs"] == ["p/StreamSwitch_t"]
    merge = rpc.call("model/node", path=output, name="m")
    assert (merge["op"], [value["name"] for value in merge["inputs"]]) == ("StreamMerge", ["a", "n"])


def test_edges_that_pile_up_are_refused(rpc, tmp_path):
    lines = ["x: float32[] = Placeholder()", "q: bool[] = Placeholder()", "s0 = Switch(x, q)"]
    for i in range(1, 5000):
        lines += [f"q{i}: bool[] = Placeholder()", f"s{i} = Switch(s{i - 1}:1, q{i})"]
        lines += [f"o{i} = Switch(x, q{i})", f"e{i} = Neg(o{i})"]
    path = sketches.save("\n".join(lines), tmp_path)
    (skip,) = rpc.call("pass/preview", path=path, passes=["switch-to-stream"], brief=True)["skipped"]
    assert skip["refused"]
    assert "which is the limit" in skip["reason"]
