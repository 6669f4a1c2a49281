"""`sizes`, `--dim`, and the diagnostics that come of conditions on sizes. onnxruntime is the judge."""

import itertools
import json
import random

import graphlens
import onnx
import pytest
from harness import RpcError
from size_conditions import Runtime, bind, broken, shapes_at


def model_of(inputs, body, weights="", opset=21, rest=""):
    """Its output is `y`, of any shape."""
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {opset}, "own": 1]> g ({inputs}) => (float[?] y) '
        f"{f'<{weights}>' if weights else ''} {{ {body} }} {rest}"
    )
    model.graph.output[0].type.tensor_type.ClearField("shape")
    return model


def ones(name, *shape):
    count = 1
    for size in shape:
        count *= size
    return f"float[{','.join(map(str, shape))}] {name} = {{{','.join('1' * count)}}}"


POSITIONS = """
    n = Shape<start = 0, end = 1>(x)
    length = Squeeze(n)
    positions = Range(zero, length, one)
    [culprit] y = Gather(table, positions)
"""
TABLE = f"int64 zero = {{0}}, int64 one = {{1}}, {ones('table', 200, 1)}"
POOL = "MaxPool<kernel_shape = [2, 2], strides = [2, 2]>"
UNET = model_of(
    "float[batch, 1, height, width] x",
    f"""a = {POOL}(x) b = {POOL}(a) c = {POOL}(b)
    u2 = Resize(c, , twice) [join2] j2 = Concat<axis = 1>(u2, b)
    u1 = Resize(j2, , twice) [join1] j1 = Concat<axis = 1>(u1, a)
    u0 = Resize(j1, , twice) [culprit] y = Concat<axis = 1>(u0, x)""",
    "float[4] twice = {1, 1, 2, 2}",
)
TRACED = model_of("float[batch, 8] x", "[culprit] y = Reshape(x, heads)", "int64[3] heads = {2, 2, 4}")

# Each model, and what a person would say of it.
MODELS = {
    "reshape": (TRACED, ["batch is declared free, but must be 2"]),
    "unet": (UNET, ["height and width must be multiples of 8"]),
    "table": (model_of("float[sequence] x", POSITIONS, TABLE), ["sequence is at most 200"]),
    "cache": (
        model_of(
            "float[past] p, float[sequence] k",
            """x = Concat<axis = 0>(p, k) n = Shape(x) bias = Slice(buffer, start, n)
            [culprit] y = Add(x, bias)""",
            f"int64[1] start = {{0}}, {ones('buffer', 24)}",
        ),
        ["past + sequence is at most 24"],
    ),
    "sliced-range": (
        model_of(
            "float[past] p, float[sequence] k",
            """x = Concat<axis = 0>(p, k) n = Shape(x) before = Shape(p) length = Squeeze(n)
            all = Range(zero, length, one) new = Slice(all, before, n) shifted = Add(new, two)
            [culprit] y = Gather(table, shifted)""",
            f"int64 zero = {{0}}, int64 one = {{1}}, int64 two = {{2}}, {ones('table', 20, 1)}",
        ),
        ["past + sequence is at most 18"],
    ),
    "index-tuples": (
        model_of(
            "float[n] x",
            """size = Shape(x) length = Squeeze(size) all = Range(zero, length, one) at = Unsqueeze(all, last)
            row = Mul(at, zero) pairs = Concat<axis = 1>(row, at) [culprit] y = ScatterND(table, pairs, x)""",
            f"int64 zero = {{0}}, int64 one = {{1}}, int64[1] last = {{1}}, {ones('table', 1, 6)}",
        ),
        ["n is at most 6"],
    ),
    "broadcast": (model_of("float[n] x", "[culprit] y = Add(x, w)", ones("w", 5)), ["n must be 1 or 5"]),
    "two-inputs": (
        model_of("float[n, 2] x, float[m, 3] z", "[culprit] y = Concat<axis = 1>(x, z)"),
        ["m must be equal to n"],
    ),
    "split": (
        model_of("float[n] x", "[culprit] y, a, b = Split(x)", opset=13),
        ["n must be a multiple of 3"],
    ),
    "squeeze": (
        model_of("float[n, 2] x", "[culprit] y = Squeeze(x, a)", "int64[1] a = {0}"),
        ["n is declared free, but must be 1"],
    ),
    "expand": (
        model_of("float[n] x", "s = Shape(x) [culprit] y = Expand(w, s)", ones("w", 7)),
        ["n must be 1 or 7"],
    ),
    "tile": (
        model_of(
            "float[n] x",
            "t = Tile(x, r) [culprit] y = MatMul(t, w)",
            f"int64[1] r = {{3}}, {ones('w', 12, 1)}",
        ),
        ["n is declared free, but must be 4"],
    ),
    "top-k": (
        model_of("float[n] x", "[culprit] y, i = TopK(x, k)", "int64[1] k = {9}"),
        ["n must be at least 9"],
    ),
    "reflect": (
        model_of("float[n] x", '[culprit] y = Pad<mode = "reflect">(x, p)', "int64[2] p = {3, 5}"),
        ["n must be at least 6"],
    ),
    "windows": (
        model_of(
            "float[1, 1, n] x", "a = Conv<strides = [3]>(x, w) [culprit] y = Conv(a, w)", ones("w", 1, 1, 4)
        ),
        ["n must be at least 13"],
    ),
    "recurrent": (
        model_of(
            "float[steps, batch, 1] x",
            "[culprit] y = RNN<hidden_size = 1>(x, w, w, , , h)",
            f"{ones('w', 1, 1, 1)}, {ones('h', 1, 3, 1)}",
        ),
        ["batch is declared free, but must be 3"],
    ),
    "attention": (
        model_of(
            "float[1, 1, sequence, 2] q, float[1, 1, past, 2] p, float[1, 1, sequence, total] mask",
            "[culprit] y, k, v = Attention(q, q, q, mask, p, p)",
            opset=23,
        ),
        None,
    ),
    "blocks": (
        model_of(
            "float[h, w] x",
            """s = Shape(x) n = Div(s, four) rows, columns = Split<num_outputs = 2>(n)
            t = Concat<axis = 0>(rows, four, columns, four) [culprit] y = Reshape<allowzero = 1>(x, t)""",
            "int64[1] four = {4}",
        ),
        ["h and w must be multiples of 4"],
    ),
    "in-floats": (
        model_of(
            "float[n] x",
            """s = Shape(x) f = Cast<to = 1>(s) h = Mul(f, half) r = Floor(h) i = Cast<to = 7>(r)
            t = Concat<axis = 0>(i, two) [culprit] y = Reshape<allowzero = 1>(x, t)""",
            "float half = {0.5}, int64[1] two = {2}",
        ),
        ["n must be a multiple of 2"],
    ),
    "branch": (
        model_of(
            "float[n] x",
            """s = Size(x) long = Greater(s, ten)
            y = If(long) <then_branch = t () => (float[?] a) { [culprit] a, b = Split(x) },
                          else_branch = e () => (float[?] c) { c = Identity(x) }>""",
            "int64 ten = {10}",
            opset=13,
        ),
        None,
    ),
    "loop": (
        model_of(
            "float[n] x",
            """trips = Size(x)
            y = Loop(trips, "") <body = b (int64 i, bool c) => (bool d, float[1] row) {
                d = Identity(c) [culprit] row = Gather(table, i) }>""",
            ones("table", 12, 1),
        ),
        ["n is at most 12"],
    ),
    "function": (
        model_of(
            "float[n] x",
            "[culprit] y = own.Halve(x)",
            opset=13,
            rest='<domain: "own", opset_import: ["": 13]> Halve (a) => (b) { b, c = Split(a) }',
        ),
        ["n must be a multiple of 2"],
    ),
}


def sizes_to_try(symbols):
    values = {1: [*range(1, 41), 199, 200, 201], 2: [*range(1, 19), 23, 24, 32], 3: [1, 2, 3, 5, 8, 16]}[
        len(symbols)
    ]
    return (
        dict(zip(symbols, point, strict=True)) for point in itertools.product(values, repeat=len(symbols))
    )


@pytest.mark.parametrize("name", MODELS)
def test_conditions_are_those_of_real_runs(rpc, save, name):
    model, words = MODELS[name]
    answer = rpc.call("model/sizes", path=save(model))
    assert answer["undecided"] == answer["errors"] == []
    if words:
        assert [condition["message"] for condition in answer["conditions"]] == words
    if name != "unet":
        assert {condition["node"] for condition in answer["conditions"]} == {"culprit"}
    runtime = Runtime(model)
    outcomes = set()
    for sizes in sizes_to_try(list(answer["symbols"])):
        runs = runtime.runs(shapes_at(model, answer, sizes))
        outcomes.add(runs)
        if name != "attention" or sizes["total"] > 1:
            assert runs == (broken(answer, sizes) is None), sizes
    assert outcomes == {True, False}
    assert runtime.runs(shapes_at(model, answer, answer["example"])) or name == "attention"


def random_model(rng):
    """A chain of ops on a matrix, some of which tie it to an earlier value."""
    lines, weights, values = [], [], ["x"]

    def constant(text):
        weights.append(text.format(f"k{len(weights)}"))
        return f"k{len(weights) - 1}"

    def integers(*numbers):
        return constant(f"int64[{len(numbers)}] {{}} = {{{{{','.join(map(str, numbers))}}}}}")

    for step in range(rng.randint(2, 6)):
        x, y, other, axis, k = (
            values[-1],
            f"v{step}",
            rng.choice(values),
            rng.choice([2, 3]),
            rng.randint(2, 4),
        )
        kernel = f"float[1,1,{k},1] {{}} = {{{{{','.join('1' * k)}}}}}"
        lines.append(
            rng.choice(
                [
                    lambda: f"{y} = Conv<strides = [{rng.randint(1, 2)}, 2]>({x}, {constant(kernel)})",  # noqa: B023
                    lambda: f"{y} = Resize({x}, , {constant('float[4] {} = {{1, 1, 2, 2}}')})",  # noqa: B023
                    lambda: f"{y} = Add({x}, {other})",  # noqa: B023
                    lambda: f"{y} = Concat<axis = {axis}>({x}, {other})",  # noqa: B023
                    lambda: f"{y} = Slice({x}, {integers(0)}, {integers(3 * k)}, {integers(axis)})",  # noqa: B023
                    lambda: f"{y} = Slice({x}, {integers(-k)}, {integers(99999)}, {integers(axis)})",  # noqa: B023
                    lambda: f'{y} = Pad<mode = "reflect">({x}, {integers(0, 0, k, 0, 0, 0, 0, 1)})',  # noqa: B023
                    lambda: f"{y} = Reshape({x}, {integers(1, 1, -1, k)})",  # noqa: B023
                    lambda: f"{y} = Transpose<perm = [0, 1, 3, 2]>({x})",  # noqa: B023
                    lambda: f"{y}, i{step} = TopK<axis = {axis}>({x}, {integers(k)})",  # noqa: B023
                    lambda: f"{y} = Tile({x}, {integers(1, 1, k, 1)})",  # noqa: B023
                    lambda: f"{y} = MatMul({x}, {other})",  # noqa: B023
                    lambda: f"{y}, s{step} = Split<axis = {axis}>({x})",  # noqa: B023
                ]
            )()
        )
        values.append(y)
    return model_of(
        "float[1, 1, h, w] x", f"{' '.join(lines)} y = Identity({values[-1]})", ", ".join(weights), opset=13
    )


def test_generated_models_run_where_their_conditions_hold(rpc, save):
    rng = random.Random(14)
    ran = failed = missed = 0
    for number in range(120):
        model = random_model(rng)
        answer = rpc.call("model/sizes", path=save(model, f"{number}.onnx"))
        try:
            runtime = Runtime(model)
        except Exception:
            assert answer["errors"] or answer["runsAtNoSize"], onnx.printer.to_text(model)
            continue
        points = [{"h": rng.randint(1, 26), "w": rng.randint(1, 26)} for _ in range(40)]
        for sizes in [*points, *filter(None, [answer["example"]])]:
            is_excluded = bool(answer["errors"]) or broken(answer, sizes) is not None
            if runtime.runs({"x": [1, 1, sizes["h"], sizes["w"]]}):
                assert not is_excluded, (sizes, answer, onnx.printer.to_text(model))
                assert not answer["runsAtNoSize"]
                ran += 1
            else:
                failed += 1
                missed += not is_excluded and not answer["undecided"]
    assert min(ran, failed) > 1000
    assert missed == 0


def test_the_cases_agree_with_onnxruntime(rpc, shared):
    folder = shared / "cases/sizes"
    fails = excluded = 0
    for case in json.loads((folder / "cases.json").read_text()):
        answer = rpc.call("model/sizes", path=folder / case["file"])
        assert answer["undecided"] == [], case["file"]
        assert len(answer["conditions"]) <= 3, case["file"]
        for shapes in case["runs"]:
            assert broken(answer, bind(answer, shapes)) is None, (case["file"], shapes)
        fails += len(case["fails"])
        excluded += sum(broken(answer, bind(answer, shapes)) is not None for shapes in case["fails"])
        if "node" in case:
            assert case["node"] in [condition["node"] for condition in answer["conditions"]], case["file"]
    print(f"\n{excluded} of {fails} failing sizes are excluded")
    assert excluded == fails > 1000


def test_a_failing_size_of_the_cases_is_one_error(rpc, shared):
    folder = shared / "cases/sizes"
    for case in json.loads((folder / "cases.json").read_text()):
        for shapes in case["fails"][:: max(1, len(case["fails"]) // 5)]:
            result = rpc.call("model/check", path=folder / case["file"], inputShapes=shapes)
            # A size may break two conditions that have nothing to do with each other.
            conditions = rpc.call("model/sizes", path=folder / case["file"], inputShapes=shapes)["conditions"]
            broken = sum(condition.get("failsAt") is not None for condition in conditions)
            assert 1 <= result["counts"]["error"] <= max(broken, 1), (case["file"], shapes)


def faults(result):
    """But for the warning that `y` has no declared shape."""
    return [
        (d["code"], d["severity"], d["node"])
        for d in result["diagnostics"]
        if d["code"] not in {"invalid-shape", "unused-opset"}
    ]


def test_check_tells_of_conditions_and_dims_make_them_errors(cli, save):
    traced, table = save(TRACED, "traced.onnx"), save(MODELS["table"][0], "table.onnx")
    assert faults(cli.check(traced)) == [("fixed-size", "warning", "culprit")]
    assert faults(cli.check(traced, "--dim", "batch=2")) == []
    assert faults(cli.check(traced, "--dim", "batch=3")) == [("fixed-size", "error", "culprit")]
    assert faults(cli.check(table)) == [("size-limit", "info", "culprit")]
    assert faults(cli.check(table, "--dim", "sequence=1..200")) == []
    error = cli.check(table, "--dim", "sequence=64..1024:32")["diagnostics"][0]
    assert (error["code"], error["severity"]) == ("size-limit", "error")
    assert error["message"].startswith("fails at sequence=224, since sequence is at most 200")
    assert "initializer 'table'" in error["related"][0]["message"]
    assert faults(cli.check(table, "--input-shape", "x=201")) == [("shape-mismatch", "error", "culprit")]


def test_a_sum_of_sizes_fails_at_a_corner_of_the_ranges(cli, save):
    path = save(MODELS["cache"][0])
    assert faults(cli.check(path, "--dim", "past=0..20,sequence=1..4")) == []
    error = cli.check(path, "--dim", "past=0..20,sequence=1..5")["diagnostics"][0]
    assert error["message"].startswith("fails at past=20, sequence=5")
    assert faults(cli.check(path, "--dim", "sequence=30")) == [("size-limit", "error", "culprit")]


def test_the_first_join_that_fails_at_the_asked_size_is_blamed(cli, save):
    path = save(UNET)
    for height, node in ((100, "join2"), (98, "join1"), (97, "culprit")):
        found = cli.check(path, "--dim", f"batch=1,height={height},width=64")
        assert faults(found) == [("size-limit", "error", node)]


def test_the_smallest_and_the_nearest_sizes(cli, save):
    path = save(UNET)
    assert cli.json("sizes", path)["example"] == {"batch": 1, "height": 8, "width": 8}
    for asked in (["--dim", "batch=3,height=99,width=64"], ["--input-shape", "x=3,1,99,64"]):
        outcome = cli.run("sizes", path, *asked, code=1)
        assert "fails at height=99" in outcome.out
        assert "Nearest sizes that run: batch=3,height=96,width=64" in outcome.out
    assert (
        "The sizes that were asked for run."
        in cli.run("sizes", path, "--dim", "height=64..1024:32", code=0).out
    )


NO_SIZE = "longer = Pad({}, p) [join] y = Concat<axis = 1>(x, longer)"


def test_a_model_that_runs_at_no_size_is_an_error_unless_names_mislead(cli, save):
    pads = "int64[4] p = {1, 0, 0, 0}"
    never = save(model_of("float[n, 4] x, float[n] other", "u = Relu(other) " + NO_SIZE.format("x"), pads))
    assert ("shape-mismatch", "error", "join") in faults(cli.check(never))
    assert cli.json("sizes", never, code=1)["runsAtNoSize"]
    model = model_of("float[n, 4] x, float[n, 4] z", NO_SIZE.format("z"), pads)
    assert Runtime(model).runs({"x": [3, 4], "z": [2, 4]})
    assert faults(cli.check(save(model, "names.onnx"))) == [("shape-mismatch", "warning", "join")]


@pytest.mark.parametrize(
    ("shape", "target", "warns"),
    [
        ("batch, 16", "1, -1", True),
        ("batch, 4, 4", "2, -1, 4", True),
        ("batch, 4, 4", "-1, 16", False),
        ("batch", "1, -1", False),
    ],
)
def test_a_reshape_that_mixes_rows_is_a_warning_and_no_condition(cli, save, shape, target, warns):
    path = save(
        model_of(
            f"float[{shape}] x",
            "[flat] y = Reshape(x, t)",
            f"int64[{target.count(',') + 1}] t = {{{target}}}",
        )
    )
    assert faults(cli.check(path)) == [("fixed-size", "warning", "flat")] * warns
    answer = cli.json("sizes", path)
    assert (answer["conditions"], len(answer["warnings"])) == ([], warns)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("[culprit] i = NonZero(x) f = Cast<to = 1>(i) y = Add(f, x)", "depends on data"),
        ("[culprit] y = other.Mystery(x)", "op is unknown"),
        ("m = Cast<to = 7>(x) p = CumSum(m, zero) [culprit] y = Gather(table, p)", "indices are computed"),
        ("[culprit] y = ReverseSequence(x, lengths)", "every condition"),
    ],
)
def test_what_cannot_be_decided_is_listed(cli, save, body, reason):
    model = model_of(
        "float[n, m] x", body, f"int64 zero = {{0}}, int64[2] lengths = {{1, 1}}, {ones('table', 9)}"
    )
    model.opset_import.add(domain="other", version=1)
    path = save(model)
    (entry,) = cli.json("sizes", path)["undecided"]
    assert entry["node"] == "culprit"
    assert reason in entry["reason"]
    assert "runs at any size" not in cli.run("sizes", path).out


@pytest.mark.parametrize(
    "body",
    [
        "picks = Mod(all, twelve) [culprit] y = Gather(table, picks)",
        "picks = Pad(all, pads) [culprit] y = Gather(table, picks)",
        """real = Cast<to = 1>(all) scaled = Mul(real, half) picks = Cast<to = 7>(scaled)
        [culprit] y = Gather(table, picks)""",
        """column = Unsqueeze(all, last) picks = Tile(column, twice) [culprit] y = GatherND(square, picks)""",
        """y, end = Loop(length, "", x, zero) <body = b (int64 i, bool go, float[?] v, int64 j)
            => (bool on, float[?] w, int64 next) {
            on = Identity(go) [culprit] row = Gather(table, j) w = Add(v, row) next = Add(j, one) }>""",
    ],
)
def test_positions_that_are_not_followed_are_listed(rpc, save, body):
    start = "n = Shape(x) length = Squeeze(n) all = Range(zero, length, one)"
    weights = f"""int64 zero = {{0}}, int64 one = {{1}}, int64 twelve = {{12}}, int64[2] pads = {{1, 0}},
        int64[2] twice = {{1, 2}}, int64[1] last = {{1}},
        float half = {{0.5}}, {ones("table", 9)}, {ones("square", 9, 9)}"""
    answer = rpc.call("model/sizes", path=save(model_of("float[a] x", f"{start} {body}", weights)))
    assert [entry["node"] for entry in answer["undecided"]] == ["culprit"]


def test_a_loop_that_never_starts_has_no_fault(cli, save):
    body = """n = Shape(x) length = Squeeze(n) trips = Sub(length, one)
        y = Loop(trips, "", x) <body = b (int64 i, bool go, float[?] v) => (bool on, float[?] w) {
            on = Identity(go) second = Gather(x, one) w = Add(v, second) }>"""
    assert faults(cli.check(save(model_of("float[a] x", body, "int64 one = {1}")), "--dim", "a=1")) == []


def test_a_computed_target_may_come_to_minus_one(cli, save):
    body = """rows = Shape<end = 1>(x) fewer = Sub(rows, three) to = Concat<axis = 0>(fewer, two)
        y = Reshape(x, to)"""
    answer = cli.json("sizes", save(model_of("float[a, b] x", body, "int64 three = {3}, int64[1] two = {2}")))
    allowed = {
        (a, b)
        for a in range(1, 9)
        for b in range(1, 4)
        if all(eval(condition["holds"], {"a": a, "b": b}) for condition in answer["conditions"])
    }
    assert allowed == {(2, 1), (2, 2), (2, 3), (3, 2), (6, 1)}


def test_a_reversed_axis_may_be_empty(cli, save):
    body = """rest = Slice(x, one, far) back = Slice(rest, last, front, first, last) n = Shape(back)
        y = Cast<to = 1>(n)"""
    weights = """int64[1] one = {1}, int64[1] far = {9223372036854775807}, int64[1] last = {-1},
        int64[1] front = {-9223372036854775807}, int64[1] first = {0}"""
    (length,) = cli.json("node", save(model_of("float[a] x", body, weights)), "back")["outputs"][0]["shape"]
    assert [eval(length, {"a": a}) for a in (1, 2, 5)] == [0, 1, 4]


def test_the_branch_that_fails_is_blamed(cli, save):
    body = """n = Shape(x) long = Greater(n, eight)
        y = If(long) <then_branch = t () => (float[?, ?] p) { [fours] p = Reshape(x, by4) },
                      else_branch = e () => (float[?, ?] q) { [threes] q = Reshape(x, by3) }>"""
    weights = "int64[1] eight = {8}, int64[2] by4 = {-1, 4}, int64[2] by3 = {-1, 3}"
    path = save(model_of("float[a] x", body, weights))
    for size, node in [(4, "threes"), (9, "fours")]:
        assert faults(cli.check(path, "--dim", f"a={size}")) == [("size-limit", "error", node)]


def test_sizes_that_leave_no_room_for_the_others_are_not_said_to_run(cli, save):
    path = save(MODELS["cache"][0])
    assert "asked for run" in cli.run("sizes", path, "--dim", "past=23").out
    assert "asked for run" not in cli.run("sizes", path, "--dim", "past=24").out


def test_a_branch_that_data_chooses_excludes_no_size(cli, save):
    body = """y = If(c) <then_branch = t () => (float[?] a) { [culprit] a = Add(x, w) },
                         else_branch = e () => (float[?] b) { b = Identity(x) }>"""
    path = save(model_of("float[n] x, bool c", body, ones("w", 5)))
    answer = cli.json("sizes", path)
    assert answer["conditions"] == []
    assert [condition["holds"] for condition in answer["branchConditions"]] == ["n == 1 or n == 5"]
    assert "culprit" in [entry["node"] for entry in answer["undecided"]]
    assert faults(cli.check(path, "--dim", "n=1..9")) == [("size-limit", "warning", "culprit")]


def test_a_branch_that_runs_at_no_size_is_told_of(cli, save):
    body = """y = If(c) <then_branch = t () => (float[?, ?] a) { [culprit] a = Reshape(x, square) },
                         else_branch = e () => (float[?, ?] b) { b = Identity(x) }>"""
    path = save(model_of("float[n, 6] x, bool c", body, "int64[2] square = {5, 5}"))
    assert faults(cli.check(path)) == [("size-limit", "info", "culprit")]
    assert faults(cli.check(path, "--dim", "n=1..4")) == [("size-limit", "warning", "culprit")]


@pytest.mark.parametrize("sizes", ["h=2", "h=2..9"])
def test_a_window_that_does_not_fit_is_an_error_only_where_onnxruntime_fails(cli, save, sizes):
    for op, severity in [
        ("MaxPool<kernel_shape = [3], strides = [2]>(x)", "warning"),
        ("Conv(x, w)", "error"),
    ]:
        model = model_of("float[1, 1, h] x", f"[culprit] y = {op}", ones("w", 1, 1, 3) * ("w)" in op))
        assert Runtime(model).runs({"x": [1, 1, 2]}) == (severity == "warning")
        assert faults(cli.check(save(model), "--dim", sizes)) == [("size-limit", severity, "culprit")]


@pytest.mark.parametrize("order", ["x, z", "z, x"])
@pytest.mark.parametrize("dim", ["a=4", "b=4"])
def test_a_size_fails_where_the_one_that_it_must_equal_does(cli, save, order, dim):
    body = f"c = Concat<axis = 1>({order}) [culprit] y = MaxPool<kernel_shape = [5, 5]>(c)"
    path = save(model_of("float[1, 1, a, 8] x, float[1, 1, b, 8] z", body))
    assert ("size-limit", "warning", "culprit") in faults(cli.check(path, "--dim", dim))


def test_a_range_is_checked_at_0_too(cli, save):
    path = save(model_of("float[n, 4] x", "[culprit] y = Gather(x, first)", "int64 first = {0}"))
    assert faults(cli.check(path, "--dim", "n=1..4")) == []
    assert faults(cli.check(path, "--dim", "n=0..4")) == [("shape-mismatch", "error", "culprit")]


@pytest.mark.parametrize(
    ("inputs", "body", "weights"),
    [
        ("float[p] a, float[s] b", "c = Concat<axis = 0>(a, b) [culprit] y = Gather(c, i)", "int64 i = {0}"),
        ("float[p, s, 6] a", "[culprit] y = Reshape(a, rows)", "int64[2] rows = {0, -1}"),
    ],
)
def test_several_ranges_are_checked_at_0(cli, save, inputs, body, weights):
    path = save(model_of(inputs, body, weights))
    assert faults(cli.check(path, "--dim", "p=1..4,s=0..4")) == []
    assert faults(cli.check(path, "--dim", "p=0..4,s=0..4")) == [("shape-mismatch", "error", "culprit")]


def test_names_are_made_identifiers_and_what_they_say_is_used(cli, save):
    model = model_of(
        "float[past, ?] p, float[sequence, 2] k, float[total, 1] mask",
        "x = Concat<axis = 0>(p, k) y = Concat<axis = 1>(x, mask)",
    )
    model.graph.input[2].type.tensor_type.shape.dim[0].dim_param = "past + sequence"
    path = save(model)
    answer = cli.json("sizes", path, "--dim", "past=4,sequence=3")
    assert answer["symbols"] == {
        "past": [["p", 0]],
        "p_1": [["p", 1]],
        "sequence": [["k", 0]],
        "past_plus_sequence": [["mask", 0]],
    }
    assert answer["nearest"] == {"past": 4, "p_1": 2, "sequence": 3, "past_plus_sequence": 7}
    assert "'past + sequence'" in answer["assumptions"][0]
    assert cli.json("info", path)["inputs"][0]["shape"] == ["past", None]


def test_a_declared_shape_is_no_ground_for_a_condition(cli, save):
    model = model_of("float[n] x", "u = other.Mystery(x) y = Add(x, u)")
    model.opset_import.add(domain="other", version=1)
    model.graph.value_info.append(onnx.helper.make_tensor_value_info("u", onnx.TensorProto.FLOAT, [7]))
    assert cli.json("sizes", save(model))["conditions"] == []


def test_dims_serve_every_command_and_each_model_of_a_folder(cli, save, tmp_path):
    unet, table = save(UNET, "unet.onnx"), save(MODELS["table"][0], "table.onnx")
    assert cli.json("node", unet, "a", "--dim", "height=64")["outputs"][0]["shape"] == [
        "batch",
        1,
        32,
        "width//2",
    ]
    models = cli.json("check", tmp_path, "--dim", "height=64,sequence=201", code=1)["models"]
    assert [result["counts"]["error"] for result in models] == [1, 0]
    assert "'hieght'" in cli.run("check", tmp_path, "--dim", "hieght=64", code=2).err
    assert "'hieght'" in cli.run("check", unet, "--dim", "hieght=64,width=64", code=0).err
    assert "it has sequence" in cli.run("info", table, "--dim", "batch=1", code=2).err
    cli.run(
        "apply",
        unet,
        "set-input-shapes",
        "--dim",
        "batch=1,height=8,width=16",
        "-o",
        tmp_path / "out-fixed.onnx",
        code=0,
    )
    assert cli.json("info", tmp_path / "out-fixed.onnx")["inputs"][0]["shape"] == [1, 1, 8, 16]


@pytest.mark.parametrize(
    "dims", ["batch", "batch=", "batch=-1", "batch=8..2", "batch=1..8:0", "=1", "batch=1,batch=2"]
)
def test_a_malformed_dim_is_refused(rpc, save, dims):
    with pytest.raises(RpcError, match=r"batch|sizes"):
        rpc.call("model/check", path=save(TRACED), dims=[dims])


def test_dims_in_the_configuration(cli, save, tmp_path):
    path = save(MODELS["table"][0])
    (tmp_path / "graphlens.toml").write_text('format-version = 1\n[dims]\nsequence = "1..512"\nbacth = 1\n')
    assert [fault[:2] for fault in faults(cli.check(path))] == [
        ("unused-setting", "warning"),
        ("size-limit", "error"),
    ]
    assert cli.check(path, "--dim", "sequence=200")["counts"]["error"] == 0


def test_conditions_survive_a_save_that_checks_one_node(rpc, save):
    def chain(op):
        relus = " ".join(f"r{i + 1} = Relu(r{i})" for i in range(50))
        return model_of(
            "float[?, 8] x",
            f"[culprit] r0 = Reshape(x, heads) {relus} y = {op}(r50)",
            "int64[3] heads = {2, 2, 4}",
        )

    before = rpc.call("model/sizes", path=save(chain("Neg")))["conditions"]
    path = save(chain("Abs"))
    assert rpc.call("model/check", path=path)["reparse"]["checked"] == 1
    assert rpc.call("model/sizes", path=path)["conditions"] == before
    assert [condition["holds"] for condition in before] == ["x_0 == 2"]


def test_tensorflow_s_unnamed_sizes(cli, tf, tmp_path):
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, [None, None, None, 1], name="image")
        small = tf.nn.conv2d(x, tf.ones([5, 1, 1, 1]), strides=1, padding="VALID", name="convolve")
        tf.space_to_depth(small, 4, name="blocks")
    path = tmp_path / "net.pb"
    path.write_bytes(graph.as_graph_def().SerializeToString())
    answer = cli.json("sizes", path)
    assert answer["undecided"] == []
    with tf.Session(graph=graph) as session:
        for height, width in itertools.product(range(5, 14), range(1, 9)):
            try:
                runs = session.run("blocks:0", {x: [[[[1]] * width] * height]}) is not None
            except tf.errors.InvalidArgumentError:
                runs = False
            assert runs == (broken(answer, {"image_0": 1, "image_1": height, "image_2": width}) is None)
    assert cli.check(path, "--dim", "image_1=9")["counts"]["error"] == 1


def test_python_and_hover_have_the_conditions(cli, editor, tmp_path, monkeypatch):
    path = tmp_path / "net.onnxtxt"
    text = onnx.printer.to_text(TRACED)
    path.write_text(text)
    cli.run("daemon", "start", code=0)
    monkeypatch.setenv("GRAPHLENS_SOCKET", str(cli.socket))
    assert graphlens.sizes(path, dims={"batch": range(2, 9)})["conditions"][0]["failsAt"] == {"batch": 3}
    assert not graphlens.check(path, dims={"batch": 4})
    assert "batch is declared free, but must be 2" in editor.open_text(path, text).hover("Reshape (|x")


@pytest.mark.parametrize(
    ("inputs", "weights", "says"),
    [
        ("float[n] x", TABLE, "A stored tensor sets this size"),
        ("float[n] x, float[m, 1] table", "int64 zero = {0}, int64 one = {1}", "every position lies within"),
    ],
    ids=["stored", "fed"],
)
def test_the_cure_of_a_lookup_fits_where_its_table_comes_from(cli, save, inputs, weights, says):
    assert says in cli.run("sizes", save(model_of(inputs, POSITIONS, weights))).out


def test_a_large_model_has_the_conditions_of_a_small_one(rpc, save):
    """Its unnamed size is inferred apart, which in a large model is done on a second thread."""

    def conditions(count, rows):
        chain = " ".join(f"v{i + 1} = Neg(v{i})" for i in range(count))
        body = f"{chain} [culprit] y = Reshape(v{count}, target)"
        model = model_of("float[?] v0", body, f"int64[2] target = {{{rows}, -1}}")
        answer = rpc.call("model/sizes", path=save(model, f"{count}.onnx"))
        return [(condition["node"], condition["message"]) for condition in answer["conditions"]]

    for rows in (3, 5):
        ((node, message),) = conditions(12_000, rows)
        assert [(node, message)] == conditions(2, rows)
        assert node == "culprit"
        assert f"multiple of {rows}" in message
