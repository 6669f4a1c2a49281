"""`run`: inputs, faults, and the worker."""

import json
import math
import os
import signal
from pathlib import Path

import numpy as np
import onnx
import pytest
from equivalence import open_session, parse
from harness import BIN, SANITIZER_OPTIONS, RpcError, is_running, memory_bound, wait_until

LIBRARY = BIN.parent / "lib/graphlens/libonnxruntime.so"
ENDLESS = """g (float[2] x) => (float[2] y) <bool yes = {1}> {
  y = Loop("", yes, x) <body = b (int64 i, bool c, float[2] v) => (bool d, float[2] w) {
    d = Identity(c)  w = Neg(v) }>
}"""
CONTROL_FLOW = """<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
g (float[3, 2] x, int64 trips) => (float[3, 2] y, float[?, 3, 2] each, float[2] total, float[6, 2] joined)
  <float[2] zero = {0, 0}> {
  a = local.Leak<slope = 0.5>(x)
  b = local.Leak(a)
  y, each = Loop(trips, "", b)
    <body = b (int64 i, bool c, float[3, 2] v) => (bool d, float[3, 2] w, float[3, 2] s) {
    d = Identity(c)  w = Add(v, a)  s = Neg(w) }>
  total = Scan(zero, y) <num_scan_inputs = 1, body = s (float[2] sum, float[2] row) => (float[2] next) {
    next = Add(sum, row) }>
  list = SequenceConstruct(a, y)
  joined = ConcatFromSequence<axis = 0>(list)
}
<domain: "local", opset_import: ["" : 21]>
Leak <slope: float = 0.25> (p) => (q) { q = LeakyRelu<alpha: float = @slope>(p) }"""


def faults(result):
    return [(each["code"], each["severity"], each["node"]) for each in result["diagnostics"]]


def fed(folder, **arrays):
    np.savez(folder / "feed.npz", **arrays)
    return "--feed", folder / "feed.npz"


def worker_of(daemon):
    tasks = Path(f"/proc/{daemon.json('daemon', 'start')['pid']}/task")

    def children():
        return [int(pid) for file in tasks.glob("*/children") for pid in file.read_text().split()]

    wait_until(children)
    return children()[0]


@pytest.mark.parametrize(
    "settings",
    [
        "",
        ", scan_input_axes = [-1, 1], scan_output_axes = [-1]",
        ", scan_input_directions = [1, 0], scan_output_directions = [1]",
    ],
)
def test_a_scan_gives_what_onnxruntime_gives(cli, save, tmp_path, settings):
    path = save(
        parse(f"""g (float[2, 2] x) => (float[2] total, float[2, 2] y) <float[2] zero = {{0, 0}}> {{
        total, y = Scan(zero, x, x) <num_scan_inputs = 2{settings},
          body = b (float[2] sum, float[2] p, float[2] q) => (float[2] next, float[2] row) {{
            next = Add(sum, p)  row = Mul(next, q) }}> }}""")
    )
    feeds = {"x": np.float32([[1, -2], [3, 5]])}
    found = cli.json("run", path, *fed(tmp_path, **feeds), code=0)["outputs"]
    assert [output["values"] for output in found] == [
        array.ravel().tolist() for array in open_session(path).run(None, feeds)
    ]


@pytest.mark.parametrize(
    ("before", "within", "code"),
    [
        ("r = Identity(x)", "[culprit] big = Mul(row, k)  out = Div(big, k)", "float16-overflow"),
        ("[culprit] r = Log(x)", "out = Mul(row, k)", "non-finite-value"),
    ],
)
def test_faults_are_followed_through_a_scan(cli, save, tmp_path, before, within, code):
    path = save(
        parse(f"""g (float[3, 4] x) => (float[3, 4] y) <float k = {{1e6}}> {{ {before}
        y = Scan(r) <num_scan_inputs = 1, body = b (float[4] row) => (float[4] out) {{ {within} }}> }}""")
    )
    found = cli.json("run", path, *fed(tmp_path, x=np.full((3, 4), -1, np.float32)))
    assert [(each["code"], each["node"]) for each in found["diagnostics"]] == [(code, "culprit")]


@pytest.mark.parametrize("trips", [0, 3])
def test_outputs_are_those_of_onnxruntime(cli, save, tmp_path, trips):
    path = save(CONTROL_FLOW)
    feeds = {"x": np.float32([[1, -2], [3, -4], [-5, 6]]), "trips": np.array(trips)}
    result = cli.json("run", path, *fed(tmp_path, **feeds), code=0)
    for output, expected in zip(result["outputs"], open_session(path).run(None, feeds), strict=True):
        assert output["shape"] == list(expected.shape)
        assert output["values"] == pytest.approx(list(expected.ravel()[:8]))
        assert output["max"] == (expected.max() if expected.size else None)
    assert len(result["notRun"]) == (trips == 0)


def test_inputs_suit_the_model(cli, save):
    model = """g (int64[batch, sequence] ids, float[batch, total_length] attention_mask,
                  float[batch, 1, past_length, 2] past_key, string[2] text)
      => (float[batch, ?] y, int64[2, ?] picked, string[2] same)
      <float[3] table = {1, 2, 3}, int64[2] odd = {1, 3}> {
      picked = Identity(ids)
      now = Gather(table, picked)
      before = ReduceSum<keepdims = 0>(past_key, odd)
      all = Concat<axis = 1>(before, now)
      y = Div(all, attention_mask)
      same = Identity(text)
    }"""
    result = cli.json("run", save(parse(model)), code=0)
    assert faults(result) == []
    assert [each["origin"] for each in result["inputs"][:2]] == ["indices below 3", "ones"]
    assert (result["outputs"][1]["min"], result["outputs"][1]["max"]) == (0, 2)


def test_sizes_are_those_that_the_model_runs_at(cli, save):
    model = """g (float[batch, n] x) => (float[?, ?, 7] y) <int64[3] target = {0, -1, 7}> {
      y = Reshape(x, target) }"""
    result = cli.json("run", save(parse(model)), code=0)
    assert (faults(result), result["inputs"][0]["shape"]) == ([], [2, 14])
    result = cli.json("run", save(parse(model)), "--dim", "batch=5,n=70..140:7", code=0)
    assert result["inputs"][0]["shape"] == [5, 70]


def branching(inputs, condition, then="a = Neg(x)"):
    return parse(f"""g (float[n, 2] x{inputs}) => (float[?, 2] y)
      <int64 rate = {{16000}}, int64 one = {{1}}> {{
      {condition}
      [choose] y = If(c) <then_branch = t () => (float[?, 2] a) {{ {then} }},
                          else_branch = e () => (float[?, 2] b) {{ b = Abs(x) }}>
    }}""")


@pytest.mark.parametrize(
    ("inputs", "condition"),
    [
        (", bool c", ""),
        (", bool p, bool q", "c = And(p, q)"),
        (", int64 sr", "c = Equal(sr, rate)"),
        ("", "s = ReduceMin<keepdims = 0>(x)  z = Constant<value_float = 5.0>()  c = Greater(s, z)"),
        ("", "s = Shape<end = 1>(x)  c = Equal(s, one)"),
    ],
)
def test_each_branch_is_taken(cli, save, inputs, condition):
    result = cli.json("run", save(branching(inputs, condition)), code=0)
    assert (result["runs"], result["notRun"]) == (2, [])


def test_a_branch_that_was_not_taken_is_listed(cli, save, tmp_path):
    path = save(branching(", bool c", ""))
    outcome = cli.run("run", path, *fed(tmp_path, c=np.array(False)), code=0)
    assert "main/choose.then_branch  the inputs that were fed do not lead there" in outcome.out
    assert outcome.out.endswith("1 subgraph never run\n")


def test_a_refusal_stands_at_its_node(cli, save):
    then = "far = Cast<to = 7>(c)  i = Mul(far, rate)  row = Gather(x, i)  a = Add(x, row)"
    result = cli.json("run", save(branching(", bool c", "", then)), code=1)
    (fault,) = result["diagnostics"]
    assert (fault["code"], fault["op"], fault["graph"]) == ("run-failed", "Gather", "main/choose.then_branch")
    assert "out of data bounds" in fault["message"]
    assert "'c' [] (all 1)" in fault["related"][0]["message"]


@pytest.mark.parametrize(
    ("model", "node", "reason"),
    [
        ("g (int16[2] x) => (int16[2] y) { [sum] y = Mean(x, x) }", "sum", "'x'|(x)"),
        ("g (float[2] x) => (float[2] y) { [sum] y = Add(x, ghost) }", "sum", "nothing produces 'ghost'"),
        ("g (float[2] x) => (float[2] y) { [a] t = Neg(y)  [b] y = Neg(t) }", "a", "before it is computed"),
        (
            '<ir_version: 99, opset_import: ["" : 21]> g (float x) => (float y) { y = Neg(x) }',
            None,
            "IR version",
        ),
    ],
)
def test_a_broken_model_fails_to_run(cli, save, model, node, reason):
    result = cli.json("run", save(parse(model)), code=1)
    assert faults(result) == [("run-failed", "error", node)]
    assert any(words in result["diagnostics"][0]["message"] for words in reason.split("|"))


def test_a_fault_that_the_runtime_puts_up_with_is_no_error(cli, save):
    model = """g (float[4] x) => (float[?] y) {
      size = Constant<value = int64[1] {3}>()  [fold] y = Reshape(x, size)
      size = Constant<value = int64[1] {4}>() }"""
    assert faults(cli.json("run", save(parse(model)), code=0)) == [("run-failed", "warning", "fold")]


NUMBERS = """g (float[2, 3] x, float[2, 3] mask) => (float[2, 3] y)
  <float zero = {0}, float one = {1}, float big = {1000}, float lowest = {-3e38}, float[3] odd = {0, 1, 0}> {
  hides = Cast<to = 9>(odd)
  minus_infinity = Constant<value = float {-inf}>()
  %s
}"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("z = Mul(x, zero)  [bad] n = Div(z, z)  y = Add(n, x)", [("non-finite-value", "error", "bad")]),
        ("z = Mul(x, zero)  [bad] l = Log(z)  y = Mul(l, z)", [("non-finite-value", "error", "bad")]),
        (
            "h = Sub(one, mask)  [bad] b = Mul(h, minus_infinity)  y = Add(x, b)",
            [("non-finite-value", "error", "bad")],
        ),
        ("[root] y = Sqrt(x)", [("non-finite-value", "warning", "root")]),
        (
            "a = Add(x, big)  [square] s = Mul(a, a)  [half] h = Div(s, one)  y = Div(x, h)",
            [("float16-overflow", "warning", "square"), ("float16-overflow", "warning", "half")],
        ),
        # Masks, and values that are discarded.
        ("m = Where(hides, minus_infinity, x)  y = Softmax(m)", []),
        ("y = Where(hides, minus_infinity, x)", []),
        ("b = Mul(odd, lowest)  m = Add(x, b)  y = Softmax(m)", []),
        ("l = Log(odd)  y = Where(hides, l, x)", []),
        ("a = Add(x, big)  s = Mul(a, a)  y = Min(s, x)", []),
    ],
)
def test_numbers(cli, save, body, expected):
    assert faults(cli.json("run", save(parse(NUMBERS % body)))) == expected


def test_an_overflow_that_the_cpu_hides(cli, save):
    model = """g (float16[4] x) => (float16[4] y) {
      k = Constant<value_float = 300.0>()  c = Cast<to = 10>(k)  a = Add(x, c)
      [square] s = Mul(a, a)  r = Sqrt(s)  y = Div(a, r) }"""
    path = save(parse(model))
    assert open_session(path).run(None, {"x": np.zeros(4, np.float16)})[0].tolist() == [1] * 4
    result = cli.json("run", path)
    assert faults(result) == [("float16-overflow", "warning", "square")]
    assert result["outputs"][0]["values"] == [0] * 4


def test_the_shared_cases(cli, shared):
    for case in json.loads((shared / "cases/numbers/cases.json").read_text()):
        result = cli.json("run", shared / "cases/numbers" / case["file"], code=1)
        assert faults(result) == [("non-finite-value", "error", case["node"])]


COPY = "g (float[n, 3] x) => (float[n, 3] y) { y = Identity(x) }"
ROWS = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.mark.parametrize("array", [ROWS, np.asfortranarray(ROWS), ROWS.astype(">f4")], ids=["C", "F", "big"])
def test_each_form_of_feed(cli, save, tmp_path, array):
    path = save(parse(COPY))
    np.save(tmp_path / "é x.npy", array)
    np.savez(tmp_path / "a=b.npz", x=array)
    np.savez_compressed(tmp_path / "small.npz", x=array)
    for feed in ("x=é x.npy", "a=b.npz", "small.npz"):
        result = cli.json("run", path, "--feed", feed, cwd=tmp_path, code=0)
        assert result["outputs"][0]["values"] == list(range(6))


def test_strings_are_fed(cli, save, tmp_path):
    path = save(parse('g (string[2] s) => (bool[2] y) <string[2] t = {"né€", "b"}> { y = Equal(s, t) }'))
    result = cli.json("run", path, *fed(tmp_path, s=np.array(["né€", "😀"])), code=0)
    assert result["outputs"][0]["values"] == [1, 0]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"image": ROWS}, "no input 'image'"),
        ({"x": np.float64(ROWS)}, "wrong dtype: it is float64[2, 3], but the model takes float32[n, 3]"),
        ({"x": ROWS.T}, "wrong shape: it is float32[3, 2]"),
        ({"x": np.array([{}], object)}, "pickled"),
    ],
)
def test_a_feed_that_does_not_fit(cli, save, tmp_path, arrays, message):
    assert message in cli.run("run", save(parse(COPY)), *fed(tmp_path, **arrays), code=2).err


def test_a_damaged_feed(rpc, save, tmp_path):
    path, feed = save(parse(COPY)), tmp_path / "feed.npz"
    np.savez_compressed(feed, x=ROWS)
    whole = feed.read_bytes()
    for damaged in [
        *(whole[:size] for size in range(0, len(whole) - 12, 7)),
        whole[:70] + b"\xff" + whole[71:],
    ]:
        feed.write_bytes(damaged)
        with pytest.raises(RpcError, match="cannot read"):
            rpc.call("model/run", path=path, feed=[str(feed)])


def test_external_data_is_read_only_from_the_models_folder(cli, tmp_path):
    model = parse("g (float[2] x) => (float[2] y) { w = Constant<value = float[2] {3, 4}>()  y = Max(w, x) }")
    weight = model.graph.node[0].attribute[0].t
    weight.CopyFrom(onnx.numpy_helper.from_array(np.float32([30, 40]), "w"))
    path = tmp_path / "in/model.onnx"
    path.parent.mkdir()
    onnx.save(model, path, save_as_external_data=True, location="w", size_threshold=0, convert_attribute=True)
    assert cli.json("run", path, code=0)["outputs"][0]["values"] == [30, 40]
    (tmp_path / "in/w").rename(tmp_path / "w")
    weight.external_data[0].value = "../w"
    path.write_bytes(model.SerializeToString())
    assert "not a file in the model's folder" in cli.run("run", path, code=2).err


@pytest.mark.skipif(bool(SANITIZER_OPTIONS), reason="a sanitizer would report the crash")
@pytest.mark.parametrize(
    ("how", "message"), [(signal.SIGSEGV, "crashed"), (signal.SIGKILL, "lack of memory")]
)
def test_the_runtimes_death_fails_one_request(cli, rpc, save, how, message):
    request = rpc.start("model/run", path=save(parse(ENDLESS)))
    os.kill(worker_of(cli), how)
    with pytest.raises(RpcError, match=message):
        rpc.finish(request)
    assert rpc.call("model/run", path=save(parse(COPY), "next.onnx"))["runs"] == 1


def test_a_hang_ends_at_the_time_limit(cli, rpc, save):
    request = rpc.start("model/run", path=save(parse(ENDLESS)), timeout=1)
    worker = worker_of(cli)
    os.kill(worker, signal.SIGSTOP)
    with pytest.raises(RpcError, match="limit of 1 s"):
        rpc.finish(request)
    assert not is_running(worker)


def test_ctrl_c_ends_the_worker(cli, save):
    with cli.spawn("run", save(parse(ENDLESS))) as command:
        worker = worker_of(cli)
        command.send_signal(signal.SIGINT)
    wait_until(lambda: not is_running(worker))


def test_a_long_run_shows_progress(rpc, save):
    request = rpc.start("model/run", path=save(parse(ENDLESS)), workDoneToken="t")
    assert rpc.next_notification("$/progress")["value"]["kind"] == "begin"
    rpc.notify("$/cancelRequest", id=request)
    with pytest.raises(RpcError, match="cancelled"):
        rpc.finish(request)


@pytest.mark.skipif(bool(SANITIZER_OPTIONS), reason="a sanitizer has its own allocator")
def test_a_tensor_too_large_for_memory(cli, save):
    model = """g (float x) => (float y) <int64[2] size = {10000000, 10000000}> {
      [vast] v = Expand(x, size)  y = ReduceSum<keepdims = 0>(v) }"""
    assert faults(cli.json("run", save(parse(model)), code=1)) == [("run-failed", "error", "vast")]


def test_values_are_freed_as_they_are_read(cli, rpc, save):
    chain = "".join(f"v{i + 1} = Neg(v{i})  " for i in range(60))
    body = ENDLESS.replace(
        "y = Loop", f"v0 = Expand(x, size)  {chain} t = ReduceMax<keepdims = 0>(v60)  u = Add(x, t)  y = Loop"
    )
    path = save(
        parse(body.replace("yes, x", "yes, u").replace("<bool", "<int64[2] size = {2000000, 2}, bool"))
    )
    request = rpc.start("model/run", path=path, timeout=3)
    status, peak = Path(f"/proc/{worker_of(cli)}/status"), math.inf

    def has_ended():
        nonlocal peak
        try:
            peak = 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
        except (OSError, IndexError):
            return True
        return False

    wait_until(has_ended)
    with pytest.raises(RpcError, match="limit"):
        rpc.finish(request)
    assert peak < memory_bound(200)  # All the values take 960 MB.


def test_another_build_or_provider(cli, new_daemon, save):
    path = save(parse(COPY))
    assert cli.json("run", path, "--runtime", LIBRARY.resolve(), "--provider", "CPU", code=0)["runs"] == 1
    assert "cannot start onnxruntime" in cli.run("run", path, "--provider", "Abacus", code=2).err
    lacking = new_daemon(GRAPHLENS_RUNTIME=str(path))
    assert f"cannot start onnxruntime: {path}" in lacking.run("run", path, code=2).err
    lacking.run("check", path, code=0)


def test_only_onnx_is_run(cli, tmp_path):
    (tmp_path / "graph.pbtxt").write_text('node { name: "x" op: "NoOp" }')
    assert "only ONNX" in cli.run("run", tmp_path / "graph.pbtxt", code=2).err


LISTED = """g (seq(float[rows, 2]) items, float[rows, 2] x, optional(float[2]) extra) => (float[?, 2] y) {
  joined = ConcatFromSequence<axis = 0>(items)  e = OptionalGetElement(extra)
  first = Constant<value_int = 0>()  a = SequenceAt(items, first)  b = Sum(a, x, e)
  y = Concat<axis = 0>(joined, b)
}"""


def test_sequences_and_optionals_are_made_up(cli, save):
    path = save(parse(LISTED))
    result = cli.json("run", path, "--dim", "rows=5", code=0)
    assert result["outputs"][0]["shape"] == [4 * 5, 2]
    assert len(set(result["outputs"][0]["values"])) == 8
    assert cli.json("compare", path, path, code=0)["agree"]


def test_a_sequence_is_fed_item_by_item(cli, save, tmp_path):
    feeds = []
    for at in range(2):
        np.save(tmp_path / f"{at}.npy", np.full((2, 2), at, np.float32))
        feeds += ["--feed", f"items={tmp_path}/{at}.npy"]
    (output,) = cli.json("run", save(parse(LISTED)), *feeds, code=0)["outputs"]
    assert (output["shape"], output["values"]) == ([6, 2], [0, 0, 0, 0, 1, 1, 1, 1])
