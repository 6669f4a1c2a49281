"""What a diagnostic says beyond its code: the cause, the cure, and nothing that merely follows."""

import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper
from samples import model_of, with_external_weights

HEADER = '<ir_version: 10, opset_import: ["" : 21, "local" : 1, "vendor" : 1, "com.microsoft" : 1]>'
FUNCTION = '<domain: "local", opset_import: ["" : 21, "local" : 1]>'


@pytest.fixture
def check(rpc, save):
    """The diagnostics, less the infos, of a ModelProto or of a text."""

    def check_model(model, **options):
        if isinstance(model, str) and not model.startswith("<"):
            model = HEADER + model
        found = rpc.call("model/check", path=save(model), **options)["diagnostics"]
        return [each for each in found if each["severity"] != "info"]

    return check_model


@pytest.fixture
def shape_of(rpc, save):
    def infer(text, name="y"):
        path = save(HEADER + text)
        assert rpc.call("model/check", path=path)["counts"]["error"] == 0
        return next(
            value
            for value in rpc.call("model/node", path=path, name=name)["outputs"]
            if value["name"] == name
        )["shape"]

    return infer


def brief(found):
    return [(each["code"], each["severity"], each["node"], each["value"]) for each in found]


def test_a_misspelt_input_is_one_error_with_the_name_that_was_meant(check):
    (found,) = check(
        "g (float[2] x) => (float[2] y) { bias = Neg(x) [sum] t = Add(x, bais) y = Mul(t, bais) }"
    )
    assert (
        found["message"] == "input 1 of Add 'sum' reads 'bais', which nothing produces; did you mean 'bias'?"
    )
    assert found["fixes"] == [{"title": "Read 'bias'", "safe": False}]
    assert "the Mul that produces 'y' reads it too" in [note["message"] for note in found["related"]]


def test_a_value_of_another_scope_is_said_to_be_there(check):
    (found,) = check("""g (bool c, float[2] x) => (float[2] y) {
        [choose] t = If(c) <then_branch = a () => (float[2] inner) { inner = Neg(x) },
                            else_branch = b () => (float[2] other) { other = Abs(x) }>
        y = Add(t, inner) }""")
    assert found["code"] == "unresolved-input"
    assert "only in another scope, main/choose.then_branch" in found["message"]


def test_dangling_unsorted_and_cyclic_are_told_apart_in_one_run(check):
    found = check("""g (float[2] x) => (float[2] y) {
        [early] a = Neg(b)   [late] b = Abs(x)
        [p] c = Add(a, e)    [q] d = Neg(c)    [r] e = Neg(d)
        [lost] y = Add(e, nowhere) }""")
    assert [(each["code"], each["node"]) for each in found] == [
        ("unsorted-nodes", "early"),
        ("cycle", "p"),
        ("unresolved-input", "lost"),
    ]
    assert found[1]["message"].endswith("p -> q -> r -> p")


def test_a_cycle_through_a_capture_is_found(check):
    found = check("""g (bool c) => (float[2] y) {
        [choose] t = If(c) <then_branch = a () => (float[2] p) { p = Neg(y) },
          else_branch = b () => (float[2] q) { q = Abs(y) }>
        y = Neg(t) }""")
    assert brief(found) == [("cycle", "error", "choose", None)]


def test_an_in_place_write_shows_both_producers_and_is_no_cycle(check):
    (found,) = check("g (float[2] x) => (float[2] y) { [first] t = Neg(x) [second] t = Abs(t) y = Neg(t) }")
    assert brief([found]) == [("duplicate-output", "error", "second", "t")]
    assert [note["node"] for note in found["related"]] == ["first"]


@pytest.mark.parametrize(("inner", "expected"), [("x", ["duplicate-output"]), ("y", []), ("later", [])])
def test_a_branch_may_reuse_only_names_that_it_cannot_see(check, inner, expected):
    found = check(f"""g (bool c, float[2] x) => (float[2] later) {{
        y = If(c) <then_branch = a () => (float[2] {inner}) {{ {inner} = Neg(x) }},
          else_branch = b () => (float[2] q) {{ q = Abs(x) }}>
        later = Neg(y) }}""")
    assert [each["code"] for each in found] == expected


def test_waste_is_never_an_error(rpc, save):
    path = save(
        HEADER
        + """g (float[2] x, float[2] spare) => (float[2] y) <float[1] w = {1}, float[1] idle = {1}> {
        [fixed] k = Neg(w)  y = Add(x, k)  [dead] z = Abs(x) }"""
    )
    assert brief(rpc.call("model/check", path=path)["diagnostics"]) == [
        *[("unused-opset", "info", None, None)] * 3,
        ("unused-input", "warning", None, "spare"),
        ("unused-initializer", "warning", None, "idle"),
        ("constant-node", "info", "fixed", None),
        ("dead-node", "warning", "dead", None),
    ]


def test_what_a_cut_edge_leaves_behind_is_not_called_dead(check):
    found = check("g (float[2] x) => (float[2] y) { a = Neg(x) b = Neg(a) [cut] y = Neg(missing) }")
    assert brief(found) == [("unresolved-input", "error", "cut", "missing")]


def test_a_mismatch_points_to_where_each_size_came_from(check):
    (found,) = check("""g (float[n, 6] x, float[6, 4] w1, float[5, 3] w2) => (float[n, 3] y) {
        a = MatMul(x, w1)  b = Relu(a)  c = Transpose(b)  d = Transpose(c)  [head] y = MatMul(d, w2) }""")
    assert found["node"] == "head"
    assert [note["value"] for note in found["related"]] == ["w1", "w2"]
    assert found["related"][0]["message"].startswith("the 4 on axis 1 of 'd' comes from input 'w1'")


def test_a_size_is_traced_through_shape_arithmetic(check):
    (found,) = check("""g (float[7, 2] ruler, float[14] x, float[3, 2] w) => (float[?, 2] y) {
        s = Shape(ruler)  r = Reshape(x, s)  y = Add(r, w) }""")
    assert [note["value"] for note in found["related"]] == ["ruler", "w"]


def test_a_type_mismatch_points_to_the_cast_and_offers_one(check):
    (found,) = check(
        """g (float[2] x) => (float[2] y) { [narrow] h = Cast<to=10>(x)  r = Relu(h)  y = Add(x, r) }"""
    )
    assert [(note["node"], note["value"]) for note in found["related"]] == [(None, "x"), ("narrow", "h")]
    assert found["fixes"] == [{"title": "Cast 'r' to float32", "safe": False}]


@pytest.mark.parametrize(
    ("opset", "node", "says"),
    [
        (17, "Gelu(x)", "exists only from opset 20"),
        (18, "ReduceMean<axes=[0]>(x)", "it became input 1 (axes) in opset 18"),
        (13, "Shape<start=0>(x)", "it exists only from opset 15"),
        (18, "Rleu(x)", "did you mean 'Relu'?"),
        (18, "FastGelu(x)", "onnxruntime has it in domain 'com.microsoft'"),
    ],
)
def test_an_op_says_how_opsets_changed_it(check, opset, node, says):
    (found,) = check(
        f'<ir_version: 8, opset_import: ["" : {opset}]> g (float[2] x) => (int64[1] s)'
        f" {{ y = {node} s = Shape(y) }}"
    )
    assert says in found["message"]


def test_ops_without_a_schema_warn_once_and_keep_their_declared_types(check):
    found = check("""g (float[2] x, float[4] w) => (float[?] y) <float[3] b> {
        [one] a = vendor.Magic(x)  b = vendor.Magic(a)  [sum] y = Add(b, w) }""")
    assert brief(found) == [("unknown-op", "warning", "one", None), ("shape-mismatch", "error", "sum", "w")]


def test_an_op_of_onnxruntime_in_the_default_domain_is_a_warning(check):
    (found,) = check("g (float[2] x) => (float[2] y) { y = SimplifiedLayerNormalization(x, x) }")
    assert (found["severity"], "only onnxruntime" in found["message"]) == ("warning", True)


def test_a_stale_declaration_is_one_error_with_a_safe_fix(check):
    (found,) = check(
        "g (float[2] x) => (float[?] y) <float[3] a, float[3] b> { [n] a = Neg(x) b = Neg(a) y = Neg(b) }"
    )
    assert brief([found]) == [("shape-mismatch", "error", "n", "a")]
    assert found["fixes"][0]["safe"]


def test_given_input_shapes_find_faults_and_outrank_declarations(check):
    model = "g (float[1, n] x, float[4, 2] w) => (float[1, 2] y) { [product] y = MatMul(x, w) }"
    assert [each["code"] for each in check(model)] == ["fixed-size"]
    assert brief(check(model, inputShapes={"x": [8, 4]})) == [("shape-mismatch", "warning", None, "x")]
    assert brief(check(model, inputShapes={"x": [1, 5]})) == [("shape-mismatch", "error", "product", "w")]


def test_a_branch_that_the_shapes_never_take_need_not_fit_them(check):
    model = """g (float[2, 3] x) => (int64[?] s) <int64[1] one = {1}, int64[1] size = {SIZE}> {
        width = Shape<start=1>(x)  c = Equal(width, size)
        y = If(c) <then_branch = a () => (p) { [drop] p = Squeeze(x, one) },
                   else_branch = b () => (q) { q = Neg(x) }>
        s = Shape(y) }"""
    assert check(model.replace("SIZE", "1")) == []
    assert brief(check(model.replace("SIZE", "3"))) == [("shape-mismatch", "error", "drop", "x")]


def test_a_branch_that_chooses_by_sizes_may_be_meant_for_others(check):
    model = """g (bool wide, float[2, 3] x, float[2, 2] w) => (float[2, ?] y) <int64[1] one = {1}> {
        y = If(wide) <then_branch = a () => (p) { p = Neg(x) },
                      else_branch = b () => (q) { CHOICE  [product] q = MatMul(t, w) }> }"""
    choice = """width = Shape<start=1>(x)  c = Equal(width, one)
        t = If(c) <then_branch = d () => (u) { u = Concat<axis=1>(x, x) },
                   else_branch = e () => (v) { v = Neg(x) }>"""
    assert brief(check(model.replace("CHOICE", choice))) == [("shape-mismatch", "warning", "product", "w")]
    found = check(model.replace("CHOICE", "t = Mul(x, x)").replace(" <int64[1] one = {1}>", ""))
    assert brief(found) == [("shape-mismatch", "error", "product", "w")]


def test_a_fault_that_a_call_causes_is_at_the_call_and_one_of_the_body_is_there_once(check):
    model = f"""g (float[2] x, float[3] w) => (float[?] y)
      {{ a = local.F(x, x)  [call] y = local.F(a, ARGUMENT) }}
        {FUNCTION} F (p, q) => (r) {{ [inner] r = BODY }}"""
    assert brief(check(model.replace("ARGUMENT", "w").replace("BODY", "Add(p, q)"))) == [
        ("shape-mismatch", "error", "call", "w")
    ]
    found = check(model.replace("ARGUMENT", "w").replace("BODY", "Neg(p, q)"))
    assert [(each["code"], each["node"], each["graph"]) for each in found] == [("arity", "inner", "local::F")]


def test_recursive_functions_are_a_cycle(check):
    found = check(f"""g (float[2] x) => (float[2] y) {{ y = local.F(x) }}
        {FUNCTION} F (p) => (r) {{ [there] r = local.G(p) }}  {FUNCTION} G (p) => (r) {{ r = local.F(p) }}""")
    assert brief(found) == [("cycle", "error", "there", None)]


def test_shapes_pass_through_functions_with_their_attributes(shape_of):
    model = f"""g (float[n, 3] x) => (int64[?] s)
      {{ t = local.Twice<along=0>(x)  y = local.Twice(t)  s = Shape(y) }}
        {FUNCTION} Twice <along: int = 1> (p) => (r) {{ r = Concat<axis: int = @along>(p, p) }}"""
    assert shape_of(model) == ["2*n", 6]


def test_a_loop_forgets_only_the_sizes_that_change_and_counts_its_trips(shape_of):
    model = """g (float[1, 3] x, float[n] steps) => (int64[?] s) { trips = Size(steps)
        y, all = Loop(trips, "", x) <body = b (int64 i, bool go, float[1, 3] grown) => (bool on, more, each) {
            on = Identity(go)  more = Concat<axis=0>(grown, x)  each = Neg(x) }>
        s = Shape(y) }"""
    assert (shape_of(model), shape_of(model, "all")) == ([None, 3], ["n", 1, 3])


@pytest.mark.parametrize(
    ("nodes", "shape"),
    [
        ("s = Shape<end=2>(x)  t = Concat<axis=0>(s, heads)  y = Reshape(x, t)", ["b", "n", 4, 6]),
        ("y = Flatten<axis=2>(x)", ["b*n", 24]),
        ("y = Slice(x, one, most, one)", ["b", "max(n - 1, 0)", 24]),
        ("y = Slice(x, last, most, one)", ["b", "min(n, 1)", 24]),
        ("t = Transpose<perm=[0,2,1]>(x)  p = MaxPool<kernel_shape=[3], strides=[2], pads=[1,1]>(t)"
         "  y = MaxPool<kernel_shape=[3], strides=[2], pads=[1,1]>(p)", ["b", 24, "(n + 3)//4"]),
    ],
)  # fmt: skip
def test_sizes_are_expressions_in_the_inputs_symbols(shape_of, nodes, shape):
    constants = (
        "int64[2] heads = {4, -1}, int64[1] one = {1}, int64[1] last = {-1}, int64[1]"
        " most = {9223372036854775807}"
    )
    assert (
        shape_of(f"g (float[b, n, 24] x) => (int64[?] size) <{constants}> {{ {nodes} size = Shape(y) }}")
        == shape
    )


def with_weight(**fields):
    return model_of(
        [helper.make_node("Add", ["x", "w"], ["y"])], initializers=[TensorProto(name="w", **fields)]
    )


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"data_type": TensorProto.FLOAT, "dims": [4], "raw_data": bytes(12)}, "tensor-size"),
        ({"data_type": TensorProto.FLOAT, "dims": [1000, 4], "raw_data": bytes(15_996)}, "tensor-size"),
        ({"data_type": TensorProto.FLOAT, "dims": [4], "float_data": [1] * 5}, "tensor-size"),
        ({"data_type": TensorProto.FLOAT, "dims": [4], "int64_data": [1] * 4}, "tensor-size"),
        (
            {"data_type": TensorProto.FLOAT, "dims": [4], "float_data": [1] * 4, "raw_data": bytes(16)},
            "tensor-size",
        ),
        ({"data_type": TensorProto.FLOAT, "dims": [2**40, 2**40, 4]}, "tensor-size"),
        ({"data_type": TensorProto.FLOAT, "dims": [-4]}, "invalid-shape"),
        ({"dims": [4], "raw_data": bytes(16)}, "invalid-dtype"),
        ({"data_type": 99, "dims": [4], "raw_data": bytes(16)}, "invalid-dtype"),
    ],
)
def test_a_stored_tensor_must_be_what_it_says(check, fields, code):
    assert brief(check(with_weight(**fields))) == [(code, "error", None, "w")]


@pytest.mark.parametrize(
    ("location", "says"),
    [
        ("absent.bin", "does not exist"),
        ("short.bin", "has only 15 bytes"),
        ("folder", "is not a regular file"),
        ("../outside.bin", "outside the model's folder"),
        ("folder/../../outside.bin", "outside the model's folder"),
        ("link.bin", "outside the model's folder"),
        ("ABSOLUTE", "outside the model's folder"),
        ("folder/whole.bin", None),
    ],
)
def test_external_data_must_be_whole_and_in_the_folder(rpc, save, tmp_path, location, says):
    outside = tmp_path / "outside.bin"
    path = save(with_external_weights(location.replace("ABSOLUTE", str(outside))), "model/net.onnx")
    (path.parent / "folder").mkdir()
    for file, size in (
        (outside, 16),
        (path.parent / "short.bin", 15),
        (path.parent / "folder/whole.bin", 16),
    ):
        file.write_bytes(bytes(size))
    (path.parent / "link.bin").symlink_to(outside)
    found = rpc.call("model/check", path=path)["diagnostics"]
    assert [(each["code"], says in each["message"]) for each in found] == [("external-data", True)] * bool(
        says
    )


@pytest.mark.parametrize(
    ("ir_version", "opsets", "expected"),
    [
        (0, {"": 18}, [("ir-version", "error")]),
        (99, {"": 18}, [("ir-version", "error")]),
        (14, {"": 29}, []),
        (15, {"": 18}, [("ir-version", "warning")]),
        (10, {"": 99}, [("opset-mismatch", "warning")]),
        (10, {"ai.onnx.ml": 1}, [("missing-opset", "error")]),
        (10, {"ai.onnx": 18}, []),
        (2, {}, []),
    ],
)
def test_the_header(check, ir_version, opsets, expected):
    model = model_of([helper.make_node("Neg", ["x"], ["t"]), helper.make_node("Neg", ["t"], ["y"])])
    model.ir_version = ir_version
    del model.opset_import[:]
    model.opset_import.extend(helper.make_opsetid(*opset) for opset in opsets.items())
    assert [(each["code"], each["severity"]) for each in check(model)] == expected


def test_a_branch_output_may_be_untyped_but_not_of_no_dtype(check):
    model = onnx.parser.parse_model(
        HEADER
        + """g (bool c, float[2] x) => (float[2] y) {
        y = If(c) <then_branch = a () => (p) { p = Neg(x) }, else_branch = b () => (q) { q = Abs(x) }> }"""
    )
    assert check(model) == []
    model.graph.node[0].attribute[0].g.output[0].type.tensor_type.elem_type = TensorProto.UNDEFINED
    assert brief(check(model)) == [("invalid-dtype", "error", None, "p")]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("g (float[2] x) => () { y = Neg(x) }", ("no-outputs", "error", None, None)),
        ("g (float[2] x) => (float[2] x, float[2] z) { }", ("unresolved-output", "error", None, "z")),
        ("g (float[2] x) => (float[2] y) { [n] t = Neg(x) [n] y = Neg(t) }",
         ("duplicate-node-name", "error", "n", None)),
        ("g (float[2] x) => (float[2] y) <float w = {1}, float w = {1}> { y = Add(x, w) }",
         ("duplicate-initializer", "error", None, "w")),
        ("g (float[2] x) => (float[2] y) <float16[2] t>"
        " { [n] t = Cast<to=1>(x) y = Cast<to=1>(t) }", ("type-mismatch", "error", "n", "t")),
        ("g (bool c, float[2] x) => (float[2] y) { y = If(c) <then_branch = a () => (float[2] x)"
        " { }, else_branch = b () => (q) { q = Abs(x) }> }",
         ("unresolved-output", "error", None, "x")),
        ("g (int64 n, float[2] x) => (float[2] y)"
        " { [again] y = Loop(n, \"\", x) <body = b (int64 i, bool go, float[2] x) => (on, r)"
        " { on = Not(go) r = Neg(x) }> }",
         ("shadowed-value", "warning", "again", "x")),
        (f"g (float[2] x) => (float[2] y) {{ [call] y = local.Gone(x) }} {FUNCTION} Kept (p)"
        f" => (r) {{ r = Neg(p) }}", ("unknown-op", "error", "call", None)),
    ],
)  # fmt: skip
def test_one_fault_is_one_diagnostic(check, model, expected):
    assert brief(check(model)) == [expected]


@pytest.mark.parametrize(("scale", "is_faulty"), [("four", False), ("three", True), ("absent", True)])
def test_a_quantization_annotation_must_fit_its_value(check, scale, is_faulty):
    model = onnx.parser.parse_model(
        HEADER + "g (float[2, 4] x)"
        " => (float[2, 4] y) <float[4] four = {1,1,1,1}, float[3] three = {1,1,1}> { y = Neg(x) }"
    )
    annotation = model.graph.quantization_annotation.add(tensor_name="y")
    annotation.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value=scale)
    assert [each["code"] for each in check(model) if each["severity"] == "error"] == [
        "quantization"
    ] * is_faulty


@pytest.mark.parametrize("ops", ["CC", "CN", "NC", "NN", "CNN"])
def test_a_duplicate_node_name_is_an_error_only_if_onnxruntime_refuses_it(check, ops):
    calls = {"C": "Constant<value = float[1] {1}>()", "N": "Neg(x)"}
    nodes = " ".join(f"[n] v{at} = {calls[op]}" for at, op in enumerate(ops))
    values = ", ".join(f"v{at}" for at in range(len(ops)))
    model = onnx.parser.parse_model(
        f"{HEADER} g (float[1] x) => (float[1] y) {{ {nodes} y = Sum(x, {values}) }}"
    )
    found = check(model)
    assert {each["code"] for each in found} == {"duplicate-node-name"}
    if any(each["severity"] == "error" for each in found):
        with pytest.raises(Exception, match="same node name"):
            onnxruntime.InferenceSession(model.SerializeToString())
    else:
        onnxruntime.InferenceSession(model.SerializeToString())


def test_each_of_many_renamed_weights_is_suggested_to_its_own_reader(check):
    names = [f"model.layers.{at // 40}.mlp.experts.{at % 40}.down_proj.weight" for at in range(800)]
    nodes = [
        helper.make_node("Add", [f"h{at}", name.replace("mlp", "moe")], [f"h{at + 1}"])
        for at, name in enumerate(names)
    ]
    ports = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1]) for name in ("h0", "h800")]
    weights = [helper.make_tensor(name, TensorProto.FLOAT, [1], [1]) for name in names]
    found = check(
        helper.make_model(
            helper.make_graph(nodes, "g", ports[:1], ports[1:], weights),
            ir_version=10,
            opset_imports=[helper.make_opsetid("", 21)],
        )
    )
    assert [each["fixes"][0]["title"] for each in found] == [f"Read '{name}'" for name in names]
