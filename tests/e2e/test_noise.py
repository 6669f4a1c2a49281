"""What reports sum up, and how to see all of it."""

import shlex

import pytest


def wasteful(constants=5, dead=0, last="Relu(h)"):
    lines = [f"c{i} = Neg(w)" for i in range(constants)] + [f"d{i} = Abs(x)" for i in range(dead)]
    terms = "".join(f", c{i}" for i in range(constants))
    return f"""<ir_version: 10, opset_import: ["": 21]>
    g (float[2] x) => (float[2] y) <float[2] w = {{1, 2}}> {{
      {" ".join(lines)} h = Sum(x, w{terms}) y = {last}
    }}"""


def test_waste_is_one_line_whose_command_removes_it(cli, save, tmp_path):
    path = save(wasteful(dead=4), "it's here.onnx")
    line, verdict = cli.run("check", path, code=0).out.splitlines()
    assert line.startswith(
        "warning[constant-node,dead-node]: 5 nodes that compute constants and 4 dead nodes;"
    )
    assert verdict.endswith("4 warnings, 5 notes")
    *command, _ = shlex.split(line.partition("waste: graphlens ")[2])
    shown = cli.run(*command, tmp_path / "lean.onnx", code=0).out
    assert shown.startswith("Nodes: 11 -> 2; weights: 8 B -> 48 B\n")
    assert "Waste removed: 5 nodes that compute constants and 4 dead nodes." in shown
    assert cli.check(tmp_path / "lean.onnx")["diagnostics"] == []


@pytest.mark.parametrize("form", ["text", "github"])
def test_all_lists_each(cli, save, form):
    path = save(wasteful())
    assert cli.run("check", path, "--format", form).out.count("Neg") == 0
    assert cli.run("check", path, "--format", form).out.count("5 nodes that compute") == 1
    assert cli.run("check", path, "--format", form, "--all").out.count("constant-node") == 5
    assert len(cli.check(path)["diagnostics"]) == 5


def test_a_few_warnings_and_any_error_are_shown_in_full(cli, save, tmp_path):
    path = save(wasteful(dead=3))
    assert cli.run("check", path).out.count("warning[dead-node]") == 3
    (tmp_path / "graphlens.toml").write_text('[severity]\nconstant-node = "error"\n')
    assert cli.run("check", path, code=1).out.count("error[constant-node]") == 5


def test_unused_functions_and_opsets_are_waste(cli, save, tmp_path):
    path = save("""<ir_version: 10, opset_import: ["": 21, "local": 1, "com.microsoft": 1, "ai.onnx.ml": 3]>
    g (float[2] x) => (float[2] y) { y = local.Used(x) }
    <domain: "local", opset_import: ["com.microsoft": 1]> Used (a) => (b) { b = com.microsoft.Gelu(a) }
    <domain: "local", opset_import: ["local": 1]> Outer (a) => (b) { b = local.Inner(a) }
    <domain: "local", opset_import: ["": 21]> Inner (a) => (b) { b = Neg(a) }""")
    assert cli.check(path)["codes"] == {"unused-function": 2, "unused-opset": 1}
    assert "2 unused functions and 1 unused opset" in cli.run("check", path, "--strict", code=0).out
    cli.run("apply", path, "eliminate-dead", "-o", tmp_path / "lean.onnx", code=0)
    assert cli.check(tmp_path / "lean.onnx")["diagnostics"] == []
    assert cli.json("info", tmp_path / "lean.onnx")["opsets"] == {"": 21, "local": 1, "com.microsoft": 1}


def test_quiet_shows_only_what_fails(cli, save, tmp_path):
    fine = save(wasteful(dead=1), "fine.onnx")
    save(wasteful(last="Add(h, lost)"), "broken.onnx")
    assert cli.run("check", fine, "--quiet", code=0).out == ""
    assert cli.run("check", fine, "-q", "--format", "github", code=0).out == ""
    assert "warning[dead-node]" in cli.run("check", fine, "--quiet", "--strict", code=1).out
    shown = cli.run("check", tmp_path, "--quiet", code=1).out
    assert "error[unresolved-input]" in shown
    assert "fine.onnx" not in shown
    assert "constant" not in shown


def test_the_stock_exports_fit_on_a_screen(cli, shared):
    assert len(cli.run("check", shared / "corpus/exports").out.splitlines()) <= 60


def test_skipped_nodes_are_counted_until_asked_for(cli, save):
    layers = " ".join(f"m{i} = MatMul(h{i}, w) h{i + 1} = Add(m{i}, b)" for i in range(35))
    path = save(f"""<ir_version: 10, opset_import: ["": 21]>
    g (float[1, 1, 1] h0) => (float[1, 1, 1] h35) <float[1, 1] w = {{2}}, float[1] b = {{3}}>
    {{ {layers} }}""")
    assert cli.run("preview", path, "fuse-matmul-add").out == (
        "No change.\n35 nodes were left as they are; --all says why.\n"
    )
    assert cli.run("preview", path, "fuse-matmul-add", "--all").out.count("has rank 3") == 35


def test_an_error_that_remains_is_shown(cli, save, tmp_path):
    shown = cli.run(
        "apply", save(wasteful(last="Relu(h, h)")), "fold-constants", "-o", tmp_path / "o.onnx", code=1
    )
    assert "Errors that remain\n  error[arity]: the Relu that produces 'y'" in shown.out


def test_the_converters_passes_stand_apart(cli):
    general, ascend, lite = cli.run("passes").out.split("\n\n")
    assert ("\nsimplify" in general, "\nlite-" in general) == (True, False)
    assert ("\ntf-to-ge" in ascend, "\nloop-to-while" in lite) == (True, True)


def test_find_takes_several_ops(cli, rpc, save):
    path = save(wasteful(dead=2))
    assert cli.json("find", path, "--op", "Abs,Relu", "--op", "Sum")["total"] == 4
    assert rpc.call("model/find", path=path, op="Abs,Relu")["total"] == 3
    assert "did you mean --op 'Abs,Relu'?" in cli.run("find", path, "--op", "abs,Rellu", code=1).err
